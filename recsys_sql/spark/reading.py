"""CSV or Parquet into the raw views that staging reads. Spark reads the files, wherever they are."""

from __future__ import annotations

import logging
from collections.abc import Mapping
from pathlib import Path
from urllib.parse import unquote

from pyspark.sql import Column, DataFrame, SparkSession
from pyspark.sql import functions as f

from recsys_sql.errors import RecsysError
from recsys_sql.inputs import Sources, files, headers, layouts, raw, roles
from recsys_sql.inputs.cells import MISSING, ROUNDED, SHORTENED
from recsys_sql.inputs.lines import BYTE_ORDER_MARK
from recsys_sql.inputs.times import COMPACT

log = logging.getLogger(__name__)

_FAULT, _TORN = "_fault", "_torn_row"
_UNDECODED = "\ufffd"
_UNAVAILABLE = {
    "baskets": "a row for each item in a basket",
    "date_format": "times like 2024-01-31 12:00:00, or seconds since 1970",
    "decimal": "numbers like 4.5",
    "encoding": "UTF-8",
}
_EXPECTED = {"TIMESTAMP": _UNAVAILABLE["date_format"], "DOUBLE": _UNAVAILABLE["decimal"], "INTEGER": "a year"}


def locate(sources: Sources) -> dict[str, str]:
    """The path or URL of each kind of input."""
    for option, instead in _UNAVAILABLE.items():
        if getattr(sources, option):
            raise RecsysError(f"--{option.replace('_', '-')} does not apply on Spark, which needs {instead}.")
    paths = {kind: str(path) for kind in roles.ROLES if (path := getattr(sources, kind)) is not None}
    if sources.source is not None:
        if "://" in str(sources.source) or str(sources.source).lower().endswith(".zip"):
            raise RecsysError("On Spark, SOURCE is a local folder. Name other files with --ratings and --items.")
        paths |= {kind: str(file) for kind, file in files.find(Path(sources.source), paths).items()}
    if "ratings" not in paths:
        raise RecsysError("Spark has no ratings to read. Name a folder, or use --ratings FILE.")
    for path in paths.values():
        if "://" not in path and "*" not in path and not Path(path).exists():
            raise RecsysError(f"{path} does not exist.")
    return paths


def load(spark: SparkSession, paths: Mapping[str, str], sources: Sources, folder: str) -> dict[str, DataFrame]:
    """Create the views recsys_raw_ratings, _items and _tags, and return them by name."""
    opened = {kind: _open(spark, kind, path, sources.columns) for kind, path in paths.items()}
    headers = {kind: _header(frame) for kind, frame in opened.items()}
    roles.check_mapping(sources.columns, headers)
    mapping = roles.keyed_alike(sources.columns, headers)
    tables = {kind: _empty(spark, kind) for kind in roles.ROLES}
    for kind, frame in opened.items():
        copy = f"{folder}/recsys_raw_{kind}"  # so that the text is parsed once
        _typed(frame, kind, paths[kind], mapping).write.parquet(copy)
        tables[kind] = _sound(_with_gaps(spark.read.parquet(copy), kind), paths[kind], sources.skip_bad_rows)
    if tables["ratings"].isEmpty():
        raise RecsysError(f"{paths['ratings']} has no readable rows.")
    # A spreadsheet's day numbers for 1970 to 2099 would pass for seconds.
    if tables["ratings"].select(f.bool_and(f.unix_seconds("rated_at").between(25569, 73050))).collect()[0][0]:
        raise RecsysError(f"{paths['ratings']} has day numbers where Spark needs {_EXPECTED['TIMESTAMP']}.")
    tables["items"] = _one_per_item(tables["items"])
    views = {f"recsys_raw_{kind}": frame for kind, frame in _with_settled_ids(tables).items()}
    for name, frame in views.items():
        frame.createOrReplaceTempView(name)
    return views


