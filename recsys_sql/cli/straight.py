"""The command that puts data files in the place of a built one."""

from functools import partial
from pathlib import Path
from typing import Any

import click

from recsys_sql.cli import options

_JOBS = ("recommend", "similar", "rules", "evaluate", "tune")


@click.command("from", context_settings={"ignore_unknown_options": True})
@click.argument("source")
@click.argument("command", metavar="COMMAND", type=click.Choice(_JOBS))
@click.argument("words", metavar="[ITS OPTIONS]", nargs=-1, type=click.UNPROCESSED)
@options.catalogue
@options.reading
@options.planning
def from_(
    command: str,
    words: tuple[str, ...],
    preset: str | None,
    settings: dict[str, str],
    models: Path | None,
    **reading: Any,
) -> None:
    """Run recommend, similar, rules, evaluate or tune straight from SOURCE, and make no database.

    SOURCE is a folder, a .zip or a file of ratings. Only what the command needs is built, in memory.

    \b
    Example:
      recsys-sql from ml-latest-small/ recommend --all --output lists.parquet
      recsys-sql from baskets.csv --baskets rules --min-support 0.01
    """
    from recsys_sql.building import Plan
    from recsys_sql.inputs import Sources, located
    from recsys_sql.unsaved import Unsaved

    root: Any = click.get_current_context().find_root()
    _, job, rest = root.command.resolve_command(root, [command, *words])
    with job.make_context(command, rest, parent=root) as asked:
        if asked.get_parameter_source("db") != click.core.ParameterSource.DEFAULT:
            raise click.UsageError("from makes no database, so --db does not apply. To keep one, use build.")
        sources, plan = Sources(**reading), Plan.configured((), preset, settings, models)
        paths = [file for file in located(sources).values() if isinstance(file, Path)]
        asked.obj = options.Subject(paths, partial(Unsaved, sources, plan))
        job.invoke(asked)
