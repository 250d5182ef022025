"""How the build's ratings were read, which is how `add` reads more of them unless told otherwise."""

import logging
import shlex
from collections.abc import Mapping, Set
from contextlib import suppress
from dataclasses import replace

import duckdb

from recsys_sql.engine import Connection, value
from recsys_sql.errors import RecsysError
from recsys_sql.inputs import raw, roles
from recsys_sql.inputs.sources import Sources
from recsys_sql.inputs.table import Table

log = logging.getLogger(__name__)


def keep(con: Connection, reading: Mapping[str, str]) -> None:
    con.execute(
        "delete from recsys_raw.reading; insert into recsys_raw.reading select unnest($1), unnest($2)",
        [list(reading), list(reading.values())],
    )


def recalled(con: Connection) -> dict[str, str]:
    with suppress(duckdb.CatalogException):  # a file from before 0.7.0
        return dict(con.execute("from recsys_raw.reading").fetchall())
    return {}


def followed(con: Connection, sources: Sources, table: Table) -> Sources:
    """The sources with all that the build's reading settles about the table."""
    usual, kept = sources.usual, raw.types(con, "recsys_raw.ratings").keys() - raw.COLUMNS["ratings"].keys()
    # What the build kept as a further column stays one.
    names = ["" if name in kept - set(sources.mapping.values()) else name for name in table.names]
    found = {role: names[at] for role, at in roles.match("ratings", names, sources.mapping).items()}
    # Beside the build's quantity a rating has no use, so a "Score" among purchases is a further column too.
    if "quantity" in usual and "quantity" in found and not usual.get("rating"):
        found = {role: name for role, name in found.items() if role != "rating" or name in sources.columns.values()}
    if not sources.baskets:
        _check_users(con, table, found, sources)
        _check_renamed(table, found, kept, sources)
    return replace(
        sources,
        columns=dict.fromkeys(roles.ROLES["ratings"], "") | found,
        date_format=sources.date_format or usual.get("date_format"),
        decimal=sources.decimal or (usual.get("decimal") if table.delimiter == usual.get("delimiter") else None),
    )


def check_stand_ins(con: Connection, table: Table, reading: Mapping[str, str], sources: Sources) -> None:
    """A column of another usual name may hold other ids than the build's did, such as numbers in place of emails."""
    for role in roles.REQUIRED["ratings"]:
        old, new, column = sources.usual.get(role), reading[role], roles.ROLES["ratings"][role]
        if not old or roles.is_mapped(role, sources.columns) or roles.is_among(new, [old, role, column]):
            continue
        known = f"select {column}::varchar from main.{role}_stats"
        if value(con, f"select avg(({column}::varchar in ({known}))::integer) from temp.arrivals") < 0.5:
            raise RecsysError(
                f"""{table.name} lacks the build's {role} column "{old}", and most ids in "{new}" are unknown.\n"""
                f"If they are new {role}s, give {shlex.join(['--map', f'{role}={new}'])}."
            )


def check_changes(con: Connection, table: Table, reading: Mapping[str, str], given: Mapping[str, str]) -> None:
    """A build that forgets a --map reads the same columns otherwise. Other ids would not be those of the added rows."""
    usual = recalled(con)
    for role in roles.ROLES["ratings"]:
        old, new = usual.get(role), reading.get(role, "")
        if old not in ("", *table.names) or old == new or roles.is_mapped(role, given):
            continue
        option = shlex.join(["--map", f"{role}={old}"])
        if role in roles.REQUIRED["ratings"] and raw.has(con, "recsys_raw.added", "true"):
            raise RecsysError(
                f'The added ratings have their {role} ids from "{old}", and this build would take "{new}".\n'
                f"Give {option}. If both hold the same ids, name either."
            )
        taken = f'"{new}"' if new else "no column"
        log.warning("Unlike the last build, this one takes %s for the %s. To undo that, give %s.", taken, role, option)


def _check_users(con: Connection, table: Table, found: Mapping[str, str], sources: Sources) -> None:
    """Orders stand in for users only where they did in the build."""
    had_users = "user_id::varchar is distinct from basket_id::varchar"
    if ("user" not in found or roles.lacks_users(found, sources.columns)) and raw.has(
        con, "recsys_raw.ratings", had_users
    ):
        column = f' "{sources.usual["user"]}"' if "user" in sources.usual else ""
        raise RecsysError(
            f"{table.name} lacks the build's user column{column}. Its columns are: {', '.join(table.names)[:500]}.\n"
            "If one has the same ids, name it with --map user=COLUMN."
        )


def _check_renamed(table: Table, found: Mapping[str, str], kept: Set[str], sources: Sources) -> None:
    """Where a column has gone and an unknown one has come, they may be the same."""
    new = [name for name in table.names if name and name not in {*kept, *found.values()}]
    for role in roles.ROLES["ratings"]:
        has_gone = sources.usual.get(role, "") not in ("", *table.names) and role not in found
        if new and has_gone and not roles.is_mapped(role, sources.columns):
            or_none = f", or give --map {role}= if none is" * (role not in roles.REQUIRED["ratings"])
            raise RecsysError(
                f"""{table.name} lacks the build's {role} column "{sources.usual[role]}", and has new ones: """
                f"{', '.join(new)[:500]}.\nSay which is the {role} with --map {role}=COLUMN{or_none}."
            )
