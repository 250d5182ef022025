"""Time and peak memory, beside the peers in the same run, as Markdown. The commands run go to stderr.

python benchmarks/speed.py
python benchmarks/speed.py lists memory --ratings 2_000_000
"""

import argparse
import compileall
import logging
import os
import platform
import sys
import tempfile
import traceback
from collections.abc import Callable
from contextlib import chdir
from importlib.metadata import version
from math import inf, isnan
from pathlib import Path

import latency
import psutil
import sources
from chores import bulk, saved
from generate import SKEWS
from races import build, lists, pivot, predict, rules, shapes
from tables import FAILED, VERDICT, duration, figure, show, verdict
from timing import CLI, COMPARISON, compared, ours, typical_process
from workloads import (
    FULL_SIZE,
    WAYS,
    large,
    our_lists,
    plain_build,
    textbook,
)

PACKAGES = ["duckdb", "numpy", "pandas", "implicit", "similaripy", "mlxtend", "scikit-surprise"]
OPEN_AND_READ = (
    "import duckdb, sys; duckdb.connect(sys.argv[1], read_only=True).execute('from items limit 1').fetchall()"
)


def worst(times: dict[str, float]) -> tuple[str, float]:
    return max(times.items(), key=lambda entry: inf if isnan(entry[1]) else entry[1])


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
    """recommend --all by each method. Naming hybrid has its lists computed too, and not read from the mart."""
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


DEFAULT = [lists, shapes, build, pivot, rules, predict, memory, growth, skew, serving, questions]
SECTIONS = {section.__name__: section for section in [*DEFAULT, fitting, everyone, saved, bulk, tenfold]}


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
