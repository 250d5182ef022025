"""Association rules against mlxtend."""

import logging
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from mlxtend.frequent_patterns import association_rules, fpgrowth
from mlxtend.preprocessing import TransactionEncoder

import recsys_sql


def by_mlxtend(path, support, confidence):
    baskets = [[item.strip() for item in line.split(",")] for line in Path(path).read_text().splitlines()]
    encoder = TransactionEncoder().fit(baskets)
    frequent = fpgrowth(
        pd.DataFrame(encoder.transform(baskets), columns=encoder.columns_),
        support,
        use_colnames=True,
        max_len=4,
    )
    rules = association_rules(frequent, min_threshold=confidence - 1e-12)
    return {
        (rule.antecedents, *rule.consequents): pytest.approx([rule.support, rule.confidence, rule.lift])
        for rule in rules.itertuples()
        if len(rule.consequents) == 1
    }


def keyed(rules):
    return {
        (frozenset(rule.antecedent.split(" + ")), rule.consequent): [rule.support, rule.confidence, rule.lift]
        for rule in rules.itertuples()
    }


def random_baskets(seed, count=400, items=14, density=0.7):
    rng = np.random.default_rng(seed)
    held = rng.random((count, items)) < density * rng.random(items) * rng.random((count, 1)) * 2
    lines = [",".join(f"item{item}" for item in np.flatnonzero(row)) for row in held if row.any()]
    Path("baskets.csv").write_text("\n".join(lines))
    return "baskets.csv"


@pytest.mark.parametrize("seed", range(3))
def test_random_baskets_give_mlxtends_rules_at_build_and_on_demand(seed):
    path = random_baskets(seed)
    thresholds = {"rules_min_support": 0.1, "rules_min_confidence": 0.6}
    recsys_sql.build(ratings=path, baskets=True, select=["rules"], settings=thresholds)
    with recsys_sql.connect() as file:
        assert keyed(file.rules()) == by_mlxtend(path, 0.1, 0.6)
        lower = file.rules(min_support=0.03, min_confidence=0.25)
    assert set(lower["size"]) == {1, 2, 3}
    assert keyed(lower) == by_mlxtend(path, 0.03, 0.25)


@pytest.mark.parametrize("work", [750, 1500, 2500])
def test_too_low_a_support_is_pruned_and_the_support_that_is_complete_is_named(caplog, work):
    path = random_baskets(0)
    recsys_sql.build(ratings=path, baskets=True, select=["rules"], settings={"rules_work": work})
    with recsys_sql.connect() as file, caplog.at_level(logging.WARNING):
        pruned = file.rules(min_support=0.001, min_confidence=0.25)
    complete_from = max(
        float(line.split("support of ")[1].split(". ")[0]) for line in caplog.messages if "pruned" in line
    )
    assert 0 < len(pruned) < len(by_mlxtend(path, 0.001, 0.25))
    assert keyed(pruned[pruned.support >= complete_from]) == by_mlxtend(path, complete_from, 0.25)


def test_one_huge_basket_is_pruned_with_no_false_promise(caplog):
    Path("baskets.csv").write_text(",".join(f"item{item}" for item in range(300)))
    with recsys_sql.from_source("baskets.csv", baskets=True, settings={"rules_work": 1000}) as data:
        assert data.rules(min_support=0.5).empty
    assert "any may be missing" in caplog.text


def test_rules_mined_afresh_count_the_baskets_that_were_added():
    lines = Path(random_baskets(1)).read_text().splitlines()
    Path("early.csv").write_text("\n".join(lines[:200]))
    Path("late.csv").write_text("\n".join(lines[200:]))
    recsys_sql.build(ratings="early.csv", baskets=True, select=["popular"])
    with recsys_sql.connect() as file:
        file.add("late.csv", baskets=True)
        assert keyed(file.rules(min_support=0.05, min_confidence=0.25)) == by_mlxtend("baskets.csv", 0.05, 0.25)


def test_the_groceries_give_mlxtends_rules(real_data):
    path = real_data("groceries") / "baskets.csv"
    recsys_sql.build(ratings=path, baskets=True, select=["popular"])
    with recsys_sql.connect() as file:
        rules = file.rules(min_support=0.006, min_confidence=0.25)
        assert len(file.rules(min_support=0.01, min_confidence=0.5)) == 15
    assert rules["size"].value_counts().to_dict() == {1: 150, 2: 297, 3: 16}
    assert rules.loc[0, ["antecedent", "consequent"]].tolist() == ["herbs", "root vegetables"]
    assert rules.lift[0] == pytest.approx(3.956477)
    assert keyed(rules) == by_mlxtend(path, 0.006, 0.25)
