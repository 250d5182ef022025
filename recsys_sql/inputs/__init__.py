"""Users' files into the tables of schema recsys_raw.

Call these outside a transaction: they recover from failed statements, which a transaction does not allow.
An input that cannot be read leaves the raw tables as they were.
"""

import shlex
from contextlib import ExitStack
from dataclasses import replace

from duckdb import DuckDBPyConnection

from recsys_sql.engine import value
from recsys_sql.errors import RecsysError
from recsys_sql.inputs import added, habits, raw, roles
from recsys_sql.inputs.ids import read_ids
from recsys_sql.inputs.opening import located, opened
from recsys_sql.inputs.raw import describe, settle_ids
from recsys_sql.inputs.sources import Sources
from recsys_sql.inputs.staging import Staged, Stager
from recsys_sql.quoting import identifier, literal

__all__ = ["TABLES", "Sources", "append", "describe", "load", "located", "read_ids", "settle_ids"]

TABLES = [f"recsys_raw.{name}" for name in (*raw.COLUMNS, *(f"incoming_{kind}" for kind in roles.ROLES))]


def load(con: DuckDBPyConnection, sources: Sources, *, is_kept: bool = True, is_lean: bool = False) -> None:
    """Replace the raw tables; with no ratings among the sources, only those given. Added ratings stay.

    Only ratings that are kept can be appended to. If `is_lean`, they go without the columns that have no role.
    """
    with opened(con, sources) as tables, ExitStack() as cleanup:
        con.execute("create schema if not exists recsys_raw")
        headers = {kind: table.names for kind, table in tables.items()}
        sources = replace(sources, columns=roles.keyed_alike(sources.columns, headers))
        staged = {}
        for kind, table in tables.items():
            cleanup.callback(con.execute, f"drop table if exists recsys_raw.incoming_{kind}")
            stager = Stager(con, kind, table, sources, f"recsys_raw.incoming_{kind}")
            if is_lean and kind == "ratings":  # but for one that _check_line_keys would read
                stager.extras = {name: sql for name, sql in stager.extras.items() if _names_items(name)}
            staged[kind] = stager.run()
        raw.create_missing(con)
        if "ratings" in tables and not roles.is_mapped("item", sources.columns):
            _check_line_keys(con, tables["ratings"].name, staged["ratings"].reading["item"])
        if "ratings" in tables and is_kept:
            habits.check_changes(con, tables["ratings"], staged["ratings"].reading, sources.columns)
        if "items" in tables:
            rated = "recsys_raw.incoming_ratings" if "ratings" in tables else "recsys_raw.ratings"
            _check_spelling(con, rated, tables["items"].name)
        for kind in ("ratings", "items", "tags") if "ratings" in tables else tables:
            con.execute(f"""
                drop table recsys_raw.{kind};
                delete from recsys_raw.sources where kind = '{kind}';
                delete from recsys_raw.rejects where kind = '{kind}'
            """)
            if kind in tables:
                con.execute(f"alter table recsys_raw.incoming_{kind} rename to {kind}")
                _record(con, kind, tables[kind].name, staged[kind])
        raw.create_missing(con)
        if "ratings" in tables and is_kept:
            habits.keep(con, staged["ratings"].reading)
        raw.settle_ids(con)
        if "ratings" in tables and is_kept:
            added.follow(con, staged["ratings"].reading)
        raw.conform(con, "recsys_raw.added")
        if "ratings" in tables and sources.baskets and is_kept:
            added.number_on(con, "recsys_raw.added", "recsys_raw.ratings")


def append(con: DuckDBPyConnection, sources: Sources) -> bool:
    """Add ratings to recsys_raw.added, and leave them in the temporary table `arrivals` too.

    True if the raw tables' columns had to change to hold them, as when a text id arrives among integers.
    """
    sources = replace(sources, items=None, tags=None, usual=habits.recalled(con))
    with opened(con, sources) as tables:
        if "ratings" not in tables:
            raise RecsysError(f"{sources.source} holds no ratings to add.")
        before = raw.types(con, "recsys_raw.ratings")
        followed = habits.followed(con, sources, tables["ratings"])
        integers = [column for column, type_ in before.items() if type_ == "BIGINT"]
        staged = Stager(
            con, "ratings", tables["ratings"], followed, "temp.arrivals", is_added=True, integers=integers
        ).run()
        added.keep_integers(con, tables["ratings"].name, before)
        if sources.baskets:
            added.number_on(con, "temp.arrivals", added.EVERYTHING)
        else:
            habits.check_stand_ins(con, tables["ratings"], staged.reading, sources)
        if not sources.date_format:
            added.check_times(con, tables["ratings"].name)
        added.keep_starless(con)
        raw.settle_ids(con, also=["temp.arrivals"])
        raw.conform(con, "temp.arrivals")
        if changed := raw.types(con, "recsys_raw.ratings") != before:
            raw.conform(con, "recsys_raw.added")
            raw.create_missing(con)
            raw.describe(con)
        added.date_the_undated(con)
        con.execute("insert into recsys_raw.added from temp.arrivals")
        _record(con, "added", tables["ratings"].name, staged)
    return changed


def _names_items(column: str) -> bool:
    return "item" in roles.match("ratings", [column], {})


def _check_line_keys(con: DuckDBPyConnection, source: str, taken: str) -> None:
    """Some shops call the key of an order's line item_id, and have the product beside it."""
    if not roles.is_among(taken, ["item_id"]):
        return
    ratings = "recsys_raw.incoming_ratings"
    further = [name for name in raw.types(con, ratings) if name not in raw.COLUMNS["ratings"]]
    if (at := roles.match("ratings", further, {}).get("item")) is None:
        return
    other, option = identifier(further[at]), shlex.join(["--map", f"item={further[at]}"])
    is_key = f"count(distinct item_id) = count(*) and count({other}) > 2 * count(distinct {other}) + 10"
    if value(con, f"select {is_key} from {ratings}"):
        raise RecsysError(
            f'No two rows of {source} have the same "{taken}", so it seems to number the rows.\n'
            f'To go by "{further[at]}", give {option}. To keep this column, name it likewise.'
        )


def _check_spelling(con: DuckDBPyConnection, ratings: str, catalogue: str) -> None:
    """Ids stay as written, so ratings of 1.0 would all miss a catalogue that says 1."""
    pairs = con.execute(f"""
        select rated.id, listed.item_id::varchar as listed_id
        from (select distinct item_id::varchar as id from (from {ratings} limit 10000)) as rated
        inner join recsys_raw.incoming_items as listed
            on try_cast(rated.id as hugeint) = try_cast(listed.item_id as hugeint)
        order by rated.id = listed_id desc, rated.id
        limit 1
    """).fetchall()
    for rated, listed in pairs:
        if rated != listed:
            raise RecsysError(
                f'The ratings spell an item "{rated}" where {catalogue} has "{listed}", so no ids match. '
                "Ids are kept as written: save them alike in both."
            )


def _record(con: DuckDBPyConnection, kind: str, name: str, staged: Staged) -> None:
    rejected = 0
    if staged.rejects:
        [(rejected,)] = con.execute(f"""
            insert into recsys_raw.rejects
            select '{kind}', {literal(name)}, line, fault, text
            from {staged.rejects} where fault is not null order by line
        """).fetchall()
        con.execute(f"drop table {staged.rejects}")
    con.execute(f"""
        insert into recsys_raw.sources
        values ('{kind}', {literal(name)}, {staged.read}, {staged.loaded}, {rejected}, now())
    """)