def _open(spark: SparkSession, kind: str, path: str, mapping: Mapping[str, str]) -> DataFrame:
    """A file, or a folder of parts."""
    path = path if "://" in path else f"file://{Path(path).absolute()}"
    parts = spark.read.format("binaryFile").load(path).inputFiles()
    if not parts:
        raise RecsysError(f"{path} is empty.")
    name = min(parts).lower().removesuffix(".gz")
    if name.endswith(files.PARQUET):
        return spark.read.parquet(path)
    if not name.endswith((".csv", ".tsv", ".txt")):
        raise RecsysError(f"On Spark, {path} must be .csv, .tsv, .txt or .parquet, or a folder of such files.")
    head = [line for (line,) in spark.read.text(unquote(min(parts))).head(layouts.HEADER_WITHIN_LINES)]
    if not (filled := [line.lstrip(BYTE_ORDER_MARK) for line in head if line.strip()]):
        raise RecsysError(f"{path} is empty.")
    if any(mark in filled[0] for mark in ("\0", _UNDECODED)):
        raise RecsysError(f"{path} is not in UTF-8, which Spark needs.")
    delimiter, header_line, _ = layouts.find_header(list(enumerate(filled, 1)), kind, mapping)
    if header_line != 1:
        raise RecsysError(f"On Spark, the first line of {path} must be its header.")
    # Line breaks within quotes keep a file from being split among tasks, so the ratings may have none.
    reader = spark.read.options(
        header=True, sep=delimiter, escape='"', ignoreLeadingWhiteSpace=True, multiLine=kind != "ratings"
    )
    schema = reader.csv(path).schema.add(_TORN, "string")
    return reader.csv(path, schema, enforceSchema=False, columnNameOfCorruptRecord=_TORN)


def _header(frame: DataFrame) -> list[str]:
    return [name for name in frame.columns if name != _TORN]


def _empty(spark: SparkSession, kind: str) -> DataFrame:
    columns = (f"cast(null as {_type(kind, name)}) as {name}" for name in raw.COLUMNS[kind])
    return spark.sql(f"select {', '.join(columns)} where false")


def _type(kind: str, column: str) -> str:
    return "string" if column in raw.IDS else raw.COLUMNS[kind][column].type.replace("VARCHAR", "string")


def _typed(frame: DataFrame, kind: str, path: str, mapping: Mapping[str, str]) -> DataFrame:
    """The standard columns with ids as text, a catalogue's other columns, and what is wrong with each row."""
    names = _header(frame)
    positions = roles.assign(kind, path, names, mapping)
    cells = [_text(frame, name) for name in names]
    columns, faults = {}, []
    if _TORN in frame.columns:
        faults.append(f.concat(f.lit("a row does not fit the header: "), frame[_TORN]))
        is_header = headers.is_header(names, positions, lambda at, whole: f"{_quoted(names[at])} rlike r'^{whole}$'")
        faults.append(f.when(f.expr(is_header), headers.REPEATED))
    for role, column in roles.ROLES[kind].items():
        cell = cells[positions[role]] if role in positions else f.lit(None).cast("string")
        if column in raw.IDS:
            cell = f.when(cell.rlike(SHORTENED), cell.cast("double").cast("bigint").cast("string")).otherwise(cell)
        columns[column] = value = _value(cell, _type(kind, column))
        if role in positions:
            place = f'column "{names[positions[role]]}"'
            needs = f" where Spark needs {_EXPECTED.get(_type(kind, column))}"
            faults.append(f.when(cell.contains(_UNDECODED), f"{place} is not in UTF-8, which Spark needs"))
            if column in raw.IDS:
                faults.append(f.when(cell.rlike(ROUNDED), f"{place} holds an id that a spreadsheet has rounded"))
            is_needed = role in roles.REQUIRED[kind] or role == "rating"
            fault = f.coalesce(
                f.concat(f.lit(f'{place} holds "'), cell, f.lit(f'"{needs}')), f.lit(f"{place} is empty")
            )
            faults.append(f.when(value.isNull() & (f.lit(is_needed) | ~f.lower(cell).isin(MISSING)), fault))
    if kind == "items":
        others = (at for at, name in enumerate(names) if at not in positions.values())
        columns |= {names[at]: cells[at] for at in others if names[at].lower() not in {*columns, *raw.DERIVED[kind]}}
    if kind == "ratings":
        columns["rowid"] = f.monotonically_increasing_id()
    columns[_FAULT] = f.coalesce(*faults)
    return frame.where(f.coalesce(*cells).isNotNull()).select(*(value.alias(name) for name, value in columns.items()))


def _quoted(name: str) -> str:
    return f"`{name.replace('`', '``')}`"


