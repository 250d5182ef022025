"""New ratings into a built file: their users' rows follow, and no model is fitted again."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

from recsys_sql import inputs, meta, storage, summary
from recsys_sql.batches import in_batches
from recsys_sql.engine import Connection, Limits, value
from recsys_sql.errors import RecsysError
from recsys_sql.inputs import Sources
from recsys_sql.quoting import literal

log = logging.getLogger(__name__)

_BYTES_PER_UNMERGED_ADD = 25_000_000


def add(path: Path, sources: Sources, limits: Limits) -> None:
    storage.check_exists(path)
    with storage.rewrite(path, limits) as con:
        storage.check_built(con, path)
        meta.claim(con, inputs.TABLES, was_built=True)
        columns_changed = inputs.append(con, sources)
        _check_arrivals(con)
        if columns_changed:
            from recsys_sql.building import rebuild  # Jinja is slow to import

            log.info("The new rows change a column's type or add one, so the models are built again.")
            rebuild(con)
        else:
            with storage.flushing(con):
                _refresh_users(con)
        _merge_now_and_then(con, path.stat().st_size)
        receipt = summary.of_add(con)
    for line in receipt:
        log.info(line)


def _merge_now_and_then(con: Connection, size: int) -> None:
    """Each add leaves small row groups, half a megabyte in all. A large file can wait for many, as merging them
    means compressing their neighbours again."""
    adds = value(con, "select count(*) from recsys_raw.sources where kind = 'added'")
    is_due = adds % (size // _BYTES_PER_UNMERGED_ADD + 1) == 0
    con.execute("reset max_vacuum_tasks" if is_due else "set max_vacuum_tasks = 0")


def _check_arrivals(con: Connection) -> None:
    found = con.execute(f"""
        from recsys_staging.off_scale_ratings('arrivals')
        union all
        select format('Item {{}} of user {{}} has no rating, and this data has stars.', item_id, user_id)
        from arrivals, recsys_staging.facts
        where has_stars and rating is null
        union all {_respelled("user", "main.user_stats")}
        union all {_respelled("item", "main.items")}
        limit 20
    """)
    problems = [problem for (problem,) in found.fetchall()]
    if problems:
        raise RecsysError("\n".join([*problems, "Nothing was added."]))


def _respelled(kind: str, known: str) -> str:
    """A query for new ids that are known ones in another spelling: 7 for 007, or Ann@x.org for ann@x.org. Case counts
    for nothing unless it already tells known ids apart."""
    number = r"nullif(regexp_extract({0}.id, '^0*(\d+)(\.0+)?$', 1), '')"
    key = f"coalesce({number}, if((from is_caseless), lower({{0}}.id), null))"
    return f"""(
        with known as not materialized (select {kind}_id::varchar as id from {known}),
        is_caseless as not materialized (select count(distinct lower(id)) = count(*) from known),
        texts as (select {kind}_id::varchar as id from arrivals where typeof({kind}_id) = 'VARCHAR')
        select format('The {kind} "{{}}" would be new, beside "{{}}". Save the ids alike.', new.id, known.id)
        from (from texts except from known) as new
        inner join known on {key.format("new")} = {key.format("known")}
    )"""


def _refresh_users(con: Connection) -> None:
    """Recompute the arriving users' rows in each table that follows add."""
    users = literal([user for (user,) in con.execute("select distinct user_id from arrivals").fetchall()])
    theirs, is_ours = f"list_contains({users}, user_id)", not meta.recorded_folder(con)
    counted = "select user_id from main.user_stats semi join arrivals using (user_id)"  # a return makes no user
    if is_ours:
        con.execute(f"create temp table their_events as from recsys_staging.events where {theirs}")
    for relation, sql in meta.following_add(con):
        con.execute(f"delete from {relation} where {theirs}")
        if "getvariable('batch')" in sql:
            in_batches(con, relation, sql, "users", counted, is_ours=is_ours, first=512)
        else:
            with _as_all_events(con, "temp.their_events") if is_ours else nullcontext():
                con.execute(f"insert into {relation} from (\n{sql}\n) where {theirs}")


@contextmanager
def _as_all_events(con: Connection, table: str) -> Iterator[None]:
    """Our staging computes a user's rows from their own events, so these need be picked out only once.
    After an error the draft is thrown away."""
    con.execute(
        f"alter view recsys_staging.events rename to recsys_aside; create view recsys_staging.events as from {table}"
    )
    yield
    con.execute("drop view recsys_staging.events; alter view recsys_staging.recsys_aside rename to events")
