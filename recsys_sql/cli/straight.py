"""The command that puts data files in the place of a built one."""

from functools import partial
from pathlib import Path
from typing import Any

import click

from recsys_sql.cli import options

_JOBS = ("recommend", "similar", "rules", "evaluate", "tune")


@click.command("from", context_settings={"ignore_unknown_options": True}, add_help_option=False)
@click.argument("words", metavar="SOURCE COMMAND [ITS OPTIONS]", nargs=-1, type=click.UNPROCESSED)
@options.catalogue
@options.reading
@options.planning
def from_(
    words: tuple[str, ...],
    preset: str | None,
    settings: dict[str, str],
    models: Path | None,
    **reading: Any,
) -> None:
    """Run recommend, similar, rules, evaluate or tune straight from SOURCE, and make no database.

    SOURCE is a folder, a .zip or a file of ratings. Only what the command needs is built, in memory. The command takes
    its own options too: see `recsys-sql COMMAND --help`.

    \b
    Example:
      recsys-sql from ml-latest-small/ recommend --all --output lists.parquet
      recsys-sql from baskets.csv --baskets rules --min-support 0.01
    """
    from recsys_sql.building import Plan
    from recsys_sql.inputs import Sources, located
    from recsys_sql.unsaved import Unsaved

    context = click.get_current_context()
    source, *rest = words or [""]
    command = next((word for word in rest if word in _JOBS), None)
    if command is None and set(context.help_option_names) & set(words):
        click.echo(context.get_help())
        return
    if command is None or source.startswith("-"):
        raise click.UsageError(f"Name the data first, and then one of {', '.join(_JOBS)}.")
    rest.remove(command)
    root: Any = context.find_root()
    _, job, rest = root.command.resolve_command(root, [command, *rest])
    with job.make_context(command, rest, parent=root) as asked:
        if asked.get_parameter_source("db") != click.core.ParameterSource.DEFAULT:
            raise click.UsageError("from makes no database, so --db does not apply. To keep one, use build.")
        sources, plan = Sources(source, **reading), Plan.configured((), preset, settings, models)
        paths = [file for file in located(sources).values() if isinstance(file, Path)]
        asked.obj = options.Subject(paths, partial(Unsaved, sources, plan))
        job.invoke(asked)
