"""Runs one query a part at a time: small hash tables and sorts are faster, and memory stays flat."""

import logging
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack
from math import ceil
from time import monotonic
from typing import Any

from recsys_sql.engine import Connection, one_thread_a_query, reuse_memory, setting, threads, value
from recsys_sql.quoting import identifier

log = logging.getLogger(__name__)

RESULTS = "memory.main.batch_results"
EVERYONE = "select user_id from main.user_stats"
_BATCH_SECONDS = 0.7
_LARGEST_BATCH = 4096
_WORTH_SHARING = 512
_WORTH_ORDERING = 1500
_REPORT_SECONDS = 5


def in_batches(
    con: Connection, sql: str, kind: str, keys_sql: str = EVERYONE, *, is_ours: bool = False, first: int = 8
) -> str:
    """Run `sql` with getvariable('batch') set to one run of ids after another. Returns the table of results.

    If all of it `is_ours`, large batches join in the order written. That keeps a user's rows together, which
    the optimiser does not know the worth of. On large data, where one user may take seconds, the `first` batches are
    small and give the estimate.
    """
    keys, ratings = _sorted(con, keys_sql), value(con, "select coalesce(sum(n_ratings), 0) + 1 from main.user_stats")
    con.execute("set variable batch = $1", [keys[:1]])
    con.execute(f"create or replace table {RESULTS} as from (\n{sql}\n) limit 0")
    size = max(8, min(max(first, 200_000_000 // ratings), len(keys) // threads(con) + 1, _LARGEST_BATCH))
    _fill(con, RESULTS, sql, keys, _TimedPace(kind, len(keys), size), is_ours=is_ours)
    return RESULTS


def in_slices(con: Connection, table: str, sql: str, keys_sql: str, count: int) -> None:
    """Fill `table` with the rows of `sql`, filtered on one range after another of the column in `keys_sql`."""
    [key], keys = con.sql(keys_sql).columns, _sorted(con, keys_sql)
    sliced = f"from (\n{sql}\n) where {key} between getvariable('batch')[1] and getvariable('batch')[-1]"
    size = len(keys) // max(count, threads(con)) + 1
    _fill(con, table, sliced, keys, _Pace(f"{key.partition('_')[0]}s", len(keys), size))


def _sorted(con: Connection, keys_sql: str) -> list[Any]:
    return [key for (key,) in con.execute(f"{keys_sql} order by 1").fetchall()]


def _fill(con: Connection, table: str, sql: str, keys: list[Any], pace: "_Pace", *, is_ours: bool = False) -> None:
    """A batch is too small for DuckDB to split among threads, so each thread takes its own, and DuckDB is told
    not to prepare for splitting."""
    reuse_memory(con)
    workers = threads(con)
    idle = [con.cursor() for _ in range(workers)]
    for cursor in idle:
        cursor.execute(f"use {identifier(value(con, 'select current_database()'))}")

    def run(cursor: Connection, batch: list[Any]) -> tuple[int, float]:
        began = monotonic()
        cursor.execute("set variable batch = $1", [batch])
        cursor.execute(f"insert into {table}\n{sql}").fetchall()
        return len(batch), monotonic() - began

    running: dict[Future[tuple[int, float]], Connection] = {}
    taken, as_written = 0, False
    with one_thread_a_query(con), ExitStack() as settings, ThreadPoolExecutor(workers) as pool:
        try:
            while taken < len(keys) or running:
                if is_ours and not as_written and pace.size >= _WORTH_ORDERING:
                    as_written = True
                    settings.enter_context(setting(con, "disabled_optimizers", "join_order,build_side_probe_side"))
                # Towards the end the threads share what is left, rather than wait for one large batch.
                size = min(pace.size, max(_WORTH_SHARING, (len(keys) - taken) // workers + 1))
                while idle and (batch := keys[taken : taken + size]):
                    cursor = idle.pop()
                    running[pool.submit(run, cursor, batch)] = cursor
                    taken += len(batch)
                for finished in wait(running, return_when=FIRST_COMPLETED).done:
                    idle.append(running.pop(finished))
                    pace.note(*finished.result())
        finally:
            for cursor in running.values():
                cursor.interrupt()


class _Pace:
    """Batches of one size. Says how long the rest will take."""

    def __init__(self, kind: str, total: int, size: int) -> None:
        self.size, self._kind, self._total, self._done = size, kind, total, 0
        self._since = (monotonic(), 0)

    def note(self, count: int, seconds: float) -> None:
        self._done += count
        then, done_then = self._since
        if (elapsed := monotonic() - then) > _REPORT_SECONDS and self._done < self._total:
            left = (self._total - self._done) * elapsed / (self._done - done_then)
            time_left = f"{ceil(left)} s" if left < 120 else f"{left / 60:,.0f} min"
            log.info("  %s of %s %s, about %s left", f"{self._done:,}", f"{self._total:,}", self._kind, time_left)
            self._since = (monotonic(), self._done)


class _TimedPace(_Pace):
    """Sizes the next batch by the last one's time."""

    _quickest = float("inf")

    def note(self, count: int, seconds: float) -> None:
        self._quickest = min(self._quickest, seconds)
        wanted = max(_BATCH_SECONDS, 3 * self._quickest)  # a batch has a fixed cost, which must not be most of it
        fitting = count * wanted / seconds
        # A costly method scans whole tables for each batch, so it gets up to three times as long.
        self.size = int(min(_LARGEST_BATCH, 8 * count, max(fitting, min(1000, 3 * fitting)))) + 1
        super().note(count, seconds)
