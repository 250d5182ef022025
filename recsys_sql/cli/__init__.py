"""The recsys-sql command. Each subcommand parses, calls the library and prints."""

import logging
import sys
from typing import Any

import click

from recsys_sql.cli import asking, inspecting, straight, writing
from recsys_sql.cli.output import harmless
from recsys_sql.engine import plain_errors
from recsys_sql.errors import RecsysError


class _Messages(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        click.echo(harmless(record.getMessage(), keep="\n"), err=True)


class _Commands(click.Group):
    def resolve_command(self, context: click.Context, words: list[str]) -> Any:
        """Click would keep the last of a repeated option, and drop the others without a word."""
        name, command, rest = super().resolve_command(context, words)
        flags = [word.partition("=")[0] for word in rest]
        for option in command.params if command else []:
            if isinstance(option, click.Option) and not option.multiple and sum(map(flags.count, option.opts)) > 1:
                raise click.UsageError(f"{option.opts[0]} can be given only once.")
        return name, command, rest

    def invoke(self, context: click.Context) -> Any:
        try:
            with plain_errors():
                try:
                    return super().invoke(context)
                except BrokenPipeError:  # as under `| head`, which is no error
                    sys.stdout = None
                    return None
        except RecsysError as error:
            raise click.ClickException(harmless(str(error), keep="\n")) from None


@click.group(
    cls=_Commands,
    commands=[*writing.COMMANDS, *asking.COMMANDS, *inspecting.COMMANDS, straight.from_],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="recsys-sql")
def main() -> None:
    """From CSVs to recommendations, in SQL, in a DuckDB file.

    \b
    Example:
      recsys-sql build ml-latest-small/
      recsys-sql recommend --user 42
    """
    log = logging.getLogger("recsys_sql")
    log.handlers = [_Messages()]
    log.setLevel(logging.INFO)
