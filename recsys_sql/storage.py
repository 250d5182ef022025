"""The database file: read in place, and only ever changed by swapping in a finished copy."""

import glob
import logging
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

import duckdb

from recsys_sql.engine import Connection, Limits, start, value
from recsys_sql.errors import RecsysError, check_folder
from recsys_sql.quoting import literal

log = logging.getLogger(__name__)

FORMAT_VERSION = 1
CATALOG = "recsys_file"
# BI tools' drivers run DuckDB 1.4 or 1.5, which cannot open 2.0's own format.
_NEW_FILE = "storage_version 'v1.4.0'"
_NO_LOG = "recovery_mode no_wal_writes"  # a draft is never recovered


def read(path: Path, limits: Limits, *, built: bool = True) -> Connection:
    """A read-only connection to a file, which must be `built`, unlike one that holds only Spark's results."""
    check_exists(path)
    con = _attach(start(limits), path, "read_only")
    (check_built if built else is_built)(con, path)
    return con


def check_exists(path: Path) -> None:
    if not path.exists():
        raise RecsysError(
            f"There is no database {path}. Make one with `recsys-sql build SOURCE`, or name one with --db."
        )


def check_built(con: Connection, path: Path) -> None:
    if not is_built(con, path):
        has_tables = value(con, "select count(*) from duckdb_tables()")
        con.close()
        advice = "`recsys-sql query` reads the tables it has." if has_tables else ""
        raise RecsysError(f"{path} holds no recommender: `recsys-sql build SOURCE` makes one. {advice}".strip())


def in_memory(limits: Limits) -> Connection:
    """An empty database that stands in for a file."""
    return start(limits).execute(f"attach ':memory:' as {CATALOG}; use {CATALOG}")


def is_built(con: Connection, path: Path) -> bool:
    try:
        version = value(con, "select max(format_version) from recsys_meta.build")
    except (duckdb.CatalogException, duckdb.BinderException):  # no such table, or the analyst's own
        return False
    if (version or 0) > FORMAT_VERSION:
        con.close()
        raise RecsysError(
            f"{path} has format version {version}, and this recsys-sql reads up to {FORMAT_VERSION}. "
            "Upgrade recsys-sql to use it."
        )
    return version is not None


@contextmanager
def rewrite(path: Path, limits: Limits) -> Iterator[Connection]:
    """A connection to a copy of the file, which replaces the file only if the block ends well.

    Copying keeps everything of the analyst's, whatever kind of object it is, and leaves readers undisturbed.
    """
    path = path.resolve()  # a link stays a link
    check_folder(path, "--db")
    if path.exists():
        _check_writable(path)
    draft = _beside(path, "draft")
    with _our_turn(path), ExitStack() as cleanup, ExitStack() as guard:
        _discard(draft)  # what a killed build left
        cleanup.callback(_discard, draft)
        _recover(path, limits)
        before = _stamp(path)
        if path.exists():
            reader = guard.enter_context(closing(start(limits)))
            _attach(reader, path, "read_only")  # refuses early what is no database
            reader.execute(f"use memory; detach {CATALOG}")
            _copy(path, draft)
            _attach(reader, path, "read_only")  # keeps writers out; only now, as closing a file drops our locks on it
        with closing(start(limits, _beside(draft, "tmp"))) as con:
            _attach(con, draft, _NO_LOG if before else f"{_NO_LOG}, {_NEW_FILE}")
            con.execute("set max_vacuum_tasks = 1")  # a few merges, or a file that is written often would keep growing
            is_built(con, path)
            yield con
            con.execute(f"checkpoint {CATALOG}")
        if _stamp(path) != before or _has_log(path):
            raise RecsysError(f"Another program changed {path} meanwhile, so it was left as it is. Try again.")
        if os.name == "nt":
            guard.close()
        _swap(draft, path)


