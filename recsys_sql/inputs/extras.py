"""Columns that play no role, kept under safe names with plain types."""

import re
from collections.abc import Collection, Iterable

import duckdb

from recsys_sql.inputs import cells, raw
from recsys_sql.inputs.table import Table
from recsys_sql.quoting import identifier, literal

_PANDAS_INDEX = re.compile(r"|Unnamed: 0|__index_level_\d+__")

# What a column of text becomes when all its values look so. A leading zero or a 16th digit makes a code.
_LOOKS = {
    "BIGINT": r"0|-?[1-9]\d{0,17}",
    "DOUBLE": r"-?(0|[1-9]\d{0,14}|[1-9]\d{0,2}([.,' ]\d{3})+)([.,]\d+)?([eE][-+]\d\d?)?",
    "BOOLEAN": r"(?i)true|false",
    "DATE": r"\d{4}-\d\d-\d\d",
    "TIMESTAMP": r"\d{4}-\d\d-\d\d[ T]\d\d:\d\d(:\d\d(\.\d+)?)?Z?",
}


def select(table: Table, taken: Collection[int], kind: str) -> dict[str, str]:
    """The name and SQL of each extra column."""
    used = {*raw.COLUMNS[kind], *raw.DERIVED[kind]}
    extras = {}
    for at, (name, type_) in enumerate(zip(table.names, table.types, strict=True)):
        if at in taken or (_PANDAS_INDEX.fullmatch(name) and (name or at == 0)):
            continue
        name = name or f"column{at + 1}"
        while name.lower() in used:
            name = f"source_{name}"
        used.add(name.lower())
        extras[name] = _flat(f"c{at}", type_)
    return extras


def _flat(cell: str, type_: str) -> str:
    if cells.is_integer(type_):
        return f"{cell}::bigint"
    if cells.is_fraction(type_):
        return cells.number(cell, type_)
    if type_.startswith("TIMESTAMP") and not type_.endswith("]"):
        return f"{cell}::timestamp"
    return cell if type_ in ("BOOLEAN", "DATE") else cells.trimmed(cell)


def narrow(
    con: duckdb.DuckDBPyConnection, target: str, names: Iterable[str], delimiter: str, decimal: str | None
) -> None:
    """Give each column read as text the first type that all its values fit."""
    for column in map(identifier, names):
        is_present = f"not {cells.is_missing(column)}"
        first = con.execute(f"select {column} from {target} where {is_present} limit 1").fetchall()
        for type_, look in _LOOKS.items():
            if not (first and re.fullmatch(look, first[0][0])):
                continue
            value = f"try_cast({column} as {type_})"
            if type_ == "DOUBLE":  # read as a rating would be
                value = cells.number(column, "VARCHAR", decimal, delimiter, as_double=value)
            fits = f"regexp_full_match({column}, {literal(look)}) and {value} is not null"
            if not raw.has(con, target, f"if({fits}, false, {is_present})"):
                con.execute(f"alter table {target} alter {column} type {type_} using {value}")
                break
