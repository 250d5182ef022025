"""Commands that make or change the file."""

from functools import partial
from pathlib import Path
from typing import Any

import click

from recsys_sql import api
from recsys_sql.cli import options
from recsys_sql.cli.options import File
from recsys_sql.cli.output import harmless, show
from recsys_sql.engine import Limits
from recsys_sql.errors import RecsysError
from recsys_sql.settings import SAMPLE


@click.command()
@click.argument("source", required=False)
@click.option("--ratings", metavar="FILE", help="Ratings, purchases or clicks: a file, or a table or query in --db.")
@options.catalogue
@options.reading
@click.option("--select", multiple=True, metavar="METHOD", help="Build only these methods; marts adds the marts.")
@options.planning
@options.database
@click.option("--engine", type=click.Choice(["duckdb", "spark"]), default="duckdb", help="What runs the models.")
@click.option("--output", metavar="FOLDER", help="With Spark: where results go; recsys-results by default.")
@click.option("--master", metavar="URL", help="With Spark: the cluster; this machine by default.")
@click.option("--conf", multiple=True, metavar="NAME=VALUE", callback=options.pairs, help="With Spark: a property.")
def build(engine: str, **arguments: Any) -> None:
    """Load SOURCE, a folder or .zip, and run the models.

    Without data, rebuild the models from what the file holds. Your own tables, views and macros stay.

    \b
    Example:
      recsys-sql build ml-latest-small/
      recsys-sql build --ratings orders.csv --map user=buyer --select covisit
      recsys-sql build --engine spark --ratings hdfs:///ratings/ --output hdfs:///lists/
    """
    source_of = click.get_current_context().get_parameter_source
    foreign = ("db", "memory_limit", "threads") if engine == "spark" else ("output", "master", "conf")
    for name in foreign:
        if source_of(name) != click.core.ParameterSource.DEFAULT:
            raise RecsysError(f"--{name.replace('_', '-')} does not apply with --engine {engine}. See docs/spark.md.")
    given = {name: value for name, value in arguments.items() if name not in foreign and value is not None}
    if engine == "spark":
        from recsys_sql import spark

        click.echo(spark.build(**given))
    else:
        api.build(**given)


@click.command()
@click.argument("results", type=options.FILE)
@click.option("--db", type=options.FILE, default="marts.duckdb", show_default=True, help="The DuckDB file.")
def load(results: Path, db: Path) -> None:
    """Load the latest results of a Spark build as the tables of a small DuckDB file.

    \b
    Example:
      recsys-sql load recsys-results --db marts.duckdb
    """
    from recsys_sql.spark import marts

    marts.load(results, db)


@click.command()
@options.database
def demo(db: Path, **limits: Any) -> None:
    """Build the sample, real films with synthetic ratings, and show some lists.

    \b
    Example:
      recsys-sql demo --db demo.duckdb
    """
    if db.exists() and not api.holds_sample(db):
        raise RecsysError(f"{db} holds other data, which the demo would replace. Choose another file with --db.")
    api.build(SAMPLE, db=db, **limits)
    with api.Recommender(db, lambda result: result, Limits(**limits)) as file:
        click.echo("\nThe sample's films are real. Its ratings and tags are synthetic.")
        click.echo("\n$ recsys-sql recommend --user 42")
        show(file.recommend(42))
        click.echo('\n$ recsys-sql recommend --rate "The Matrix=5" --rate "Alien=4.5" -n 5')
        show(file.recommend(rate={"The Matrix": 5, "Alien": 4.5}, n=5))
        click.echo('\n$ recsys-sql similar "Toy Story" -n 5')
        show(file.similar("Toy Story", n=5))


@click.command()
@click.argument("ratings", metavar="[FILE]", required=False)
@options.user()
@options.rate
@click.option("--item", metavar="ID", help="An item's id, with --user.")
@click.option("--rating", type=float, help="The rating of --item.")
@options.reading
@partial(options.opened, lazy=True)
def add(file: File, item: str | None, rating: float | None, rate: list[Any] | None, **arguments: Any) -> None:
    """Take new or changed ratings. Those users' lists follow at once, with no refit.

    \b
    Example:
      recsys-sql add --user 42 --rate "The Matrix=5"
      recsys-sql add today.csv
    """
    if item is not None or rating is not None:
        rate = [*(rate or []), {"item_id": item, "rating": rating}]
    file.add(rate=rate, **arguments)


@click.command()
@click.argument("name")
@click.option("--folder", type=options.FILE, help="Where to keep it; by default your cache folder.")
def fetch(name: str, folder: Path | None) -> None:
    """Download a MovieLens data set from GroupLens, and print where it is.

    NAME is ml-latest-small, 100k, 1m, 10m, 20m, 25m or 32m.

    \b
    Example:
      recsys-sql build "$(recsys-sql fetch ml-latest-small)"
    """
    from recsys_sql import fetch as downloads

    path = downloads.fetch(name, folder)
    click.echo(harmless(downloads.licence(path), keep="\n\t"), err=True)
    click.echo(path)


COMMANDS = [demo, build, load, add, fetch]
