"""Time and peak memory, beside the peers in the same run, as Markdown. The commands run go to stderr.

python benchmarks/speed.py
python benchmarks/speed.py lists memory --ratings 2_000_000
"""

import argparse
import compileall
import json
import logging
import os
import platform
import shutil
import sys
import tempfile
import traceback
from collections.abc import Callable
from contextlib import chdir
from functools import partial
from importlib.metadata import version
from math import inf, isnan, nan
from pathlib import Path

import duckdb
import latency
import pandas as pd
import psutil
import sources
from generate import SKEWS
from peers.tuned import ndcg
from tables import FAILED, VERDICT, Row, duration, figure, show, verdict
from timing import CLI, Run, in_turns, ours, peer, typical_process
from workloads import (
    FULL_SIZE,
    Made,
    fresh_build,
    large,
    mapped,
    our_lists,
    peer_lists,
    plain_build,
    straight_lists,
    textbook,
)

PACKAGES = ["duckdb", "numpy", "pandas", "implicit", "similaripy", "mlxtend", "scikit-surprise"]
COMPARISON = ["Work", "Ours", "Against", *VERDICT]
PEERS = {
    "implicit_knn": "implicit cosine kNN",
    "similaripy_knn": "similaripy",
    "implicit_als": "implicit ALS",
}
WAYS = {"straight": straight_lists, "through a file": our_lists}
OPEN_AND_READ = (
    "import duckdb, sys; duckdb.connect(sys.argv[1], read_only=True).execute('from items limit 1').fetchall()"
)


def compared(work: str, mine: Run | float, other: Run | float, target: str = "") -> Row:
    """A target of "≥" or ">" bounds how many times as fast we are; any other, how many times as long."""
    cells = [str(each) if isinstance(each, Run) else duration(each) for each in (mine, other)]
    mine, other = (each.seconds if isinstance(each, Run) else each for each in (mine, other))
    if target.startswith(("≥", ">")):
        return [work, *cells, *verdict(other / mine, target, "{:,.2f}x as fast")]
    return [work, *cells, *verdict(mine / other, target, "{:,.2f}x as long")]


def worst(times: dict[str, float]) -> tuple[str, float]:
    return max(times.items(), key=lambda entry: inf if isnan(entry[1]) else entry[1])


def lists(ratings: int) -> None:
    """From CSV to everyone's top 10: the middle of three rounds, in each of which all take a turn."""
    folder = large(ratings)
    turns = {f"{method}, {way}": (work, method) for method in ("covisit", "hybrid") for way, work in WAYS.items()}
    turns |= {name: (peer_lists, script) for script, name in PEERS.items()}
    rounds = [{name: work.__wrapped__(folder, by) for name, (work, by) in turns.items()} for _ in range(3)]
    runs = {name: sorted((each[name] for each in rounds), key=lambda made: made.run.seconds) for name in turns}
    made = {name: middle for name, (_, middle, _) in runs.items()}
    hidden = pd.read_parquet(sources.held_out(folder))

    def quality(each: Made) -> str:
        return f"{ndcg(pd.read_parquet(each.path), hidden):.4f}" if each.run.ok else FAILED

    rows = [
        [name, middle.run, f"{duration(best.run.seconds)} to {duration(last.run.seconds)}", quality(middle)]
        for name, (best, middle, last) in runs.items()
    ]
    show("From CSV to everyone's top 10", ["By", "Time and peak memory", "Range", "nDCG@10"], rows)
    targets = [
        ("covisit", "implicit cosine kNN", "≥ 2"),
        ("covisit", "similaripy", "> 1"),
        ("hybrid", "implicit ALS", "≥ 2"),
    ]
    rows = [
        compared(f"{we}, {way}, against {they}", made[f"{we}, {way}"].run, made[they].run, target)
        for we, they, target in targets
        for way in WAYS
    ]
    show("Everyone's top 10, against the peers", COMPARISON, rows)


def build(ratings: int) -> None:
    """A plain build, and adding to it."""
    folder = large(ratings)
    plain = plain_build(folder)
    both = peer_lists(folder, "implicit_knn").run + peer_lists(folder, "implicit_als").run
    rows = [compared("build, against implicit's kNN and ALS together", plain.run, both, "≤ 1")]
    for name, small in sources.real("ml-latest-small").items():
        mine, als = in_turns(partial(fresh_build, small), partial(peer, "implicit_als", small, "als.parquet"))
        rows.append(compared(f"build of {name}, against implicit ALS", mine, als, "≤ 3"))

    arrivals = duckdb.read_csv(folder / "ratings.csv").order("hash(userId, movieId)").limit(1000)
    arrivals.select("* replace (5.5 - rating as rating, epoch(now())::bigint as timestamp)").write_csv("new.csv")
    added = ours("add", "new.csv", "--db", shutil.copy(plain.path, "added.duckdb")) if plain.run.ok else Run()
    rows.append(compared("add of 1,000 ratings drawn at random, against a build", added, plain.run, "≥ 20"))
    show("A plain build: every method and mart", COMPARISON, rows)


