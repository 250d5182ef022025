"""SQL that reads a column of times, however they are spelled, as UTC."""

import re
import shlex

import duckdb

from recsys_sql.errors import RecsysError
from recsys_sql.inputs import cells
from recsys_sql.quoting import literal

_CLOCKS = ("", " %H:%M", " %H:%M:%S", " %H:%M:%S.%f", " %I:%M %p", " %I:%M:%S %p", " %H:%M:%S %z")
_DATES = ("%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%a %d %b %Y", "%A %B %d %Y", "%Y %m %d", "%d%b%Y")
_OFFSETS = {"+": "+", "-": "-", "BST": "+01"}  # British, not Bangladesh's
_RARER_OFFSETS = {"Z": "Z", "CEST": "+02", "EEST": "+03", "EDT": "-04", "CDT": "-05", "MDT": "-06", "PDT": "-07"}
_ORDERS = {"day-first": "%d %m %Y", "month-first": "%m %d %Y"}
COMPACT = r"^((?:19|20)(?:\d{6}|\d{10}|\d{12}))(?:\.0+)?$"  # 20240131, and perhaps 2359 or 235959
_WHICH_FIRST = (
    "could have the day or the month first.\nSay which with --date-format day-first or --date-format month-first."
)
_DAY_AND_MONTH = r"^(\d\d?)[-/.] ?(\d\d?)[-/.] ?\d{4}"
_YEAR_LAST = r"^[0-3]?\d[0-3]\d(19[789]|20[0-4])\d(\.0+)?$"
_TIME_OF_DAY = r"^\d\d?:\d\d|\b(1899|1900|1904|1970|2000-01-01)\b.*\d:\d\d"  # alone, or on a stand-in date
# Dates with a year of two digits: the pattern, the format of its month, and what could stand first.
_SHORT_YEARS = (
    (r"\d\d?([-/.])\d\d?\1\d\d\b", "%m", "the day, the month or the year"),
    (r"\d\d?([-/ ])[A-Za-z]{3}\1\d\d\b", "%b", "the day or the year"),
)


class AmbiguousTimeError(Exception):
    """The column can be read two ways. The arguments are one of its values and what to say about it."""


def reading(
    con: duckdb.DuckDBPyConnection, rows: str, cell: str, type_: str, date_format: str | None
) -> tuple[str, str | None]:
    """The expression that fits the column's first values, and the format to state for more such rows.

    A stated format counts only in a column that it fits, as ratings and tags need not spell times alike.
    """
    if type_.startswith(("DATE", "TIMESTAMP")):
        return f"if(isfinite({cell}), {cell}::timestamp, null)", date_format
    text = cells.trimmed(cell)
    stated = _stated(con, text, date_format)
    days = f"try_cast(replace({text}, ',', '.') as double)"
    [(total, example, as_stated, numbers, zeros, compact, turned, serials, swappable)] = con.execute(f"""
        select
            count(*),
            first({text}),
            count({stated}),
            count(try_cast({text} as double)),
            count(*) filter (try_cast({text} as double) = 0),
            count({_compact(text)}),
            count(*) filter (regexp_matches({text}, '{_YEAR_LAST}')),
            count(*) filter ({days} between 25569 and 73050),  -- 1970 to 2099 in a spreadsheet
            count(*) filter (regexp_matches({text}, '{_DAY_AND_MONTH}'))
        from (select {cell} from {rows} where not {cells.is_missing(cell)} limit 1000)
    """).fetchall()
    if as_stated:
        return stated, date_format
    if total and date_format != "epoch":
        if 2 * compact > total - zeros:
            return _compact(text), date_format
        if 10 * turned > 9 * (total - zeros):
            raise AmbiguousTimeError(
                example,
                "could be a date with the year last, or seconds since 1970.\n"
                "Say which with --date-format %d%m%Y, --date-format %m%d%Y or --date-format epoch.",
            )
        if serials == total and date_format == "spreadsheet":
            return f"try(timestamp '1899-12-30' + to_seconds(round({days} * 86400)::bigint))", date_format
        if serials == total:
            raise AmbiguousTimeError(
                example,
                "could be a spreadsheet's day number or seconds since 1970.\n"
                "Say which with --date-format spreadsheet or --date-format epoch.",
            )
    for pattern, month, doubtful in _SHORT_YEARS:
        if short := re.match(pattern, example or ""):
            offered = shlex.quote(short[1].join(["%d", month, "%y"]))
            raise AmbiguousTimeError(
                example, f"could have {doubtful} first.\nSay which with a format, such as --date-format {offered}."
            )
    if numbers and 2 * numbers >= total:
        return _epoch(cell), date_format
    order = _day_order(con, rows, cell, date_format) if swappable else None
    dates = [*_DATES, _ORDERS[order or "month-first"]] if swappable else _DATES
    formats = _fitting_first(con, [date + clock for date in dates for clock in _CLOCKS], example)
    return _date(f"{cell}::varchar", formats), order or date_format


