"""Results as a table, CSV, JSON or Parquet, in which users' text stays text."""

import re
import shutil
import sys
import tempfile
from collections.abc import Iterable
from itertools import repeat
from pathlib import Path

import click

from recsys_sql.engine import Relation
from recsys_sql.errors import RecsysError, check_folder
from recsys_sql.quoting import identifier, literal

FORMATS = ("table", "csv", "json")
_COPY_OPTIONS = {"csv": "format csv, header", "json": "format json, array", "parquet": "format parquet"}
_MOST_DRAWN = 1000  # drawing a million rows would take minutes
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def harmless(text: str, keep: str = "") -> str:
    """With control characters spelled out, so that a title cannot drive the terminal."""
    return _CONTROL.sub(lambda found: found[0] if found[0] in keep else ascii(found[0])[1:-1], text)


def check_output(output: Path | None, inputs: Iterable[Path]) -> None:
    """Before the work, which may be long."""
    if output is None:
        return
    if output.suffix[1:].lower() not in _COPY_OPTIONS:
        raise RecsysError(f"--output must name a .csv, .json or .parquet file, not {output}.")
    if output.exists() and any(path.exists() and output.samefile(path) for path in inputs):
        raise RecsysError(f"{output} is what this command reads. Choose another --output.")
    check_folder(output, "--output")


def show(result: Relation, form: str | None = None, output: Path | None = None) -> None:
    if output:
        _copy(result, output.suffix[1:].lower(), output)
    elif form in _COPY_OPTIONS:
        with tempfile.TemporaryDirectory() as folder:
            _copy(result, form, path := Path(folder, "result"))
            if sys.stdout.isatty():
                click.echo(harmless(path.read_text("utf-8"), keep="\n\t"), nl=False)
            else:
                with path.open("rb") as file:
                    shutil.copyfileobj(file, sys.stdout.buffer)
    elif sys.stdout.isatty():
        _draw(result)
    else:
        _print_plain(result)


def _copy(result: Relation, form: str, path: Path) -> None:
    if form == "csv":
        result = result.project(", ".join(map(_as_text, range(len(result.columns)), result.columns, result.types)))
    result.query("shown", f"copy shown to {literal(path.absolute())} ({_COPY_OPTIONS[form]})")


def _as_text(index: int, name: str, kind: object) -> str:
    """A spreadsheet runs a cell that starts with = + - or @, unless an apostrophe comes first. Numbers stay."""
    cell = f"#{index + 1}"
    if str(kind) == "VARCHAR":
        is_formula = rf"regexp_matches({cell}, '^\s*[-=+@]') and not regexp_full_match({cell}, '[-+][\d.]+')"
        cell = f"if({is_formula}, '''' || {cell}, {cell})"
    heading = f"'{name}" if name[:1] in "=+-@" else name
    return f"{cell} as {identifier(heading)}"


def _draw(result: Relation) -> None:
    from recsys_sql.cli.terminal import draw

    draw(*_columns(result.limit(_MOST_DRAWN), ".3f"))
    if (rows := len(result)) > _MOST_DRAWN:
        click.echo(f"These are the first {_MOST_DRAWN:,} of {rows:,} rows. For all, use --output or a pipe.")


def _print_plain(result: Relation) -> None:
    padded = []
    for name, is_number, cells in zip(*_columns(result, ".6f"), strict=True):
        cells.insert(0, name)
        padded.append(map(str.rjust if is_number else str.ljust, cells, repeat(max(map(len, cells)))))
    click.echo("\n".join(map(str.rstrip, map("  ".join, zip(*padded, strict=True)))))


def _columns(result: Relation, decimals: str) -> tuple[list[str], list[bool], list[list[str]]]:
    """The names, which columns hold numbers, and each column's cells as text."""
    kinds = list(map(str, result.types))
    floats = [kind in ("FLOAT", "DOUBLE") for kind in kinds]
    cells = (f"#{n}" if is_float else f"coalesce(#{n}::varchar, '')" for n, is_float in enumerate(floats, 1))
    rows, columns = result.project(", ".join(cells)).fetchall(), []
    for at, is_float in enumerate(floats):
        column = [_rounded(row[at], decimals) for row in rows] if is_float else [row[at] for row in rows]
        columns.append(column if "".join(column).isprintable() else list(map(harmless, column)))
    numeric = [bool(re.search("INT$|INTEGER$|FLOAT|DOUBLE|DECIMAL", kind)) for kind in kinds]
    return list(map(harmless, result.columns)), numeric, columns


def _rounded(value: float | None, decimals: str) -> str:
    return "" if value is None else format(value, ".3g" if 0 < abs(value) < 0.001 else decimals)
