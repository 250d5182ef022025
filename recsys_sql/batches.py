"""Runs one query a part at a time: small hash tables and sorts are faster, and memory stays flat."""

import logging
import os
from collections import deque
from collections.abc import Callable, Generator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, closing
from dataclasses import dataclass
from itertools import chain, takewhile
from math import ceil
from threading import Event
from time import monotonic
from typing import TYPE_CHECKING, Any, TypeVar

from recsys_sql.engine import Connection, database, one_thread_a_query, reuse_memory, setting, threads, value

if TYPE_CHECKING:
    from recsys_sql.mirror import Mirror

log = logging.getLogger(__name__)

EVERYONE = "select user_id from main.user_stats"
_BATCH_SECONDS = 0.7
_WORTH_SHARING = 512
_WORTH_ORDERING = 1000
_WORTH_COPYING = 2000
_MANY_NEIGHBOURS = 2_000_000
_REPORT_SECONDS = 5

T = TypeVar("T")


def gathered(con: Connection, sql: str, keys_sql: str = EVERYONE, **how: Any) -> str:
    """A table in memory, filled `in_batches` of users."""
    results = _aside(con, "results")
    con.execute(f"create or replace table {results} as {no_rows(con, sql, keys_sql)}")
    in_batches(con, results, sql, "users", keys_sql, **how)
    return results


def no_rows(con: Connection, sql: str, keys_sql: str) -> str:
    """A query with the columns of `sql`, which may read getvariable('batch'). Of the keys it takes only the type."""
    con.execute(f"set variable batch = (select coalesce(list(#1), []) from ({keys_sql} limit 0))")
    return f"from (\n{sql}\n) limit 0"