def dateless(con: duckdb.DuckDBPyConnection, rows: str, cell: str, *, or_numbers: bool) -> str | None:
    """One of the column's first values, if all are times of day, `or_numbers` that would fall in early 1970."""
    text = cells.trimmed(cell)
    lacks_date = (
        f"regexp_matches({text}, '{_TIME_OF_DAY}') or coalesce({or_numbers} and abs({cell}_double) < 1e7, false)"
    )
    first = f"(from {rows} where not {cells.is_missing(cell)} limit 1000)"
    [(example,)] = con.execute(f"select if(bool_and({lacks_date}), first({text}), null) from {first}").fetchall()
    return example and str(example)


def _stated(con: duckdb.DuckDBPyConnection, text: str, date_format: str | None) -> str:
    if date_format is None or date_format in ("epoch", "spreadsheet", *_ORDERS):
        return "null"
    formats = literal([f"{date_format}{clock}" for clock in (("",) if ":" in date_format else _CLOCKS)])
    try:
        con.execute(f"select try_strptime('', {formats})").fetchall()
    except duckdb.Error as error:
        raise RecsysError(f"--date-format {date_format} is not a format like %d/%m/%Y.") from error
    if date_format in ("%d%m%Y", "%m%d%Y"):  # saved as a number, it loses its first zero and may gain a fraction
        text = rf"lpad(regexp_extract({text}, '^(\d{{7,8}})(\.0+)?$', 1), 8, '0')"
    time = f"try_strptime({_plain(text)}, {formats})::timestamp"
    return f"nullif(greatest({time}, '1000-01-01'), '1000-01-01')"  # %Y would put 01/02/03 in the year 3


def _compact(text: str) -> str:
    return f"try_strptime(rpad(regexp_extract({text}, '{COMPACT}', 1), 14, '0'), '%Y%m%d%H%M%S')"


def _epoch(cell: str) -> str:
    """Seconds, milliseconds, microseconds or nanoseconds since 1970: whichever falls before the year 5138."""
    count = f"{cell}_double"
    return f"""make_timestamp((case
        when abs({count}) < 1e11 then {count} * 1e6
        when abs({count}) < 1e14 then {count} * 1e3
        when abs({count}) < 1e17 then {count}
        when abs({count}) < 1e20 then {count} / 1e3
    end)::bigint)"""


def _date(text: str, formats: list[str]) -> str:
    """A cast to TIMESTAMP is the fast way, but it ignores an offset and puts 01/02/03 in the year 1."""
    in_utc = f"coalesce({_zoned(text, _OFFSETS)}, {_zoned(text, _RARER_OFFSETS)})"
    return rf"""case
        when {text} like '____-__-_____:__:__' or {text} like '____-__-__' then try_cast({text} as timestamp)
        else coalesce(
            if(regexp_matches({text}, '^[\s\pZ]*\d{{4}}[-/]'), {in_utc}, null),
            if(regexp_matches({text}, '\d{{4}}'), try_strptime({_spaced(text)}, {literal(formats)})::timestamp, null)
        )
    end"""


def _zoned(text: str, offsets: dict[str, str]) -> str:
    spelled = f"trim({text})"
    for written, offset in offsets.items():
        spelled = f"replace({spelled}, ' {written}', '{offset}')"
    return f"try(make_timestamp(epoch_us({spelled}::timestamptz)))"


def _spaced(text: str) -> str:
    """With a space after each of the first three words, whatever marks stood there."""
    return rf"regexp_replace(trim({_plain(text)}), '^(\w+)[-/., ]+(\w+)[-/., ]+(\w+)[., ]*', '\1 \2 \3 ')"


def _plain(text: str) -> str:
    """Browsers and Java put a narrow space before AM and PM."""
    return f"replace({text}, chr(8239), ' ')"


def _fitting_first(con: duckdb.DuckDBPyConnection, formats: list[str], example: str | None) -> list[str]:
    """Formats are tried in turn, and each miss takes as long as a hit."""
    tests = ", ".join(f"try_strptime(spaced, {literal(each)}) is null" for each in formats)
    [misses] = con.execute(f"select {tests} from (select {_spaced('$1::varchar')} as spaced)", [example]).fetchall()
    return sorted(formats, key=dict(zip(formats, misses, strict=True)).__getitem__)


def _day_order(con: duckdb.DuckDBPyConnection, rows: str, cell: str, date_format: str | None) -> str | None:
    """As the numbers above 12 anywhere in the column show, else as stated. None if it makes no difference."""
    first, second = (f"try_cast(regexp_extract(day, '{_DAY_AND_MONTH}', {n}) as integer)" for n in (1, 2))
    texts = f"(select trim({cell}::varchar) as day from {rows})"
    days = f"(select distinct left(day, 12) as day from {texts})"
    [(day_first, month_first)] = con.execute(f"select max({first}) > 12, max({second}) > 12 from {days}").fetchall()
    if day_first != month_first:
        return "day-first" if day_first else "month-first"
    if date_format in _ORDERS:
        return date_format
    for (example,) in con.execute(f"from {texts} where {first} <> {second} limit 1").fetchall():
        doubt = "has some dates with the day first and some with the month first.\nSave them all alike."
        raise AmbiguousTimeError(example, f"is in a column that {doubt if day_first else _WHICH_FIRST}")
    return None
