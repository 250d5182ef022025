"""Files joined end to end repeat their header, which would pass for a row with text ids."""

import re
from collections.abc import Iterable, Mapping

from recsys_sql.inputs import roles
from recsys_sql.inputs.lines import split
from recsys_sql.inputs.table import Table
from recsys_sql.quoting import literal

REPEATED = "the header is repeated"
_GAP = r"[[:punct:]\s]*"
_ID_NAMES = f"(?:{'|'.join(roles.NOUNS)}){_GAP}id|sku"


def is_repeated(table: Table, positions: Mapping[str, int]) -> str:
    """SQL for whether a row's item is the usual name of an id, or it and one more cell are names in the header."""
    if not table.delimiter:
        return "false"
    item, *others = dict.fromkeys([positions["item"], *positions.values()])
    words = [name for name in table.names if others and re.search(r"[^\W\d_]{2}", name)]  # a 1 or an x may be an id
    first, *rest = (_matches(at, _spellings([table.names[at], *words])) for at in (item, *others[:1]))
    return f"if({first}, {_matches(item, _ID_NAMES)} or {rest[0]}, false)" if rest else first


def is_reordered(text: str, table: Table, kind: str, positions: Mapping[str, int], mapping: Mapping[str, str]) -> bool:
    """Whether a repeated header has a role's column in another place, by its own name or by a usual one."""
    [(_, cells, _)] = split(iter([(1, text)]), table.delimiter or ",")
    names = [cell.strip() for cell in cells or ()]
    own = {role: table.names[at] for role, at in positions.items()}
    return any(positions.get(role, at) != at for role, at in roles.match(kind, names, {**mapping, **own}).items())


def _spellings(names: Iterable[str]) -> str:
    """A pattern for which spaces and punctuation count for nothing."""
    return "|".join([_ID_NAMES, *(_GAP.join(re.sub(r"[ -/:-@[-`{-~]", "", name)) for name in names)])


def _matches(at: int, pattern: str) -> str:
    return f"regexp_full_match(c{at}, {literal(f'(?i){_GAP}(?:{pattern}){_GAP}')})"
