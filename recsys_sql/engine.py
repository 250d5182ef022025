"""A DuckDB connection set up our way, and its errors in plain words."""

import re
import shutil
import tempfile
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import duckdb

from recsys_sql.errors import RecsysError
from recsys_sql.quoting import literal

Connection = duckdb.DuckDBPyConnection
Relation = duckdb.DuckDBPyRelation

_BYTES_PER_THREAD = 200_000_000  # with less, a thread's working set cannot be spilled


@dataclass(frozen=True)
class Limits:
    """What DuckDB may use. Past the memory limit it spills to disk."""

    memory_limit: str | None = None
    threads: int | None = None


def start(limits: Limits, spill_to: Path | None = None) -> Connection:
    """An empty database in memory. Files are attached to it, so results can be kept beside a read-only one."""
    try:
        con = duckdb.connect(config={name: str(limit) for name, limit in vars(limits).items() if limit})
    except duckdb.ParserException:
        raise RecsysError(f'--memory-limit takes a size such as 4GB or 500MB, not "{limits.memory_limit}".') from None
    if spill_to is None:
        spill_to = Path(tempfile.mkdtemp(prefix="recsys-sql-"))  # which other users cannot read
        weakref.finalize(con, shutil.rmtree, spill_to, ignore_errors=True)
    con.execute("set temp_directory = $1", [str(spill_to)])
    con.execute("set enable_progress_bar = false")  # it would print among the results
    con.execute("set max_vacuum_tasks = 0")  # merging the half-filled row groups that slices leave copies them all
    room = memory(con) // _BYTES_PER_THREAD
    use_threads(con, limits.threads or max(1, min(threads(con), room)))
    return con


def reuse_memory(con: Connection) -> None:
    """Keep freed blocks for the next query, as fresh pages are slow. A short command would only pay for the set-up."""
    con.execute("set block_allocator_memory = '25%'")


def memory(con: Connection) -> int:
    """How many bytes DuckDB may use."""
    return int(value(con, "select parse_formatted_bytes(current_setting('memory_limit'))"))


def threads(con: Connection) -> int:
    """How many threads work on a query."""
    return int(value(con, "select current_setting('threads') - current_setting('external_threads') + 1"))


def use_threads(con: Connection, count: int, *, for_grouping: bool = True) -> None:
    """Counting two threads, DuckDB groups in hash tables that outgrow the cache, up to four times slower than with
    three. So it is told of a third, as one of the caller's, which it never starts. But COPY would wait for that one,
    with all its rows in memory."""
    spare = int(count == 2 and for_grouping)
    con.execute(f"set external_threads = 1; set threads = {count + spare}; set external_threads = {1 + spare}")


@contextmanager
def one_thread_a_query(con: Connection) -> Iterator[None]:
    """For callers that run queries side by side. Like most settings, it holds for all the database's connections."""
    count = threads(con)
    use_threads(con, 1)
    try:
        yield
    finally:
        use_threads(con, count)


@contextmanager
def setting(con: Connection, name: str, given: object) -> Iterator[None]:
    before = value(con, f"select current_setting('{name}')")
    con.execute(f"set {name} = {literal(given)}")
    try:
        yield
    finally:
        con.execute(f"set {name} = {literal(before)}")


def records(con: Connection, sql: str) -> list[dict[str, Any]]:
    result = con.execute(sql)
    names = [column[0] for column in result.description]
    return [dict(zip(names, row, strict=True)) for row in result.fetchall()]


def value(con: Connection, sql: str) -> Any:
    return con.execute(sql).fetchall()[0][0]


def database(con: Connection) -> str:
    """The name of the one in use. Ours need no quotes."""
    return str(value(con, "select current_database()"))


def plain_message(error: duckdb.Error) -> str:
    """Without the excerpt of SQL, and without the heading that error() gets."""
    return re.sub(r"\A(Invalid Input|Binder) Error: |\s*\nLINE \d+:.*", "", str(error), flags=re.DOTALL)


@contextmanager
def plain_errors() -> Iterator[None]:
    try:
        yield
    except duckdb.InterruptException:
        raise KeyboardInterrupt from None
    except RuntimeError as error:
        if str(error) != "Query interrupted":  # how DuckDB reports Ctrl-C
            raise
        raise KeyboardInterrupt from None
    except duckdb.OutOfMemoryException as error:
        raise RecsysError(f"{str(error).splitlines()[0]}\nRaise --memory-limit, or lower --threads.") from None
    except duckdb.Error as error:
        raise RecsysError(plain_message(error)) from None
    except OSError as error:
        raise RecsysError(f"{error.filename or 'A file could not be used'}: {error.strerror or error}.") from None
