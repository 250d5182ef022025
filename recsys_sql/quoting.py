"""Python values as SQL text, so that users' text stays text."""

from collections.abc import Mapping, Sequence
from numbers import Real


def identifier(name: str) -> str:
    """A quoted table or column name."""
    return '"' + name.replace('"', '""') + '"'


def literal(value: object) -> str:
    """A constant: None, a boolean, a number, a list, a struct, or anything else as its text."""
    match value:
        case None:
            return "null"
        case bool() | Real():
            return str(value).lower()
        case list() | tuple():
            return "[" + ", ".join(map(literal, value)) + "]"
        case Mapping():
            return "{" + ", ".join(f"{literal(key)}: {literal(item)}" for key, item in value.items()) + "}"
        case _:
            return "'" + str(value).replace("'", "''") + "'"


def unnested(texts: Sequence[str]) -> str:
    """A subquery with one row, named id, for each text."""
    return f"(select unnest({literal(texts)}::varchar[]) as id)"
