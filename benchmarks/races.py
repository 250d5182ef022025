"""The sections of speed.py that time us beside a peer."""

import json
import os
import shutil
import sys
from functools import partial
from math import nan
from pathlib import Path

import duckdb
import latency
import pandas as pd
import sources
from peers.tuned import ndcg
from tables import FAILED, duration, figure, show, verdict
from timing import COMPARISON, Run, compared, in_turns, ours, peer, process
from workloads import (
    WAYS,
    Made,
    fresh_build,
    large,
    mapped,
    peer_lists,
    plain_build,
    straight_lists,
    textbook,
)

PEERS = {
    "implicit_knn": "implicit cosine kNN",
    "similaripy_knn": "similaripy",
    "implicit_als": "implicit ALS",
}
LISTS_IN_PYTHON = "import recsys_sql, sys; recsys_sql.from_source(sys.argv[1]).recommend(all=True, method=sys.argv[2])"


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


def shapes(ratings: int) -> None:
    """Everyone's top 10 from other data: smaller sets, short histories, and a log in order of time with text ids."""
    rows = []
    slow = {f"{name} by basket": sources.as_ratings(data, "basket") for name, data in sources.real("retail").items()}
    slow["visits"] = sources.as_visits(large(ratings // 10))
    slow["a log"] = sources.as_log(large(ratings))
    slow["a log with UUIDs"] = sources.with_uuids(large(ratings))
    middling = {name: sources.as_ratings(folder) for name, folder in sources.real("retail").items()}
    middling[f"{ratings // 10:,} synthetic"] = large(ratings // 10)
    for method, script in {"covisit": "implicit_knn", "hybrid": "implicit_als"}.items():
        against = f"{method}, against {PEERS[script]}"
        everyone = ["recommend", "--all", "--method", method, "--output=small.parquet"]
        for name, small in sources.real("ml-latest-small").items():
            command, python, theirs = in_turns(
                partial(ours, "from", small, *everyone),
                partial(process, sys.executable, "-c", LISTS_IN_PYTHON, small, method),
                partial(peer, script, small, "small.parquet"),
            )
            rows += [
                compared(f"{name}: {against}", command, theirs),
                compared(f"{name}, in Python: {against}", python, theirs),
            ]
        for name, folder in middling.items():
            mine, theirs = in_turns(
                partial(ours, "from", folder, *everyone),
                partial(peer, script, folder, "small.parquet"),
            )
            rows.append(compared(f"{name}: {against}", mine, theirs))
        for name, folder in slow.items():
            mine, theirs = straight_lists(folder, method).run, peer_lists(folder, script).run
            rows.append(compared(f"{name}: {against}", mine, theirs))
    show("Everyone's top 10 from other data, straight", COMPARISON, rows)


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

    def add() -> Run:
        copy = shutil.copy(plain.path, "added.duckdb")
        os.sync()  # or add would wait for the disk to take this copy
        return ours("add", "new.csv", "--db", copy)

    [added] = in_turns(add) if plain.run.ok else [Run()]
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
