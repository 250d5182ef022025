"""Results as a table, CSV, JSON or Parquet, in which users' text stays text."""

import re
import shutil
import sys
import tempfile
from collections.abc import Iterable
from itertools import chain, islice
from pathlib import Path

import click

from recsys_sql.engine import Relation
from recsys_sql.errors import RecsysError, check_folder
from recsys_sql.quoting import identifier, literal

FORMATS = ("table", "csv", "json")
_COPY_OPTIONS = {"csv": "format csv, header", "json": "format json, array", "parquet": "format parquet"}
_FLOATS = ("FLOAT", "DOUBLE")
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
    if spelled := {"csv": _as_text, "json": _as_json}.get(form):
        result = result.project(", ".join(map(spelled, range(len(result.columns)), result.columns, result.types)))
    result.query("shown", f"copy shown to {literal(path.absolute())} ({_COPY_OPTIONS[form]})")


def _as_text(index: int, name: str, kind: object) -> str:
    """A spreadsheet runs a cell that starts with = + - or @, unless an apostrophe comes first. Numbers stay."""
    cell = f"#{index + 1}"
    if str(kind).startswith(("VARCHAR", "ENUM")) and not str(kind).endswith("]"):
        cell = f"{cell}::varchar"
        is_formula = rf"regexp_matches({cell}, '^\s*[-=+@]') and not regexp_full_match({cell}, '[-+][\d.]+')"
        cell = f"if({is_formula}, '''' || {cell}, {cell})"
    heading = f"'{name}" if name[:1] in "=+-@" else name
    return f"{cell} as {identifier(heading)}"


def _as_json(index: int, name: str, kind: object) -> str:
    """JSON has no NaN or infinity."""
    cell = f"if(isfinite(#{index + 1}), #{index + 1}, null)" if str(kind) in _FLOATS else f"#{index + 1}"
    return f"{cell} as {identifier(name)}"


def _draw(result: Relation) -> None:
    from recsys_sql.cli.terminal import draw

    rows = result.limit(_MOST_DRAWN).project(", ".join(_cells(result, 3))).fetchall()
    columns = [[harmless(row[at]) for row in rows] for at in range(len(result.columns))]
    draw(list(map(harmless, result.columns)), _are_numbers(result), columns)
    if (count := len(result)) > _MOST_DRAWN:
        click.echo(f"These are the first {_MOST_DRAWN:,} of {count:,} rows. For all, use --output or a pipe.")


def _print_plain(result: Relation) -> None:
    names, cells = list(map(harmless, result.columns)), _cells(result, 6)
    [longest] = result.aggregate(", ".join(f"max(length({cell}))" for cell in cells)).fetchall()
    widths = [max(len(name), most or 0) for name, most in zip(names, longest, strict=True)]
    pads = ["lpad" if is_number else "rpad" for is_number in _are_numbers(result)]

    def line(texts: Iterable[str]) -> str:
        padded = (f"{pad}({text}, {width}, ' ')" for pad, text, width in zip(pads, texts, widths, strict=True))
        return f"concat_ws('  ', {', '.join(padded)})"

    heading = result.aggregate("count(*)").project(line(map(literal, names)))
    texts = (text.rstrip(" ") for (text,) in chain(heading.fetchall(), result.project(line(cells)).iter_rows()))
    while block := list(islice(texts, 10_000)):
        click.echo("\n".join(text if text.isprintable() else harmless(text) for text in block))


def _cells(result: Relation, decimals: int) -> list[str]:
    """SQL for each column as text."""
    rounded = "printf(if(abs({0}) < 0.001 and {0} <> 0, '%.3g', '%.{1}f'), {0})"
    forms = (rounded if str(kind) in _FLOATS else "{0}::varchar" for kind in result.types)
    return [f"coalesce({form.format(f'#{n}', decimals)}, '')" for n, form in enumerate(forms, 1)]


def _are_numbers(result: Relation) -> list[bool]:
    return [bool(re.search("INT$|INTEGER$|FLOAT|DOUBLE|DECIMAL", str(kind))) for kind in result.types]
