"""Options that several commands share."""

import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial, reduce, wraps
from pathlib import Path
from typing import Any

import click

from recsys_sql.api import DEFAULT_FILE, Recommender
from recsys_sql.cli.output import FORMATS, check_output, show
from recsys_sql.engine import Limits, Relation, threads, use_threads
from recsys_sql.settings import OPTIONS, PRESETS, Setting

Command = Callable[..., Any]
Decorator = Callable[[Command], Command]
File = Recommender[Relation]
FILE = click.Path(path_type=Path)
_ID_FILES = "recsys_sql.id_files"


def together(*decorators: Decorator) -> Decorator:
    return lambda command: reduce(lambda inner, decorate: decorate(inner), reversed(decorators), command)


def pairs(_context: click.Context, option: click.Parameter, given: Sequence[str]) -> dict[str, str]:
    for text in given:
        if "=" not in text:
            raise click.BadParameter(f'"{text}" is not {option.metavar}.')
    return {name.strip(): value.strip() for name, _, value in (text.partition("=") for text in given)}


def entries(_context: click.Context, _option: click.Parameter, given: Sequence[str]) -> list[dict[str, Any]] | None:
    """The Matrix=5, id:2571=5, or a title alone."""
    parsed = []
    for text in given:
        name, equals, rating = text.rpartition("=")
        try:
            entry: dict[str, Any] = {"rating": float(rating.replace(",", "."))} if equals else {}
        except ValueError:
            raise click.BadParameter(f'"{text}" does not end in a rating, as "The Matrix=5" does.') from None
        name = (name if equals else text).strip()
        parsed.append(entry | ({"item_id": name[3:]} if name.startswith("id:") else {"title": name}))
    return parsed or None


def ids_in(context: click.Context, option: click.Parameter, path: str | None) -> list[str] | None:
    if path is None:
        return None
    from recsys_sql.inputs import read_ids

    context.meta.setdefault(_ID_FILES, []).append(Path(path))
    return read_ids(path, "user" if option.name == "users" else "item", may_be_empty=option.name == "except_items")


def _flag(option: Setting) -> Decorator:
    name = "-n" if option.name == "n" else "--" + option.name.replace("_", "-")
    aliases = ["--where"] if option.name == "item_filter" else []
    flag = partial(click.option, name, *aliases, option.name, help=option.meaning, default=None)
    if option.type == "ids":
        return flag(metavar="FILE", callback=ids_in, help=f"{option.meaning} A file with one a line.")
    if isinstance(option.default, bool):
        return click.option(f"{name}/--no-{name[2:]}", help=option.meaning, default=None)
    return flag(type={"integer": int, "text": str}[option.type] if option.type else type(option.default))


database = together(
    click.option("--db", type=FILE, default=DEFAULT_FILE, show_default=True, help="The DuckDB file."),
    click.option("--memory-limit", metavar="SIZE", help="Spill to disk beyond this much memory, such as 1GB."),
    click.option(
        "--threads", type=click.IntRange(1), help="Threads to use; by default all cores, with 200MB or more each."
    ),
)
formats = together(
    click.option("--format", "form", type=click.Choice(FORMATS), help="How to print; a table by default."),
    click.option("--output", type=FILE, help="Write to a .csv, .json or .parquet file instead."),
)
catalogue = together(
    click.option("--items", metavar="FILE", help="The catalogue."),
    click.option("--tags", metavar="FILE", help="Tags."),
)
reading = together(
    click.option("--map", "columns", multiple=True, metavar="ROLE=COLUMN", callback=pairs, help="Name a column."),
    click.option("--baskets", is_flag=True, help="Read one basket a line, its items between commas."),
    click.option("--skip-bad-rows", is_flag=True, help="Go on past unreadable rows, and keep them in a table."),
    click.option("--date-format", help="How times are written, such as day-first or %d/%m/%y."),
    click.option("--decimal", type=click.Choice([".", ","]), help="The decimal mark."),
    click.option("--encoding", help="The text encoding, such as cp1252."),
)
overrides = click.option(
    "--set", "settings", multiple=True, metavar="NAME=VALUE", callback=pairs, help="Change a setting."
)
planning = together(
    click.option("--preset", type=click.Choice(PRESETS), help="Start from the plain versions that tutorials teach."),
    overrides,
    click.option("--models", type=FILE, help="A folder of your own models, built with ours."),
)
splitting = together(
    click.option(
        "--split", default="latest", show_default=True, metavar="latest|time|random", help="What to hold out."
    ),
    click.option("-k", default=10, show_default=True, help="The length of the lists."),
    click.option("--seed", default=0, show_default=True, help="For the random split."),
)
user = partial(click.option, "--user", metavar="ID", help="A user's id.")
item = together(click.argument("title", required=False), click.option("--item", metavar="ID", help="An item's id."))
rate = click.option(
    "--rate",
    multiple=True,
    metavar="TITLE=RATING",
    callback=entries,
    help="A rating; id:ID may stand for the title.",
)
method = click.option("--method", help="The method; by default the file's own.")
count = click.option("-n", default=10, show_default=True, help="Rows to show.")
shaping = together(method, *map(_flag, OPTIONS.values()))


def is_a_table() -> bool:
    asked = click.get_current_context().params
    return asked["form"] in (None, "table") and not asked["output"]


def is_for_a_terminal() -> bool:
    return is_a_table() and sys.stdout.isatty()


@dataclass(frozen=True)
class Subject:
    """What a command asks: a built file or, after `from`, data files."""

    paths: Sequence[Path]
    open: Callable[[Callable[[Relation], Relation], Limits], Any]


def opened(command: Command, *, built: bool = True, lazy: bool = False) -> Command:
    """Open the subject, and pass it as the first argument."""

    @database
    @wraps(command)
    def run(db: Path, memory_limit: str | None, threads: int | None, **arguments: Any) -> None:
        context = click.get_current_context()
        subject = context.obj or Subject([db], partial(Recommender, db, built=built, lazy=lazy))
        if "form" in arguments:
            check_output(arguments["output"], [*subject.paths, *context.meta.get(_ID_FILES, [])])
        with subject.open(lambda result: result, Limits(memory_limit, threads)) as file:
            command(file, **arguments)

    return run


def printed(command: Callable[..., Relation], *, built: bool = True) -> Command:
    """As `opened`, and show what the command returns."""

    @formats
    @wraps(command)
    def run(file: File, form: str | None, output: Path | None, **arguments: Any) -> None:
        result = command(file, **arguments)
        use_threads(file.con, threads(file.con), for_grouping=False)
        show(result, form, output)

    return opened(run, built=built)