@contextmanager
def flushing(con: Connection) -> Iterator[None]:
    """The disk takes the copy meanwhile, which the checkpoint would wait for. Windows lets only DuckDB open it."""
    from concurrent.futures import ThreadPoolExecutor

    draft = Path(value(con, f"select path from duckdb_databases() where database_name = '{CATALOG}'"))
    with ThreadPoolExecutor(1) as pool:
        flushed = pool.map(_flush, [draft] if os.name == "posix" else [])
        yield
        list(flushed)


def _flush(draft: Path) -> None:
    with draft.open("rb+") as file:
        os.fsync(file.fileno())


def _check_writable(path: Path) -> None:
    """A swap needs only the folder's permission, and would ignore the file's."""
    if not os.access(path, os.W_OK):
        raise RecsysError(f"{path} is read-only for you, and was left alone. Choose another --db.")


def _copy(path: Path, draft: Path) -> None:
    """With its mode, and its owner and group if we may, so that a BI server can still read it."""
    draft.touch(mode=0o600)
    shutil.copy(path, draft)
    if os.name == "posix":
        with suppress(PermissionError):
            os.chown(draft, -1, path.stat().st_gid)
            os.chown(draft, path.stat().st_uid, -1)


def _attach(con: Connection, path: Path, options: str) -> Connection:
    try:
        con.execute(f"attach {literal(path.absolute())} as {CATALOG} (type duckdb, {options}); use {CATALOG}")
    except duckdb.Error as error:
        con.close()
        raise RecsysError(_why_closed(path, str(error))) from None
    return con


def _why_closed(path: Path, message: str) -> str:
    if holder := re.search(r"(?:lock is held in|already open in)\s+(.*?\(PID \d+\))", message, re.DOTALL):
        advice = "Close it there and try again; a BI tool should connect read-only."
        if "read-only mode" in message:  # only readers hold it, which matters only to recovery
            advice = "Disconnect it once, so that what a crashed writer left can be recovered."
        return f"{path} is held by {holder[1]}. {advice}"
    if "handle conflict" in message:
        return f"{path} is held by another connection in this program. Close it, or open it read-only."
    if "not a valid DuckDB" in message or path.is_dir():
        return f"{path} is not a DuckDB database, and was left alone. Choose another --db."
    return f"{path} could not be opened: {message}"


@contextmanager
def _our_turn(path: Path) -> Iterator[None]:
    from filelock import FileLock, Timeout

    lock = FileLock(_beside(path, "lock"))
    try:
        lock.acquire(blocking=False)
    except Timeout:
        log.warning("Another recsys-sql is writing %s. Waiting for it to finish.", path.name)
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


def _recover(path: Path, limits: Limits) -> None:
    """Fold in a crashed writer's log: a copy would miss it, and the new file would have it replayed."""
    if not _has_log(path):
        return
    if not path.exists():
        raise RecsysError(
            f"{_beside(path, 'wal')} belongs to a database that is gone. Remove it, or choose another --db."
        )
    with closing(_attach(start(limits), path, "read_write")) as con:
        con.execute(f"checkpoint {CATALOG}")


def _swap(draft: Path, path: Path) -> None:
    _flush(draft)
    try:
        draft.replace(path)
    except PermissionError:
        raise RecsysError(
            f"{path} cannot be replaced while it is open elsewhere. Disconnect the BI tool and try again."
        ) from None


def _has_log(path: Path) -> bool:
    return _beside(path, "wal").exists()


def _stamp(path: Path) -> tuple[int, int] | None:
    return (path.stat().st_mtime_ns, path.stat().st_size) if path.exists() else None


def _discard(draft: Path) -> None:
    """With the logs that DuckDB keeps during a checkpoint, which it would replay into the next draft."""
    shutil.rmtree(_beside(draft, "tmp"), ignore_errors=True)
    for file in draft.parent.glob(f"{glob.escape(draft.name)}*"):
        file.unlink()


def _beside(path: Path, ending: str) -> Path:
    """DuckDB's own name for a log, and for our files a name that nobody else would choose."""
    return path.with_name(f"{path.name}.{ending if ending == 'wal' else 'recsys-' + ending}")
