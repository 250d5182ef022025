"""How the build's ratings were read, which is how `add` reads more of them unless told otherwise."""

import logging
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

import duckdb

from recsys_sql.engine import Connection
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
    if not sources.baskets:
        _check_users(con, table, found, sources.columns)
    if new := sorted(set(table.names) - kept - set(found.values())):
        for role in (role for role in roles.ROLES["ratings"] if usual.get(role) and role not in found):
            log.warning('%s lacks the %s column "%s", and has "%s". See --map.', table.name, role, usual[role], new[0])
    return replace(
        sources,
        columns=dict.fromkeys(roles.ROLES["ratings"], "") | found,
        date_format=sources.date_format or usual.get("date_format"),
        decimal=sources.decimal or (usual.get("decimal") if table.delimiter == usual.get("delimiter") else None),
    )


def _check_users(con: Connection, table: Table, found: Mapping[str, str], given: Mapping[str, str]) -> None:
    """Orders stand in for users only where they did in the build."""
    if not roles.lacks_users(found, given):
        return
    if raw.has(con, "recsys_raw.ratings", "user_id::varchar is distinct from basket_id::varchar"):
        raise RecsysError(
            f"{table.name} has no user column that is known by name. Its columns are: {', '.join(table.names)[:500]}.\n"
            "Say which with --map user=COLUMN."
        )
