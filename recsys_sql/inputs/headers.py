"""Files joined end to end repeat their header, which would pass for a row with text ids."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence

from recsys_sql.inputs import roles
from recsys_sql.inputs.lines import split
from recsys_sql.inputs.table import Table
from recsys_sql.quoting import literal

REPEATED = "the header is repeated"
_PUNCTUATION = r"[ -/:-@\[-`{-~\s]"  # spelled out, so that Python, DuckDB and Spark read it alike
_GAP = f"{_PUNCTUATION}*"
_ID_NAMES = f"(?:{'|'.join(roles.NOUNS)}){_GAP}id|sku"


def is_repeated(table: Table, positions: Mapping[str, int]) -> str:
    """SQL for whether a row's item is the usual name of an id, or it and one more cell are names in the header."""
    if not table.delimiter:
        return "false"
    return is_header(
        table.names, positions, lambda at, pattern: f"regexp_full_match(c{at}::varchar, {literal(pattern)})"
    )


def is_header(names: Sequence[str], positions: Mapping[str, int], fits: Callable[[int, str], str]) -> str:
    """The same for any engine. `fits` gives SQL for whether a pattern matches the whole of a cell."""

    def matches(at: int, pattern: str) -> str:
        return fits(at, f"(?i){_GAP}(?:{pattern}){_GAP}")

    item, *others = dict.fromkeys([positions["item"], *positions.values()])
    words = [name for name in names if others and re.search(r"[^\W\d_]{2}", name)]  # a 1 or an x may be an id
    first, *rest = (matches(at, _spellings([names[at], *words])) for at in (item, *others[:1]))
    return f"if({first}, {matches(item, _ID_NAMES)} or {rest[0]}, false)" if rest else first


def is_reordered(text: str, table: Table, kind: str, positions: Mapping[str, int], mapping: Mapping[str, str]) -> bool:
    """Whether a repeated header has a role's column in another place, by its own name or by a usual one."""
    [(_, cells, _)] = split(iter([(1, text)]), table.delimiter or ",")
    names = [cell.strip() for cell in cells or ()]
    own = {role: table.names[at] for role, at in positions.items()}
    return any(positions.get(role, at) != at for role, at in roles.match(kind, names, {**mapping, **own}).items())


def _spellings(names: Iterable[str]) -> str:
    """A pattern for which spaces and punctuation count for nothing."""
    return "|".join([_ID_NAMES, *(_GAP.join(re.sub(_PUNCTUATION, "", name)) for name in names)])
