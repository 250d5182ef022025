"""Commands that ask the recommender."""

from functools import partial
from typing import Any

import click

from recsys_sql.cli import options
from recsys_sql.cli.options import File
from recsys_sql.engine import Relation


@click.command()
@options.user()
@click.option("--users", metavar="FILE", callback=options.ids_in, help="A file of user ids, one a line.")
@options.rate
@click.option("--all", is_flag=True, help="Everyone.")
@options.shaping
@options.printed
def recommend(file: File, **arguments: Any) -> Relation:
    """Recommend for a user, a cohort, a newcomer or everyone.

    \b
    Example:
      recsys-sql recommend --user 42 --genre Comedy --min-year 1990
      recsys-sql recommend --rate "The Matrix=5" --rate "Alien=4"
      recsys-sql recommend --all --method covisit --output lists.parquet
    """
    return file.recommend(**arguments)


@click.command()
@options.item
@options.shaping
@options.printed
def similar(file: File, **arguments: Any) -> Relation:
    """Items like one.

    \b
    Example:
      recsys-sql similar "Toy Story"
      recsys-sql similar --item 1 --method item_based -n 5
    """
    return file.similar(**arguments)


@click.command()
@click.argument("words", metavar="TEXT")
@options.count
@options.printed
def search(file: File, **arguments: Any) -> Relation:
    """Find items by title.

    \b
    Example:
      recsys-sql search matrix
    """
    return file.search(**arguments)


@click.command()
@options.user(required=True)
@options.printed
def profile(file: File, user: str) -> Relation:
    """A user's taste by genre.

    \b
    Example:
      recsys-sql profile --user 42
    """
    taste = file.profile(user)
    if options.is_for_a_terminal():
        return taste.project("genre, bar(share, 0, max(share) over (), 16) as share, * exclude (genre, share)")
    return taste


@click.command()
@options.user(required=True)
@options.item
@options.shaping
@options.printed
def explain(file: File, **arguments: Any) -> Relation:
    """Break a user's score for an item into the terms that add up to it.

    A hybrid score is relative to the best item allowed, so give the filters that the list had, and a long list's -n.

    \b
    Example:
      recsys-sql explain --user 42 --item 1 --method content
    """
    return file.explain(**arguments)


@click.command()
@options.item
@click.option("--method", help="The method; by default covisit, if the file has it.")
@options.count
@options.printed
def audience(file: File, **arguments: Any) -> Relation:
    """The users to tell about an item, even one that nobody has rated.

    \b
    Example:
      recsys-sql audience "Toy Story" -n 100 --output invite.csv
    """
    return file.audience(**arguments)


@click.command()
@options.user(required=True)
@options.count
@options.printed
def similar_users(file: File, **arguments: Any) -> Relation:
    """The users most like one.

    \b
    Example:
      recsys-sql similar-users --user 42
    """
    return file.similar_users(**arguments)


@click.command()
@options.user()
@options.rate
@options.item
@options.printed
def predict(file: File, **arguments: Any) -> Relation:
    """The rating a user or a newcomer would give an item.

    \b
    Example:
      recsys-sql predict --user 42 "Toy Story"
    """
    return file.predict(**arguments)


@click.command()
@options.item
@click.option("--min-support", type=float, help="Mine afresh: the least share of baskets that hold a rule's items.")
@click.option("--min-confidence", type=float, help="Mine afresh: the least share of its antecedent's baskets.")
@click.option("-n", type=int, help="Rows to show; by default 20 in a table, and all otherwise.")
@options.printed
def rules(file: File, n: int | None, **arguments: Any) -> Relation:
    """Association rules, highest lift first; with an item, the rules that start from it.

    \b
    Example:
      recsys-sql rules --min-support 0.01 --min-confidence 0.5 --format csv
      recsys-sql rules "Toy Story"
    """
    found = file.rules(n=n, **arguments)
    if n is None and options.is_a_table() and len(found) > 20:
        click.echo(f"The first 20 of {len(found):,} rules. For more, use -n or --format csv.", err=True)
        return found.limit(20)
    return found


@click.command()
@click.argument("sql")
@partial(options.printed, built=False)
def query(file: File, sql: str) -> Relation:
    """Run SQL on the file, read-only.

    \b
    Example:
      recsys-sql query "from content.profiles where user_id = 42"
    """
    return file.query(sql)


COMMANDS = [recommend, similar, search, profile, explain, audience, similar_users, predict, rules, query]
