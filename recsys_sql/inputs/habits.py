"""How the build's ratings were read, which is how `add` reads more of them unless told otherwise."""

from collections.abc import Mapping
from dataclasses import replace

import duckdb

from recsys_sql.engine import Connection
from recsys_sql.inputs.sources import Sources


def keep(con: Connection, reading: Mapping[str, str]) -> None:
    con.execute(
        "delete from recsys_raw.reading; insert into recsys_raw.reading select unnest($1), unnest($2)",
        [list(reading), list(reading.values())],
    )


def followed(con: Connection, sources: Sources) -> Sources:
    try:
        usual = dict(con.execute("from recsys_raw.reading").fetchall())
    except duckdb.CatalogException:  # a file from before 0.7.0
        return sources
    return replace(
        sources,
        date_format=sources.date_format or usual.get("date_format"),
        decimal=sources.decimal or usual.get("decimal"),
        usual=usual,
    )
