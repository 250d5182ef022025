"""From baskets to association rules with mlxtend's FP-growth: one to three antecedents, one consequent."""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from mlxtend.frequent_patterns import association_rules, fpgrowth


def read(source: Path) -> pd.DataFrame:
    """One row per basket and item."""
    if source.suffix == ".parquet":
        purchases = pd.read_parquet(source, columns=["basket_id", "product_id"], filters=[("quantity", ">", 0)])
    else:
        lines = pd.Series(source.read_text(encoding="utf-8").splitlines())
        purchases = lines.str.split(",").explode().str.strip().reset_index()
    return purchases.set_axis(["basket", "item"], axis=1).drop_duplicates()


def one_hot(purchases: pd.DataFrame, support: float) -> pd.DataFrame:
    """Basket by item. Items too rare for any rule are left out, which keeps the table small."""
    baskets, basket_ids = pd.factorize(purchases["basket"])
    counts = purchases["item"].value_counts()
    frequent = counts.index[counts / len(basket_ids) >= support]
    columns = frequent.get_indexer(purchases["item"])
    flags = np.zeros((len(basket_ids), len(frequent)), dtype=bool)
    flags[baskets[columns >= 0], columns[columns >= 0]] = True
    return pd.DataFrame(flags, columns=frequent.astype(str), copy=False)


def mine(source: Path, output: Path, support: float, confidence: float) -> None:
    itemsets = fpgrowth(one_hot(read(source), support), support, use_colnames=True, max_len=4)
    rules = association_rules(itemsets, min_threshold=confidence, return_metrics=["support", "confidence", "lift"])
    rules = rules[rules["consequents"].map(len) == 1].sort_values("lift", ascending=False)
    rules["antecedents"] = rules["antecedents"].map(sorted)
    rules.insert(1, "consequent", rules.pop("consequents").map(min))
    rules.to_parquet(output, index=False)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path, help="one basket a line, or Parquet with basket_id, product_id, quantity")
    parser.add_argument("output", type=Path, help="the Parquet file to write")
    parser.add_argument("--min-support", dest="support", type=float, default=0.006)
    parser.add_argument("--min-confidence", dest="confidence", type=float, default=0.25)
    mine(**vars(parser.parse_args()))