def in_batches(
    con: Connection,
    table: str,
    sql: str,
    kind: str,
    keys_sql: str,
    *,
    is_ours: bool = False,
    twins: str | None = None,
    mirror: "Mirror | None" = None,
    first: int = 8,
    largest: int | None = None,
) -> None:
    """Fill `table` from `sql`, with getvariable('batch') set to one run of ids after another, in order of its first
    two columns.

    If all of it `is_ours`, large batches join in the order written. That keeps a user's rows together, which
    the optimiser does not know the worth of. We then also know which users are `twins`, and compute their rows once.
    With a `mirror`, which must know all these users, `sql` runs there.
    On large data, where one user may take seconds, the `first` batches are small and give the estimate. Where
    histories are short, as an item's is, the `largest` hold more.
    """
    entering, rows = _routed(sql, "user", mirror)
    step = f"{entering} insert into {table} from (\n{rows}\n) order by 1, 2"
    if is_ours and twins:
        step = _sharing(con, table, sql, keys_sql, twins, mirror) or step
    total = _line_up(con, keys_sql)
    [(users, ratings)] = con.execute("select count(*), coalesce(sum(n_ratings), 0) + 1 from main.user_stats").fetchall()
    largest = largest or max(4096, 50_000 if kind == "items" else 50_000 * users // ratings)
    size = max(8, min(max(first, 200_000_000 // ratings), total // threads(con) + 1, largest))
    hindrances = _hindrances(con, kind) if is_ours else ""
    _fill(con, step, _TimedPace(kind, total, size, largest, _REPORT_SECONDS * is_ours), hindrances)
    if twins:
        con.execute(f"drop table if exists {_aside(con, 'shared')}")


def in_slices(con: Connection, table: str, sql: str, keys_sql: str, count: int, mirror: "Mirror | None") -> None:
    """Fill `table` with the rows of `sql`, filtered on one range after another of the column in `keys_sql`."""
    [key], total = con.sql(keys_sql).columns, _line_up(con, keys_sql)
    kind, size = key.partition("_")[0], total // max(count, threads(con)) + 1
    entering, rows = _routed(in_range(sql, key), kind, mirror)
    _fill(con, f"{entering} insert into {table} {rows}", _Pace(f"{kind}s", total, size))


def side_by_side(con: Connection, job: Callable[[Connection, int], Generator[T, None, None]], count: int) -> list[T]:
    """All that `count` jobs yield, in order. Each has a thread and a connection. If one fails, or at Ctrl-C, the others
    stop at their next yield."""
    workers, name, is_over = threads(con), database(con), Event()
    workers += workers == os.cpu_count()  # where all cores are ours, a spare keeps the last job from running alone

    def run(cursor: Connection, number: int) -> list[T]:
        with cursor, closing(job(cursor.execute(f"use {name}"), number)) as steps:
            return list(takewhile(lambda _: not is_over.is_set(), steps))

    with one_thread_a_query(con), ThreadPoolExecutor(workers) as pool:
        try:
            return list(chain.from_iterable(pool.map(run, (con.cursor() for _ in range(count)), range(count))))
        finally:
            is_over.set()


def in_range(sql: str, key: str) -> str:
    """The rows whose `key` lies from the batch's first to its last."""
    return f"from (\n{sql}\n) where {key} between getvariable('batch')[1] and getvariable('batch')[-1]"


def _routed(sql: str, kind: str, mirror: "Mirror | None") -> tuple[str, str]:
    """The statements to run first, and the query for a batch's rows."""
    return (mirror.entering(kind), mirror.decoded(sql)) if mirror else ("", sql)


def _aside(con: Connection, name: str) -> str:
    """A table in memory for each database, as several may be at work at once."""
    return f"memory.main.{name}_of_{database(con)}"


def _line_up(con: Connection, keys_sql: str) -> int:
    """Put the keys in order, and count them. They stay in DuckDB, as a round trip through Python is slow."""
    placed = f"select #1 as key, row_number() over (order by #1) - 1 as place from ({keys_sql}) order by place"
    return int(value(con, f"create or replace table {_aside(con, 'keys')} as {placed}"))


def _sharing(
    con: Connection, table: str, sql: str, keys_sql: str, twins_sql: str, mirror: "Mirror | None"
) -> str | None:
    """If it pays, computes the rows of the first of all twins, and returns a batch's statements that copy them."""
    twins, shared = _aside(con, "twins"), _aside(con, "shared")
    con.execute(f"create or replace table {twins} as from ({twins_sql}) semi join ({keys_sql}) using (user_id)")
    spared = value(con, f"select count(*) - count(distinct first_id) from {twins}")
    if spared < _WORTH_COPYING or spared < value(con, f"select count(*) / 20 from ({keys_sql})"):
        return None
    con.execute(f"create or replace table {shared} as from {table} limit 0")
    in_batches(con, shared, sql, "shared lists", f"select distinct first_id from {twins}", is_ours=True, mirror=mirror)
    entering, rows = _routed(sql, "user", mirror)
    batch = "(select unnest(getvariable('whole_batch')) as user_id)"
    return f"""
        set variable whole_batch = getvariable('batch');
        set variable batch = (select coalesce(list(user_id), []) from {batch} anti join {twins} using (user_id));
        {entering}
        insert into {table}
        from (\n{rows}\n)
        union all
        select shared.* replace (twins.user_id as user_id)
        from {shared} as shared
        inner join (from {twins} semi join {batch} using (user_id)) as twins on shared.user_id = twins.first_id
        order by 1, 2
    """


def _hindrances(con: Connection, kind: str) -> str:
    """The optimisers that a large batch is faster without. Left as written, each batch hashes whole tables of
    neighbours, which does not pay if those are large, or if it holds one rating for each key, as with items."""
    most = value(con, "select coalesce(max(estimated_size), 0) from duckdb_tables() where table_name = 'neighbours'")
    return "join_order,build_side_probe_side" if kind != "items" and most <= _MANY_NEIGHBOURS else "join_order"


def _fill(con: Connection, step: str, pace: "_Pace", hindrances: str = "") -> None:
    """A batch is too small for DuckDB to split among threads, so each thread takes its own, and DuckDB is told
    not to prepare for splitting. Batches are committed in order, so that the table needs no sorting."""
    reuse_memory(con)
    workers, name = threads(con), database(con)
    lined_up = _aside(con, "keys")

    def run(cursor: Connection, batch: range) -> tuple[int, float]:
        began = monotonic()
        keys = f"select list(key order by place) from {lined_up} where place between {batch[0]} and {batch[-1]}"
        cursor.execute(f"use {name}; begin; set variable batch = ({keys})")
        cursor.execute(step).fetchall()
        return len(batch), monotonic() - began

    running: set[Future[tuple[int, float]]] = set()
    uncommitted: deque[tuple[Future[tuple[int, float]], Connection]] = deque()
    keys, taken = range(pace.total), 0
    with one_thread_a_query(con), ExitStack() as cleanup, ThreadPoolExecutor(workers) as pool:
        try:
            while taken < len(keys) or uncommitted:
                if hindrances and pace.size >= _WORTH_ORDERING:
                    cleanup.enter_context(setting(con, "disabled_optimizers", hindrances))
                    hindrances = ""
                # Towards the end the threads share what is left, rather than wait for one large batch.
                size = min(pace.size, max(_WORTH_SHARING, pace.size // 4, (len(keys) - taken) // workers + 1))
                while len(running) < workers and (batch := keys[taken : taken + size]):
                    cursor = cleanup.enter_context(con.cursor())
                    running.add(task := pool.submit(run, cursor, batch))
                    uncommitted.append((task, cursor))
                    taken += len(batch)
                while uncommitted and uncommitted[0][0] not in running:
                    uncommitted.popleft()[1].execute("commit").close()
                finished, running = wait(running, return_when=FIRST_COMPLETED)
                for task in finished:
                    pace.note(*task.result())
        finally:
            for _, cursor in uncommitted:
                cursor.interrupt()


@dataclass
class _Pace:
    """Batches of one size. Says how long the rest will take."""

    kind: str
    total: int
    size: int

    def __post_init__(self) -> None:
        self._done, self._since = 0, (monotonic(), 0)

    def note(self, count: int, seconds: float) -> None:
        self._done += count
        then, done_then = self._since
        if (elapsed := monotonic() - then) > _REPORT_SECONDS and self._done < self.total:
            left = (self.total - self._done) * elapsed / (self._done - done_then)
            time_left = f"{ceil(left)} s" if left < 120 else f"{left / 60:,.0f} min"
            log.info("  %s of %s %s, about %s left", f"{self._done:,}", f"{self.total:,}", self.kind, time_left)
            self._since = (monotonic(), self._done)


@dataclass
class _TimedPace(_Pace):
    """Sizes the next batch by the last one's time."""

    largest: int
    patience: float  # seconds. Memory grows with a batch's time, unless we know that `largest` bounds it.
    _quickest = float("inf")

    def note(self, count: int, seconds: float) -> None:
        self._quickest = min(self._quickest, seconds)
        per_second = count / seconds
        # Each batch scans whole tables, which is most of the quickest one's time. Where there are many batches, they
        # get longer to spread that cost.
        longer = per_second * max(_BATCH_SECONDS, 3 * self._quickest, min(10 * self._quickest, self.patience))
        longer = min(max(longer, min(1000, 3 * longer)), self.total / 10)
        self.size = int(min(self.largest, 8 * count, max(per_second * _BATCH_SECONDS, longer))) + 1
        super().note(count, seconds)
