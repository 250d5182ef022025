"""Ranking quality on real data: our defaults beside peers tuned on the same split, as Markdown.

python benchmarks/quality.py
"""

import argparse
import hashlib
import tempfile
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from pathlib import Path
from typing import Any

import duckdb
import pandas as pd
import sources
from peers import tuned
from tables import VERDICT, Row, show, verdict

import recsys_sql
from recsys_sql.api import Recommender
from recsys_sql.building import Plan
from recsys_sql.evaluation import HELD_OUT, Split, trial
from recsys_sql.scratch import file_builder

HYBRID_TARGETS = {"latest": "≥ 1.05", "time": "≥ 1"}  # by split
COARSER = {"dates alone": "* replace (timestamp // 86400 * 86400 as timestamp)", "no times": "* exclude (timestamp)"}
UNDATED = ("filmtrust", "insteval", "epinions", "jester", "msweb", "epub")
COLLABORATIVE = ["user_based", "item_based", "covisit", "rules", "latent", "ease"]


@contextmanager
def built(source: Path | None, **arguments: Any) -> Iterator[Recommender[pd.DataFrame]]:
    """Built in an empty folder, so that no recsys.toml changes the defaults."""
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        recsys_sql.build(source, **arguments)
        with recsys_sql.connect() as recommender:
            yield recommender


def split_rows(recommender: Recommender[pd.DataFrame], split: str) -> pd.DataFrame:
    """Every rating with the part that `tune` puts it in."""
    source = file_builder(recommender.con, Plan.recorded(recommender.con))
    columns = "user_id::bigint as user_id, item_id::bigint as item_id, coalesce(rating, 1)::double as rating"
    with trial(source, Split(split)) as test, trial(test.builder, Split(split)) as validation:
        parts = {
            "train": (validation, f"(select *, false as is_hit from ({validation.builder.sql('ratings')}))"),
            "validation": (validation, HELD_OUT),
            "test": (test, HELD_OUT),
        }
        frames = [
            each.builder.con.sql(f"select {columns}, is_hit, '{part}' as part from {rows}").df()
            for part, (each, rows) in parts.items()
        ]
    return pd.concat(frames).sort_values(["user_id", "item_id"], ignore_index=True)


def peer_results(rows: pd.DataFrame) -> pd.DataFrame:
    """Tuning is slow, so its results are kept for as long as the rows and the grids stay the same."""
    grids = {peer: grid for peer, (_, grid) in tuned.PEERS.items()}
    key = hashlib.sha256(f"{rows.to_csv()}{grids}".encode()).hexdigest()[:16]
    path = sources.CACHE / f"peers-{key}.csv"
    if not path.exists():
        results = tuned.compare(*(rows[rows["part"] == part] for part in ("train", "validation", "test")))
        path.parent.mkdir(exist_ok=True)
        results.to_csv(path, index=False)
    return pd.read_csv(path, index_col="peer")


def ratios(ours: pd.DataFrame, peers: pd.Series, split: str, has_tags: bool) -> Iterator[Row]:
    """But for the hybrid's, the targets are set for the default split."""

    def row(label: str, ratio: float, target: str) -> Row:
        return [label, *verdict(ratio, target if split == Split().kind else "", "{:.3f}x")]

    ndcg, coverage, knn = ours["ndcg"], ours["coverage"], "implicit cosine kNN"
    yield [
        f"hybrid to the best peer, {peers.idxmax()}",
        *verdict(ndcg["hybrid"] / peers.max(), HYBRID_TARGETS[split], "{:.3f}x"),
    ]
    for method in COLLABORATIVE:
        yield row(f"{method} to popular", ndcg[method] / ndcg["popular"], "> 1")
    yield row(f"covisit to {knn}", ndcg["covisit"] / peers[knn], "≥ 1")
    for method in ["content", "topics"] if has_tags else ["content"]:
        yield row(f"{method} to popular", ndcg[method] / ndcg["popular"], "≥ 0.7")
        yield row(f"{method} to popular, items covered", coverage[method] / coverage["popular"], "≥ 5")