def pivot(ratings: int) -> None:
    """One user's textbook lists, against a pandas pivot table."""
    book = textbook(ratings)
    mine, pandas, seconds = book.ours.run, book.pandas, nan
    if mine.ok and pandas.ok:
        query = f"from item_based.correlations where item_id = {book.reported('anchor')}"
        [seconds] = latency.in_sql(book.ours.path, {"correlations": query}).values()
    rows = [
        compared(f"from CSV to user {book.user}'s user_based and item_based lists", mine, pandas, "≥ 8"),
        ["its peak memory", "", "", *verdict(mine.gigabytes / pandas.gigabytes, "≤ 0.25")],
        compared("one item's correlations, against corrwith", seconds, book.reported("corrwith_seconds"), "≥ 50"),
    ]
    show("The textbook preset, against a pandas pivot table", COMPARISON, rows)


def rules(_: int) -> None:
    """From baskets to rules, against mlxtend."""
    cases = {
        "groceries": ("baskets.csv", ["--baskets"], 0.006, 0.25),
        "retail": ("transactions.parquet", mapped(sources.RETAIL_PURCHASES), 0.001, 0.1),
    }
    rows = []
    for name, folder in sources.real(*cases).items():
        file, reading, support, confidence = cases[name]
        outputs = [f"{name}-ours.parquet", f"{name}-mlxtend.parquet"]
        thresholds = ["--min-support", support, "--min-confidence", confidence]
        mine, theirs = in_turns(
            partial(ours, "from", folder / file, *reading, "rules", *thresholds, "--output", outputs[0]),
            partial(peer, "mlxtend_rules", folder / file, outputs[1], *thresholds),
        )
        counts = " / ".join(f"{len(pd.read_parquet(path)):,}" if Path(path).exists() else FAILED for path in outputs)
        rows.append([*compared(f"{name}, support {support}, confidence {confidence}", mine, theirs, "≥ 2"), counts])
    show("From baskets to rules, against mlxtend's FP-growth", [*COMPARISON, "Rules found"], rows)


def predict(_: int) -> None:
    """Five folds of rating prediction, against Surprise."""
    for name, folder in sources.real("ml-100k").items():
        folds = ["--method=predict", "--split=random", "--folds=5", "--format=json"]
        mine, theirs = in_turns(
            partial(ours, "from", folder, "evaluate", *folds), partial(peer, "surprise_knn", folder)
        )
        our_error = json.loads(mine.output)[0]["rmse"] if mine.ok else nan
        their_error = json.loads(theirs.output)["rmse"] if theirs.ok else nan
        errors = " / ".join(figure(error, "{:.4f}") for error in (our_error, their_error))
        row = [*compared(f"{name}, from CSV to 5 folds", mine, theirs, "≥ 5"), errors]
        show("predict, against Surprise's item kNN with baselines", [*COMPARISON, "RMSE"], [row])


def memory(ratings: int) -> None:
    """Peak memory, by default and under a limit."""
    folder = large(ratings)
    runs = {"plain build": plain_build(folder).run}
    runs |= {f"everyone's top 10, hybrid, {way}": work(folder, "hybrid").run for way, work in WAYS.items()}
    rows = [[work, duration(run.seconds), *verdict(run.gigabytes, "< 4", "{:.2f} GB")] for work, run in runs.items()]
    for way, work in WAYS.items():
        limited = work(folder, "covisit", "--memory-limit=1GB").run
        cells = [duration(limited.seconds), figure(limited.gigabytes, "{:.2f} GB"), "finishes"]
        rows.append([f"covisit, {way}, with `--memory-limit 1GB`", *cells, "met" if limited.ok else FAILED])
    show("Memory", ["Work", "Time", "Peak", *VERDICT[1:]], rows)


