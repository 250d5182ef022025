"""Files joined end to end repeat their header, which would pass for a row with text ids."""

import re
from collections.abc import Iterable, Mapping

from recsys_sql.inputs.table import Table
from recsys_sql.quoting import literal

REPEATED = "the header is repeated"
REORDERED = "the header is repeated with its columns in another order"


def fault(table: Table, positions: Mapping[str, int]) -> str:
    """SQL that says which of the two a row is, or NULL. Case, spaces and punctuation count for nothing."""
    if not table.delimiter:
        return "null"
    places = dict.fromkeys([positions["item"], *positions.values()])
    own = [_is_among(at, [table.names[at]]) for at in places]
    words = [name for name in table.names if re.search(r"[^\W\d_]{2}", name)]  # a 1 or an x may well be an id
    if len(places) == 1:
        return f"if({own[0]}, '{REPEATED}', null)"
    others = [_is_among(at, [table.names[at], *words]) for at in places]
    which = f"case when {' and '.join(own)} then '{REPEATED}' when {' and '.join(others)} then '{REORDERED}' end"
    return f"if({others[0]}, {which}, null)"  # most rows take only the one test


def _is_among(at: int, names: Iterable[str]) -> str:
    gap = r"[[:punct:]\s]*"
    spellings = "|".join(gap.join(re.sub(r"[ -/:-@[-`{-~]", "", name)) for name in names)
    return f"regexp_full_match(c{at}, {literal(f'(?i){gap}(?:{spellings}){gap}')})"