def _text(frame: DataFrame, name: str) -> Column:
    cell, type_ = frame[_quoted(name)], dict(frame.dtypes)[name]
    if type_.startswith("array"):
        cell = f.array_join(cell, "|")
    elif type_ in ("float", "double"):  # pandas makes floats of ids beside a gap
        cell = f.when(cell == cell.cast("bigint"), cell.cast("bigint").cast("string")).otherwise(cell.cast("string"))
    return f.nullif(f.trim(f.translate(cell.cast("string"), "\t\xa0", "  ")), f.lit(""))


def _value(text: Column, type_: str) -> Column:
    """NULL where the text is no such value."""
    number = f.regexp_replace(text, r"^(\d+),(\d\d?)$", "$1.$2").try_cast("double")
    if type_ == "DOUBLE":
        return f.when(f.abs(number) < float("inf"), number)
    if type_ == "INTEGER":
        return f.regexp_extract(text, r"^(\d{1,4})(\D|$)", 1).try_cast("integer")
    if type_ != "TIMESTAMP":
        return text
    # Seconds, milliseconds, microseconds or nanoseconds: whichever falls before the year 5138.
    micros = f.coalesce(*(f.when(f.abs(number) < 1e17 / unit, number * unit) for unit in (1e6, 1e3, 1, 1e-3)))
    digits = f.regexp_extract(text, COMPACT, 1)
    return (
        f.when(text.rlike(r"^\d{4}-"), text.try_cast("timestamp"))
        .when(digits != "", f.try_to_timestamp(f.rpad(digits, 14, "0"), f.lit("yyyyMMddHHmmss")))
        .otherwise(f.timestamp_micros(f.round(micros).cast("bigint")))
    )


def _with_gaps(frame: DataFrame, kind: str) -> DataFrame:
    """Among integers, and for a basket, NULL or NA stands for no id. Elsewhere it may be one."""
    gaps = {name: f.lower(name).isin(MISSING) for name in raw.IDS if name in frame.columns}
    are_integers = (f.bool_and(f.when(~gap, _survives(frame[name]))) for name, gap in gaps.items())
    [verdicts] = frame.where(frame[_FAULT].isNull()).select(*are_integers).collect()
    required = {roles.ROLES[kind][role]: role for role in roles.REQUIRED[kind]}
    for (name, gap), verdict in zip(gaps.items(), verdicts, strict=True):  # None where there are only gaps
        if name in required and verdict:
            fault = f.when(gap, f.concat(f.lit(f"the {required[name]} has no id, only "), name))
            frame = frame.withColumn(_FAULT, f.coalesce(_FAULT, fault))
        elif name == "basket_id" or (name not in required and verdict is not False):
            frame = frame.withColumn(name, f.when(~gap, f.col(name)))
    return frame


def _survives(text: Column) -> Column:
    """Whether a BIGINT would give this very text back."""
    return text.try_cast("bigint").cast("string").eqNullSafe(text)


def _sound(frame: DataFrame, path: str, skip_bad_rows: bool) -> DataFrame:
    [(total, count, example)] = frame.select(f.count("*"), f.count(_FAULT), f.min(_FAULT)).collect()
    if count:
        problem = f"{path}: {count:,} of the {total:,} rows cannot be read. In one, {example[:200]}."
        if not skip_bad_rows:
            raise RecsysError(f"{problem}\nCorrect them, or use --skip-bad-rows to go on without them.")
        log.warning("%s They are left out.", problem)
    return frame.where(frame[_FAULT].isNull()).drop(_FAULT)


def _one_per_item(items: DataFrame) -> DataFrame:
    items = items.distinct()
    if repeated := items.groupBy("item_id").count().where("count > 1").first():
        raise RecsysError(f'The catalogue describes item "{repeated[0]}" in two ways. Keep one row.')
    return items


def _with_settled_ids(tables: dict[str, DataFrame]) -> dict[str, DataFrame]:
    """Each id has one type in all tables: BIGINT if every value survives as one, else text."""
    texts = set()
    for frame in tables.values():
        ids = [name for name in raw.IDS if name in frame.columns]
        [verdicts] = frame.select(*(f.bool_or(~_survives(frame[name])) for name in ids)).collect()
        texts |= {name for name, is_text in zip(ids, verdicts, strict=True) if is_text}
    return {
        kind: frame.withColumns(
            {name: frame[name].cast("bigint") for name in raw.IDS if name in frame.columns and name not in texts}
        )
        for kind, frame in tables.items()
    }
