"""Where the benchmarks' data is: real sets in $RECSYS_SQL_DATA, synthetic ones cached in benchmarks/data/."""

import os
from functools import cache
from pathlib import Path

import duckdb
from generate import generate

CACHE = Path(__file__).resolve().parent / "data"
JUDGED_USERS = 5_000
RETAIL_PURCHASES = {
    "user": "household_id",
    "item": "product_id",
    "time": "transaction_timestamp",
    "basket": "basket_id",
}
RETAIL_COLUMNS = RETAIL_PURCHASES | {"title": "product_type", "genres": "product_category"}


@cache
def real(*names: str) -> dict[str, Path]:
    """The folders of those data sets that are there, with a note for each that is not."""
    root = os.environ.get("RECSYS_SQL_DATA")
    found = {name: Path(root, name).resolve() for name in names if root and Path(root, name).is_dir()}
    for name in sorted(set(names) - set(found)):
        print(f"\nSkipped {name}: it is not in $RECSYS_SQL_DATA. See benchmarks/README.md.")
    return found


def synthetic(ratings: int, skew: str | None = None, *, hold_out: bool = False) -> Path:
    """The folder of a synthetic data set, generated on first use."""
    folder = CACHE / f"{ratings}-{skew or 'plain'}{'-training' if hold_out else ''}"
    if not folder.exists():
        draft = folder.with_suffix(".draft")
        generate(draft, ratings, skew=skew)
        if hold_out:
            _hold_out(draft)
        draft.rename(folder)
    return folder


def held_out(folder: Path) -> Path:
    return folder.with_suffix(".held_out.parquet")


def as_log(folder: Path) -> Path:
    """The same ratings as a site would log them: in order of time, with text ids, and no catalogue."""
    texts = "* replace ('u' || md5(userId::varchar)[:10] as userId, 'i' || movieId as movieId)"
    log = duckdb.read_csv(folder / "ratings.csv").select(texts).order("timestamp")
    return _cached(f"{folder.name}-log", log)


def with_uuids(folder: Path) -> Path:
    """Likewise, with ids as long as a shop's: a UUID for each user, and 18 characters for each item."""
    texts = "* replace (md5(userId::varchar)::uuid as userId, 'SKU-' || md5(movieId::varchar)[:14] as movieId)"
    log = duckdb.read_csv(folder / "ratings.csv").select(texts).order("timestamp")
    return _cached(f"{folder.name}-uuids", log)


def as_visits(folder: Path) -> Path:
    """The same ratings as a site without logins would see them: each user is many visitors, most with one rating."""
    is_new = "(md5_number_lower(userId || ' ' || movieId) % 3 > 0)::integer"
    visitor = f"userId * 10000 + sum({is_new}) over (partition by userId order by timestamp, movieId)"
    visits = duckdb.read_csv(folder / "ratings.csv").select(f"* replace ({visitor} as userId)").order("timestamp")
    return _cached(f"{folder.name}-visits", visits)


def as_ratings(retail: Path, by: str = "user") -> Path:
    """The retail purchases as the ratings.csv that the peers read. `by` "basket", each basket is a user."""
    columns = "{} as userId, {item} as movieId, {time} as timestamp".format(RETAIL_PURCHASES[by], **RETAIL_PURCHASES)
    bought = duckdb.read_parquet(str(retail / "transactions.parquet")).filter("quantity > 0")
    return _cached(f"retail-by-{by}", bought.select(columns))


def _cached(name: str, ratings: duckdb.DuckDBPyRelation) -> Path:
    """A folder with these as its ratings.csv, written on first use."""
    if not (folder := CACHE / name).exists():
        (draft := folder.with_suffix(".draft")).mkdir(parents=True, exist_ok=True)
        ratings.write_csv(str(draft / "ratings.csv"))
        draft.rename(folder)
    return folder


def _hold_out(folder: Path) -> None:
    """Move the latest fifth of some users' ratings out of the folder, and drop their tags of those items."""
    with duckdb.connect() as con:
        con.read_csv(folder / "ratings.csv").create("ratings")
        con.read_csv(folder / "tags.csv").create("tags")
        con.execute(f"""
            create table hidden as
            from ratings
            where userId in (
                select distinct userId from ratings order by md5(userId::varchar) limit {JUDGED_USERS}
            )
            qualify cume_dist() over (
                partition by userId order by timestamp desc, md5(movieId::varchar)
            ) <= 0.2
        """)
        hits = con.sql("select userId as user_id, movieId as item_id, rating >= 4 as is_hit from hidden")
        hits.write_parquet(str(held_out(folder)))
        for table in "ratings", "tags":
            kept = con.sql(f"from {table} anti join hidden using (userId, movieId) order by all")
            kept.write_csv(str(folder / f"{table}.csv"))
