"""The sections of speed.py for untidy files and large requests, which no peer takes."""

from pathlib import Path

import duckdb
import latency
from tables import show
from timing import COMPARISON, compared, ours, typical
from workloads import large, plain_build

from recsys_sql import inputs


def saved(ratings: int) -> None:
    """Loading a tenth of the ratings, as people save them."""
    source = large(ratings // 10) / "ratings.csv"
    clean = source.read_text()

    def dated(spelling: str) -> str:
        times = f"* replace (strftime(make_timestamp(timestamp * 1000000), '{spelling}') as timestamp)"
        duckdb.read_csv(source).select(times).write_csv("dated.csv")
        return Path("dated.csv").read_text()

    def seconds(text: str, encoding: str = "utf-8") -> float:
        Path("saved.csv").write_text(text, encoding)
        return typical(lambda: inputs.load(duckdb.connect(), inputs.Sources("saved.csv", skip_bad_rows=True)))

    ways = {
        "UTF-16": seconds(clean, "utf-16"),
        "a title line": seconds("Ratings\n" + clean),
        "empty rows at the end": seconds(clean + ",,,\n"),
        "times as 2015-03-14T21:26:00Z": seconds(dated("%Y-%m-%dT%H:%M:%SZ")),
        "times as 3/14/2015 9:26 PM": seconds(dated("%-m/%-d/%Y %-I:%M %p")),
        "an unreadable value": seconds(clean + "1,2,good,0\n"),
        "a row cut short": seconds(clean + "1,2"),
    }
    plain = seconds(clean)
    show("Loading, against a tidy file", COMPARISON, [compared(way, each, plain) for way, each in ways.items()])


def bulk(ratings: int) -> None:
    """Requests that concern many users."""
    db = plain_build(large(ratings)).path
    Path("users.txt").write_text("\n".join(map(str, latency.column(db, "select user_id from user_stats")[::3])))
    item = latency.subjects(db).items[0]
    commands = [
        "recommend --users users.txt --output lists.parquet",
        "recommend --all --output lists.parquet",
        "recommend --all",
        "recommend --all --diversity 0.5 --output lists.parquet",
        "recommend --all -n 100 --output lists.parquet",
        *(f"audience --item {item} --method {method}" for method in ("hybrid", "user_based")),
        "evaluate",
    ]
    rows = [[f"`{command}`", ours(*command.split(), "--db", db)] for command in commands]
    show("Large requests; users.txt names a third of the users", ["Command", "Ours"], rows)
