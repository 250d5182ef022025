"""What Python callers pass, as the arguments of the SQL macros."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from recsys_sql.errors import RecsysError
from recsys_sql.quoting import literal
from recsys_sql.settings import OPTIONS

Id = int | str
Entries = Mapping[str, float | None] | Sequence[Mapping[str, Any]]
"""A newcomer's ratings: {"Alien": 5}, or [{"item_id": 1, "rating": 4, "rated_at": "2024-05-01"}],
or a DataFrame with such columns."""


def named(method: str | None = None, **options: Any) -> str:
    """Named arguments, each after a comma. What is left out takes the file's default."""
    arguments: dict[str, Any] = {"method": method}
    for name, given in options.items():
        if name not in OPTIONS:
            raise RecsysError(f'There is no option "{name}". Choose from {", ".join(OPTIONS)}.')
        if given is not None and OPTIONS[name].type == "ids":
            given = ids(given)
        elif given is not None and OPTIONS[name].default is not None:
            given = OPTIONS[name].parse(given)
        elif len(listed(given)) != 1:
            raise RecsysError(f"{name} takes one value. For several, write the condition in item_filter.")
        arguments[name] = given
    return "".join(f", {name} := {literal(given)}" for name, given in arguments.items() if given is not None)


def entries(rate: Entries) -> list[dict[str, str | None]]:
    """Any form as a list of structs. The macros cast their fields."""
    rows: Any = rate
    if hasattr(rate, "columns"):
        rows = rows.astype(object).where(rows.notna(), None).to_dict("records")
    elif hasattr(rate, "items"):
        rows = [entry(name) | {"rating": stars} for name, stars in rate.items()]
    if not rows or not all(isinstance(row, Mapping) for row in rows):
        raise RecsysError('Give at least one rating, in the form rate={"Alien": 5}.')
    return [{key: None if cell is None else text(cell) for key, cell in row.items()} for row in rows]


def entry(name: object) -> dict[str, object]:
    """A string is a title, and a number an id."""
    return {"title" if isinstance(name, str) else "item_id": name}


def text(given: object) -> str:
    """An id as it is written. pandas turns whole numbers into floats."""
    return str(int(given) if isinstance(given, float) and given.is_integer() else given)


def ids(given: Any) -> list[str]:
    return [text(each) for each in listed(given) if each is not None]


def listed(given: Any) -> list[Any]:
    """One value, or several: a DataFrame's are those of its one column."""
    if hasattr(given, "columns"):
        if len(given.columns) != 1:
            raise RecsysError(f"Give one column of the DataFrame, out of {', '.join(map(str, given.columns))}.")
        return list(given[given.columns[0]])
    return [given] if isinstance(given, str) or not isinstance(given, Iterable) else list(given)
