"""SQL that turns a cell into a typed value, or into NULL where it cannot."""

import re
from collections.abc import Sequence

from recsys_sql.errors import RecsysError
from recsys_sql.quoting import literal

ROUNDED = r"^\d(([.,]\d{1,5})?E|[.,]\d{1,14}e)\+\d\d$"  # a long number that lost its end: 4.00638E+12
SHORTENED = r"^[1-9](\.[1-9])?e\+(0\d|1[0-4])$"  # a round one as R saves it, among others in full: 1e+05
MISSING = ["", ".", "na", "n/a", "#n/a", "<na>", "nan", "nat", "null", "(null)", "(not set)", "none", r"\n", r"\\n"]
_INTEGERS = ("TINYINT", "SMALLINT", "INTEGER", "BIGINT", "UTINYINT", "USMALLINT", "UINTEGER")


def is_integer(type_: str) -> bool:
    """Whether every value of the type is a BIGINT."""
    return type_ in _INTEGERS


def is_fraction(type_: str) -> bool:
    """Whether the type holds numbers with a fractional part."""
    return re.fullmatch(r"FLOAT|DOUBLE|DECIMAL\(\d+,\d+\)", type_) is not None


def with_casts(rows: str, types: Sequence[str]) -> str:
    """The rows with c0_bigint and c0_double beside each cell c0. One that is read at all is made for every row.

    Inside a CASE, DuckDB would repeat a cast at every mention, which triples the time of a load.
    """
    casts = []
    for at, type_ in enumerate(types):
        exact = is_integer(type_) or type_ in ("DOUBLE", "BOOLEAN")
        cell = f"c{at}" if exact else f"c{at}::varchar"  # as text, a FLOAT's 3.7 stays 3.7
        casts += [f"try_cast({cell} as {to}) as c{at}_{to}" for to in ("bigint", "double")]
    return f"(select *, {', '.join(casts)} from {rows})"


def trimmed(cell: str) -> str:
    """The cell's text without the spaces round it; NULL if that is all there is."""
    return f"nullif(trim({cell}::varchar), '')"


def is_missing(cell: str) -> str:
    """Whether the cell is empty, or says so as R, pandas, spreadsheets and databases do."""
    return f"coalesce(lower(trim({cell}::varchar)) in ({', '.join(map(literal, MISSING))}), true)"


def says_missing(cell: str) -> str:
    """Whether the cell is such a word. Numbers are ruled out first, which is quicker."""
    return f"if({cell}_bigint is null and {cell} <> '', {is_missing(cell)}, false)"


def survives_as_integer(text: str) -> str:
    """Whether a BIGINT would give this very text back, which '007', '+7', '1e3' and '1.0' would not."""
    return f"try_cast({text} as bigint)::varchar = {text}"


def tidied_id(cell: str, type_: str) -> str:
    """An id as it was written. A typed 7.0 is 7: pandas makes floats of integers beside a gap."""
    if is_fraction(type_):
        return rf"regexp_replace(nullif({cell}::varchar, 'nan'), '\.0+$', '')"
    return trimmed(f"replace({cell}::varchar, chr(9), ' ')")


def text_id(cell: str, type_: str) -> str:
    """As `tidied_id`, and with 1e+05 in full. This is quicker to run on every row, and that is quicker to plan."""
    tidied = tidied_id(cell, type_)
    if type_ != "VARCHAR":
        return tidied
    is_ascii = f"strlen({cell}) = length({cell})"  # looking costs a third of trimming
    is_odd = f"suffix({cell}, ' ') or contains({cell}, chr(9)) or contains({cell}, '+')"
    in_full = f"if({is_shortened(cell)}, {cell}::double::bigint::varchar, {tidied})"
    return f"if({is_ascii} and {cell} >= '!' and not ({is_odd}), {cell}, {in_full})"


def is_shortened(cell: str) -> str:
    return f"regexp_matches(trim({cell}::varchar), '{SHORTENED}')"


def is_rounded(cell: str) -> str:
    """Whether a spreadsheet has rounded the id, which makes one of many."""
    return f"(contains({cell}, '+') and regexp_matches(trim({cell}), '{ROUNDED}') and not {is_shortened(cell)})"


def text(cell: str, type_: str) -> str:
    """Words, with plain spaces and composed accents so that equal words are equal. Bars join a list."""
    words = f"array_to_string({cell}, '|')" if type_.endswith("]") else f"{cell}::varchar"
    return trimmed(f"nfc_normalize(replace(replace({words}, chr(160), ' '), chr(0), ''))")


def year(cell: str) -> str:
    """A year, alone or at the start of a date or a range."""
    start = rf"regexp_extract({trimmed(cell)}, '^\d{{4}}(\D|$)|^\d{{1,3}}(\.0)?$')"
    return rf"try_cast(regexp_extract({start}, '\d+') as integer)"


def number(cell: str, type_: str, decimal: str | None = None, delimiter: str | None = None, as_double: str = "") -> str:
    """A finite number. Unless `decimal` is stated, either mark may be it, but not where it could group."""
    if decimal not in (None, ".", ","):
        raise RecsysError(f'--decimal takes "." or ",", not "{decimal}".')
    as_double = as_double or f"{cell}_double"
    plain = _finite(as_double)
    if type_ != "VARCHAR":
        return plain
    mark = decimal or ("," if delimiter == ";" else ".")
    other = "." if mark == "," else ","
    spelled = trimmed(cell)
    grouped = rf"regexp_full_match({spelled}, '[-+]?[1-9]\d{{0,2}}([{other}]\d{{3}})+([{mark}]\d*)?')"
    ungrouped = f"if({bool(decimal)} or contains({spelled}, '{mark}'), replace({spelled}, '{other}', ''), null)"
    general = _finite(f"try_cast(replace(if({grouped}, {ungrouped}, {spelled}), ',', '.') as double)")
    return general if mark == "," else f"if(isfinite({as_double}), {as_double}, {general})"


def _finite(value: str) -> str:
    return f"if(isfinite({value}), {value}, null)"
