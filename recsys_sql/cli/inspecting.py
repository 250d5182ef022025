"""Commands that show how the recommender works, and how well."""

import json
import logging
import shutil
import tempfile
from pathlib import Path
from typing import Any

import click

from recsys_sql import api
from recsys_sql.cli import options
from recsys_sql.cli.options import File
from recsys_sql.cli.output import check_output, harmless, show
from recsys_sql.engine import Limits, Relation, start
from recsys_sql.project import Project
from recsys_sql.quoting import literal
from recsys_sql.settings import CONFIG_FILE, SAMPLE

log = logging.getLogger(__name__)


@click.command()
@click.option("--method", "methods", multiple=True, help="Judge only these methods.")
@options.splitting
@click.option("--folds", default=1, help="With --split random: hold out each of this many parts in turn.")
@click.option("--diversity", type=float, multiple=True, help="Judge the lists at each of these diversities.")
@options.overrides
@options.printed
def evaluate(file: File, **arguments: Any) -> Relation:
    """Compare the methods on ratings held out of training.

    The results are also kept in the view evaluation, unless --set departs from the file's settings.

    \b
    Example:
      recsys-sql evaluate
      recsys-sql evaluate --method hybrid --diversity 0 --diversity 0.5
      recsys-sql evaluate --method predict --split random --folds 5
    """
    results = file.evaluate(**arguments)
    for rmse, mae in results.filter("rmse is not null").project("rmse, mae").fetchall():
        click.echo(f"predict: RMSE {rmse:.4f}, MAE {mae:.4f}", err=True)
    lists = results.filter("rmse is null")
    return lists if options.is_for_a_terminal() and len(lists) else results


@click.command()
@options.method
@options.splitting
@click.option("--config", type=options.FILE, default=CONFIG_FILE, show_default=True, help="Where to write.")
@options.printed
def tune(file: File, **arguments: Any) -> Relation:
    """Search settings and hybrid weights on a validation split, and write recsys.toml.

    \b
    Example:
      recsys-sql tune --method covisit
    """
    return file.tune(**arguments)


@click.command()
@click.option("--output", type=options.FILE, default="report.html", show_default=True, help="The HTML file to write.")
@click.option("--user", "users", multiple=True, metavar="ID", help="Show this user; by default three typical ones.")
@options.opened
def report(file: File, **arguments: Any) -> None:
    """Write one HTML page that works offline: the data's health, the methods compared, and explained lists.

    \b
    Example:
      recsys-sql report --user 42 --output report.html
    """
    click.echo(f"Wrote {file.report(**arguments)}", err=True)


@click.command()
@options.printed
def models(file: File) -> Relation:
    """List the models, what each holds and what feeds it.

    \b
    Example:
      recsys-sql models --format csv
    """
    return file.models()


@click.command()
@options.database
@options.formats
def settings(db: Path, form: str | None, output: Path | None, **limits: Any) -> None:
    """List every setting with its default and meaning, and its value in the file if there is one.

    \b
    Example:
      recsys-sql settings
    """
    check_output(output, [db])
    if db.exists():
        with api.Recommender(db, lambda result: result, Limits(**limits)) as file:
            show(file.settings(), form, output)
    else:
        declared = Project().settings.values()
        rows = [{"name": s.name, "default_value": json.dumps(s.default), "meaning": s.meaning} for s in declared]
        show(start(Limits()).sql(f"select unnest({literal(rows)}, max_depth := 2)"), form, output)


@click.command()
@click.argument("model", required=False)
@click.option("--dialect", type=click.Choice(["duckdb", "spark"]), default="duckdb", help="Whose SQL.")
@options.planning
@options.database
def compile(
    model: str | None, dialect: str, db: Path, memory_limit: str | None, threads: int | None, **plan: Any
) -> None:
    """Print a model's SQL as it was rendered for the file.

    With other settings it first builds a scratch copy of the file, and with no file yet the sample data. For Spark,
    it prints every statement up to MODEL, or without one the whole batch job.

    \b
    Example:
      recsys-sql compile content.profiles
      recsys-sql compile --dialect spark
    """
    if model is None and dialect == "duckdb":
        raise click.UsageError("Name a model. `recsys-sql models` lists them.")
    if dialect == "spark":
        from recsys_sql.spark.session import require

        require("sqlglot")
    with tempfile.TemporaryDirectory() as folder:
        logging.getLogger("recsys_sql").setLevel(logging.WARNING)  # a scratch build's report would mislead
        scratch = Path(folder, db.name)
        if not db.exists() and db == Path(api.DEFAULT_FILE):
            log.warning("There is no %s, so this is the SQL for the sample data.", db)
            api.build(SAMPLE, db=(db := scratch), **plan)
        elif db.is_file() and any(plan.values()):
            log.warning("Building a scratch copy of %s with these settings.", db)
            api.build(db=(db := shutil.copyfile(db, scratch)), memory_limit=memory_limit, threads=threads, **plan)
        with api.connect(db, memory_limit=memory_limit, threads=threads) as file:
            sql = file.compile(model) if model and dialect == "duckdb" else file.compile_for_spark(model)
            click.echo(harmless(sql, keep="\n\t"))


COMMANDS = [evaluate, tune, report, models, settings, compile]
