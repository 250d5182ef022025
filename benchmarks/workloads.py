"""The runs that several sections share. Each happens at most once, and writes to the current folder."""

import json
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from math import nan
from pathlib import Path

import sources
from timing import Run, ours, peer

import recsys_sql
from recsys_sql.errors import RecsysError

FULL_SIZE = 20_000_000
TEXTBOOK_METHODS = ["user_based", "item_based"]


@dataclass(frozen=True)
class Made:
    """A run, and the file that it wrote."""

    run: Run
    path: Path


@dataclass(frozen=True)
class Textbook:
    """One user's two textbook lists, by us and by pandas."""

    user: int
    ours: Made
    pandas: Run

    def reported(self, name: str) -> float:
        return json.loads(self.pandas.output)[name] if self.pandas.ok else nan


def large(ratings: int) -> Path:
    return sources.synthetic(ratings, hold_out=True)


def mapped(columns: dict[str, str]) -> list[str]:
    return [f"--map={role}={column}" for role, column in columns.items()]


@cache
def plain_build(folder: Path) -> Made:
    db, source = Path(f"plain-{folder.name}.duckdb"), [folder]
    if folder.name == "retail":
        source = [
            f"--ratings={folder}/transactions.parquet",
            f"--items={folder}/products.parquet",
            *mapped(sources.RETAIL_COLUMNS),
        ]
    return Made(ours("build", *source, "--db", db), db)


def fresh_build(folder: Path) -> Run:
    (db := Path("fresh.duckdb")).unlink(missing_ok=True)
    return ours("build", folder, "--db", db)


@cache
def our_lists(folder: Path, method: str, *limits: str) -> Made:
    """From CSV to everyone's top 10, by way of a database file."""
    db, lists = Path("selected.duckdb"), Path(f"{method}-{folder.name}{''.join(limits)}.parquet")
    run = ours("build", folder, "--select", method, "--db", db, *limits)
    run += ours("recommend", "--all", "--method", method, "--output", lists, "--db", db, *limits)
    db.unlink(missing_ok=True)
    return Made(run, lists)


@cache
def straight_lists(folder: Path, method: str, *limits: str) -> Made:
    """The same with no file between, as the peers go."""
    lists = Path(f"straight-{method}-{folder.name}{''.join(limits)}.parquet")
    return Made(ours("from", folder, "recommend", "--all", "--method", method, "--output", lists, *limits), lists)


WAYS = {"straight": straight_lists, "through a file": our_lists}


@cache
def peer_lists(folder: Path, script: str) -> Made:
    lists = Path(f"{script}-{folder.name}.parquet")
    return Made(peer(script, folder, lists), lists)


@cache
def textbook(ratings: int) -> Textbook:
    folder, db = large(ratings), Path("textbook.duckdb")
    common = max(1, 1000 * ratings // FULL_SIZE)  # the textbook's threshold, in step with the data
    selected = [f"--select={method}" for method in TEXTBOOK_METHODS]
    run = ours("build", folder, "--preset=textbook", f"--set=common_item_ratings={common}", *selected, "--db", db)
    user = _user_with_neighbours(db)
    for method in TEXTBOOK_METHODS:
        run += ours("recommend", "--user", user, "--method", method, "--db", db)
    return Textbook(user, Made(run, db), peer("pandas_pivot", folder, "--user", user, "--common-item-ratings", common))


def _user_with_neighbours(db: Path) -> int:
    """Most users have none in the textbook, which would leave user_based no work to do."""
    with suppress(RecsysError), recsys_sql.connect(db) as recommender:
        return next((user for user in range(1, 100) if len(recommender.similar_users(user))), 1)
    return 1