def show_ours(title: str, recommender: Recommender[pd.DataFrame], ours: pd.DataFrame) -> None:
    items = len(recommender.query("select item_id from items"))
    rows = [
        [
            row.Index,
            f"{row.ndcg:.4f}",
            f"{row.ndcg_low:.4f} to {row.ndcg_high:.4f}",
            round(row.coverage * items),
        ]
        for row in ours.dropna(subset="ndcg").itertuples()
    ]
    show(f"{title}: our defaults", ["Method", "nDCG@10", "95% interval", "Items covered"], rows)


def movies(name: str, folder: Path, peers_only: bool) -> None:
    with built(folder, select=["popular"] if peers_only else []) as recommender:
        for split in HYBRID_TARGETS:
            title, peers = f"{name}, split {split}", peer_results(split_rows(recommender, split))
            rows = [
                [row.Index, f"{row.ndcg:.4f}", f"{row.validation_ndcg:.4f}", row.settings] for row in peers.itertuples()
            ]
            show(f"{title}: tuned peers", ["Peer", "nDCG@10", "On validation", "Best settings"], rows)
            if not peers_only:
                ours = recommender.evaluate(split=split).set_index("method")
                show_ours(title, recommender, ours)
                has_tags = "topics" in ours.index
                show(f"{title}: targets", ["nDCG@10", *VERDICT], ratios(ours, peers["ndcg"], split, has_tags))


def against_best(label: str, source: Path | None = None, **inputs: Any) -> Row:
    with built(source, select=["popular"], settings={"evaluation_users": 0}, **inputs) as recommender:
        peers = peer_results(split_rows(recommender, "latest"))["ndcg"]
        ours = recommender.evaluate(["hybrid"])["ndcg"].item()
    return [label, f"{ours:.4f}", f"{peers.idxmax()}: {peers.max():.4f}", f"{ours / peers.max():.3f}x"]


def unordered() -> None:
    """Ratings with little or nothing to tell their order by."""
    rows = [against_best(name, folder) for name, folder in sources.real(*UNDATED).items()]
    for name, folder in sources.real("ml-100k").items():
        for kind, columns in COARSER.items():
            ratings = duckdb.read_csv(folder / "ratings.csv").select(columns).df()
            rows.append(against_best(f"{name}, {kind}", ratings=ratings, items=folder / "movies.csv"))
    show("In no known order, split latest", ["Data", "hybrid", "Best peer", "Ratio"], rows)


def prediction(name: str, folder: Path) -> None:
    with built(folder, select=["predict"]) as recommender:
        rmse = recommender.evaluate(["predict"], split="random", folds=5)["rmse"].item()
    row = ["predict", *verdict(rmse, "≤ 0.915", "{:.4f}")]
    show(f"{name}, 5 folds", ["Method", "RMSE", *VERDICT[1:]], [row])


def purchases(name: str, folder: Path) -> None:
    files = {"ratings": folder / "transactions.parquet", "items": folder / "products.parquet"}
    with built(None, select=["popular"], columns=sources.RETAIL_COLUMNS, **files) as recommender:
        ours = recommender.evaluate(["hybrid", "popular"]).set_index("method")
        show_ours(name, recommender, ours)
        peers = peer_results(split_rows(recommender, "latest"))["ndcg"]
    others = {"popular": ours["ndcg"]["popular"], f"the best peer, {peers.idxmax()}": peers.max()}
    rows = [[f"hybrid to {other}", *verdict(ours["ndcg"]["hybrid"] / ndcg, "> 1")] for other, ndcg in others.items()]
    show(f"{name}: targets", ["nDCG@10", *VERDICT], rows)


def main(peers_only: bool) -> None:
    for name, folder in sources.real("ml-latest-small", "ml-100k").items():
        movies(name, folder, peers_only)
        if name == "ml-100k" and not peers_only:
            prediction(name, folder)
    if not peers_only:
        unordered()
        for name, folder in sources.real("retail").items():
            purchases(name, folder)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peers-only", action="store_true", help="leave our figures on the test part unseen")
    main(**vars(parser.parse_args()))
