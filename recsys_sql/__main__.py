"""Sets the process up for the recsys-sql command, before the slow imports."""

import atexit
import gc
import signal
import sys


def run() -> None:
    # Collecting garbage during the imports and at exit would be a fifth of a short command.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # a scheduler's stop cleans up as Ctrl-C does
    try:
        from recsys_sql.cli import main
    except KeyboardInterrupt:
        sys.exit("Aborted!")
    main(prog_name="recsys-sql")


if __name__ == "__main__":
    run()
