"""The tables of schema recsys_raw, and keeping their columns in step."""

from collections.abc import Sequence
from typing import NamedTuple

import duckdb

from recsys_sql.engine import records, value
from recsys_sql.inputs import cells
from recsys_sql.quoting import identifier, literal


class Column(NamedTuple):
    """A standard column. An id's type turns to VARCHAR when the data needs it."""

    type: str
    comment: str


_USER = Column("BIGINT", "The user, as written in the input.")
_ITEM = Column("BIGINT", "The item, as written in the input.")
_KIND = Column("VARCHAR", "Which input: ratings, items, tags or added.")
_EXTRA = Column("VARCHAR", "A further column of the input.")
_RATINGS = {
    "user_id": _USER,
    "item_id": _ITEM,
    "rating": Column("DOUBLE", "Stars, on the input's own scale."),
    "quantity": Column("DOUBLE", "How many plays, clicks or units."),
    "rated_at": Column("TIMESTAMP", "When, in UTC."),
    "basket_id": Column("BIGINT", "The basket, order or session."),
    "review": Column("VARCHAR", "What the user wrote."),
}
IDS = ("user_id", "item_id", "basket_id")
COLUMNS = {
    "ratings": _RATINGS,
    "added": _RATINGS,
    "items": {
        "item_id": _ITEM,
        "title": Column("VARCHAR", "The title as stored."),
        "year": Column("INTEGER", "From the catalogue's own year column."),
        "genres": Column("VARCHAR", "The genres as stored, in one text."),
        "description": Column("VARCHAR", "Free text about the item."),
    },
    "tags": {
        "user_id": _USER,
        "item_id": _ITEM,
        "tag": Column("VARCHAR", "The tag as stored."),
        "tagged_at": Column("TIMESTAMP", "When, in UTC."),
    },
    "rejects": {
        "kind": _KIND,
        "file": Column("VARCHAR", "The input's name."),
        "line": Column("BIGINT", "The line of a text file, or the row of anything else."),
        "reason": Column("VARCHAR", "Why the row was not loaded."),
        "text": Column("VARCHAR", "The row as it stood."),
    },
    "reading": {
        "name": Column("VARCHAR", "A role, or date_format, decimal, delimiter or encoding."),
        "value": Column("VARCHAR", "The role's column, empty for none, or the option's value."),
    },
    "sources": {
        "kind": _KIND,
        "source": Column("VARCHAR", "The input's name."),
        "rows_read": Column("BIGINT", "Rows that held anything."),
        "rows_loaded": Column("BIGINT", "Rows kept. A catalogue's identical rows count once."),
        "rows_rejected": Column("BIGINT", "Rows in recsys_raw.rejects."),
        "loaded_at": Column("TIMESTAMP", "When, in UTC."),
    },
}
# The names that DuckDB and the staging models put beside those.
DERIVED = {
    "ratings": ("rowid", "line", "rating_year", "rating_month", "rating_day"),
    "items": ("rowid", "primary_genre"),
    "tags": ("rowid",),
}
_COMMENTS = {
    "ratings": "Ratings, purchases or clicks as read. One row per input row, in input order.",
    "added": "Ratings that came through add, in order of arrival. Every build keeps them.",
    "items": "The catalogue as read. One row per item.",
    "tags": "Tags as read. One row per input row.",
    "rejects": "Rows that could not be read and were skipped. One row per input row.",
    "reading": "How the ratings were read, which add follows. One row per role or option.",
    "sources": "Where the data came from. One row per input read.",
}


def create_missing(con: duckdb.DuckDBPyConnection) -> None:
    """Create each raw table that is not there, empty."""
    for table, columns in COLUMNS.items():
        definitions = ", ".join(f"{name} {column.type}" for name, column in columns.items())
        con.execute(f"create table if not exists recsys_raw.{table} ({definitions})")


