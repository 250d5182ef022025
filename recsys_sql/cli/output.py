"""Results as a table, CSV, JSON or Parquet, in which users' text stays text."""

import re
import shutil
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path

import click

from recsys_sql.engine import Relation
from recsys_sql.errors import RecsysError, check_folder
from recsys_sql.quoting import identifier, literal

FORMATS = ("table", "csv", "json")
_COPY_OPTIONS = {"csv": "format csv, header", "json": "format json, array", "parquet": "format parquet"}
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
    else:
        names = [harmless(name) for name in result.columns]
        numeric = [bool(re.search("INT$|INTEGER$|FLOAT|DOUBLE|DECIMAL", str(kind))) for kind in result.types]
        cells = ", ".join(f"#{n}" if is_number else f"#{n}::varchar" for n, is_number in enumerate(numeric, 1))
        rows = result.project(cells).fetchall()
        if sys.stdout.isatty():
            from recsys_sql.cli.terminal import draw

            draw(names, numeric, [[_cell(cell, ".3f") for cell in row] for row in rows])
        else:
            _print_plain(names, numeric, [[_cell(cell, ".6f") for cell in row] for row in rows])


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


def _cell(value: object, decimals: str) -> str:
    if isinstance(value, float):
        return format(value, ".3g" if 0 < abs(value) < 0.001 else decimals)
    return "" if value is None else harmless(str(value))


def _print_plain(names: list[str], numeric: list[bool], rows: list[list[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(names, *rows, strict=True)]
    line = "  ".join(f"{{:{'>' if right else '<'}{width}}}" for right, width in zip(numeric, widths, strict=True))
    click.echo("\n".join(line.format(*row).rstrip() for row in (names, *rows)))