def growth(ratings: int) -> None:
    """A plain build, against one of a tenth of the ratings."""
    full, tenth = plain_build(large(ratings)).run, plain_build(sources.synthetic(ratings // 10)).run
    show("Growth", COMPARISON, [compared(f"build of {ratings:,}, against a tenth", full, tenth, "≤ 12")])


def skew(ratings: int) -> None:
    """Plain builds of skewed data, at a tenth of the ratings."""
    size = ratings // 10
    even = plain_build(sources.synthetic(size)).run
    rows = [compared(kind, plain_build(sources.synthetic(size, kind)).run, even) for kind in SKEWS]
    show(f"Builds of {size:,} skewed ratings, against unskewed", COMPARISON, rows)


def serving(ratings: int) -> None:
    """Lists from the large file, against their targets."""
    db, corrwith = plain_build(large(ratings)).path, textbook(ratings).reported("corrwith_seconds")
    rows = []
    for place, whose in enumerate(["one user", "one newcomer", "one item"]):
        method, seconds = worst({method: times[place] for method, times in latency.by_method(db).items()})
        rows.append(compared(f"{whose} by the slowest method, {method}, against corrwith", seconds, corrwith, "≥ 100"))
    for mart, seconds in latency.from_marts(db).items():
        rows.append(compared(f"one list from {mart}, against corrwith", seconds, corrwith, "≥ 1000"))
    command = typical_process(*CLI, "recommend", "--user", latency.subjects(db).user, "--db", db)
    floor = typical_process(sys.executable, "-c", OPEN_AND_READ, db)
    rows.append(compared("`recommend --user`, against a process that reads one row", command, floor, "≤ 2"))
    name, seconds = worst(latency.previews(db))
    rows.append([f"`select * limit 100` on the slowest in main, {name}", duration(seconds), "", "", "", ""])
    show("Serving", COMPARISON, rows)


def by_file(title: str, ratings: int, measure: Callable[[Path], latency.Timings]) -> None:
    """A column for each built file, with several times in a cell."""

    def cell(times: list[float | None]) -> str:
        return " / ".join("–" if each is None else figure(1000 * each, "{:,.0f}") for each in times)

    folders = sources.real("ml-latest-small", "retail") | {"synthetic": large(ratings)}
    files = {name: plain_build(folder) for name, folder in folders.items()}
    columns = [measure(file.path) if file.run.ok else {} for file in files.values()]
    names = dict.fromkeys(name for column in columns for name in column)
    rows = [[name, *(cell(column.get(name, [None])) for column in columns)] for name in names]
    show(title, ["", *files], [["(its plain build)", *(file.run for file in files.values())], *rows])


def questions(ratings: int) -> None:
    """Every method, macro and command that only reads."""
    by_file("Milliseconds in SQL: one user / one newcomer / one item", ratings, latency.by_method)
    by_file("Milliseconds: SQL / Python / command", ratings, lambda db: latency.three_ways(db, latency.quick))


def fitting(ratings: int) -> None:
    """The commands that fit models or write: add, evaluate, report, tune."""
    by_file("Milliseconds: SQL / Python / command", ratings, lambda db: latency.three_ways(db, latency.slow))
    show("The sample", ["Work", "Ours"], [["demo", ours("demo", "--db=demo.duckdb")]])


def everyone(ratings: int) -> None:
    """recommend --all by each method."""
    db = plain_build(large(ratings)).path
    runs = {
        method: ours("recommend", "--all", "--method", method, "--output=all.parquet", "--db", db)
        for method in latency.subjects(db).methods
    }
    default = runs.pop("hybrid")
    rows = [compared(method, run, default, "≤ 5") for method, run in runs.items()]
    show("`recommend --all`, against hybrid", COMPARISON, rows)


def tenfold(ratings: int) -> None:
    """covisit on ten times the ratings."""
    huge, full = (our_lists(folder, "covisit").run for folder in (sources.synthetic(10 * ratings), large(ratings)))
    row = compared(f"everyone's top 10 from {10 * ratings:,}, against a tenth", huge, full, "≤ 12")
    show("Growth of covisit", COMPARISON, [row])


DEFAULT = [lists, build, pivot, rules, predict, memory, growth, skew, serving, questions]
SECTIONS = {section.__name__: section for section in [*DEFAULT, fitting, everyone, tenfold]}


def main(names: list[str], ratings: int) -> None:
    logging.disable(logging.WARNING)
    hardware = f"{os.cpu_count()} cores, {psutil.virtual_memory().total / 1e9:.0f} GB, {platform.platform()}"
    versions = ", ".join(f"{package} {version(package)}" for package in PACKAGES)
    print(f"About {ratings:,} synthetic ratings. {hardware}. Python {platform.python_version()}, {versions}.")
    compileall.compile_dir(sources.CACHE.parents[1] / "recsys_sql", quiet=1)  # as pip does for the peers
    sources.CACHE.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=sources.CACHE) as folder, chdir(folder):
        for section in [SECTIONS[name] for name in names] or DEFAULT:
            try:
                section(ratings)
            except Exception:
                traceback.print_exc()
                print(f"\nThe section {section.__name__} {FAILED}.", flush=True)


if __name__ == "__main__":
    menu = [
        f"  {name:10} {section.__doc__}{'' if section in DEFAULT else ' Only when named.'}"
        for name, section in SECTIONS.items()
    ]
    parser = argparse.ArgumentParser(
        description=__doc__,
        epilog="\n".join(["sections:", *menu]),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("sections", nargs="*", metavar="SECTION")
    parser.add_argument("--ratings", type=int, default=FULL_SIZE, help="the size of the synthetic data")
    arguments = parser.parse_args()
    if unknown := set(arguments.sections) - set(SECTIONS):
        parser.error(f"there is no section {min(unknown)}; choose from {', '.join(SECTIONS)}")
    main(arguments.sections, arguments.ratings)