def describe(con: duckdb.DuckDBPyConnection) -> None:
    """Put the comments on the tables and their columns."""
    comments = {f"table recsys_raw.{table}": comment for table, comment in _COMMENTS.items()} | {
        f"column recsys_raw.{table}.{identifier(name)}": columns.get(name, _EXTRA).comment
        for table, columns in COLUMNS.items()
        for name in types(con, f"recsys_raw.{table}")
    }
    statements = (f"comment on {what} is {literal(comment)};" for what, comment in comments.items())
    con.execute(f"begin; {' '.join(statements)} commit")


def types(con: duckdb.DuckDBPyConnection, table: str) -> dict[str, str]:
    """The type of each of the table's columns, in order."""
    return {name: type_ for name, type_, *_ in con.execute(f"describe {table}").fetchall()}


def settle_ids(con: duckdb.DuckDBPyConnection, also: Sequence[str] = ()) -> None:
    """Give each id one type in all tables: BIGINT if every value survives as one, else VARCHAR."""
    names = [*(f"recsys_raw.{table}" for table in ("items", "tags", "added", "ratings")), *also]
    tables = {name: types(con, name) for name in names}
    for column in IDS:
        holders = {
            name: columns[column]
            for name, columns in tables.items()
            if column in COLUMNS.get(name.removeprefix("recsys_raw."), _RATINGS)
        }
        is_text = f"{column} is not null and ({cells.survives_as_integer(column)}) is not true"
        texts = (has(con, name, is_text) for name, type_ in holders.items() if type_ == "VARCHAR")
        settled = "VARCHAR" if any(texts) else "BIGINT"
        for name, type_ in holders.items():
            if type_ != settled:
                _retype(con, name, column, settled)


def _retype(con: duckdb.DuckDBPyConnection, table: str, column: str, type_: str) -> None:
    try:
        con.execute(f"alter table {table} alter {column} type {type_}")
    except duckdb.BinderException:  # a generated column cannot be altered
        create(con, table, f"select * replace ({column}::{type_} as {column}) from {table}")


def conform(con: duckdb.DuckDBPyConnection, table: str) -> None:
    """Give the table exactly the columns of the ratings, first widening those to lose none of its values."""
    wanted = {name.lower(): type_ for name, type_ in types(con, "recsys_raw.ratings").items()}
    filled, [counts] = {}, records(con, f"select count(columns(*)) from {table}")
    for name, type_ in types(con, table).items():
        column, other = identifier(name), wanted.get(name.lower())
        if not counts[name]:
            continue
        filled[name.lower()] = column
        common = "DOUBLE" if {type_, other} == {"BIGINT", "DOUBLE"} else "VARCHAR"
        if other is None:
            con.execute(f"alter table recsys_raw.ratings add column {column} {type_}")
        elif other not in (type_, common):
            con.execute(f"alter table recsys_raw.ratings alter {column} type {common}")
    columns = ", ".join(
        f"{filled.get(name.lower(), 'null')}::{type_} as {identifier(name)}"
        for name, type_ in types(con, "recsys_raw.ratings").items()
    )
    create(con, table, f"select {columns} from {table}")


def create(con: duckdb.DuckDBPyConnection, table: str, query: str, absent: Sequence[str] = ()) -> int:
    """Create or replace a table, temporary if its name says so, and count its rows.

    The `absent` columns are generated as NULL: stored ones take memory like any value, and as long to compress.
    """
    head = f"create or replace {'temp' * table.startswith('temp.')} table {table}"
    if not absent:
        return int(value(con, f"{head} as {query}"))
    columns = [
        f"{identifier(name)} {type_}{' as (null)' * (name in absent)}" for name, type_ in types(con, query).items()
    ]
    con.execute(f"{head} ({', '.join(columns)})")
    return int(value(con, f"insert into {table} select * exclude ({', '.join(absent)}) from ({query})"))


def has(con: duckdb.DuckDBPyConnection, table: str, condition: str) -> bool:
    return bool(con.execute(f"select 1 from {table} where {condition} limit 1").fetchall())
