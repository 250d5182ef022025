"""What every folder in sql/methods/ must do."""

import json

import duckdb
import numpy as np
import pandas as pd
import pytest

import recsys_sql
from recsys_sql.settings import ROOT

pytestmark = pytest.mark.parametrize("method", sorted(path.name for path in (ROOT / "sql/methods").iterdir()))

COLUMNS = ["user_id", "rank", "item_id", "title", "year", "genres", "score", "method", "reason"]
USERS = range(588, 601)  # the first has a long history, and the last one rating


def test_everyone_gets_n_unrated_items_once_each_with_a_score_and_a_reason(sample, method):
    lists = sample.recommend(all=True, method=method, n=12)
    rated = sample.query("select user_id, item_id from ratings")
    assert list(lists.columns) == COLUMNS
    assert lists["rank"].tolist() == list(range(1, 13)) * 600
    assert not lists.duplicated(["user_id", "item_id"]).any()
    assert lists.merge(rated).empty
    assert np.isfinite(lists.score).all()
    assert (lists.reason.str.len() > 10).all()
    own = lists[lists.method == method]
    assert len(own) > 0.9 * len(lists)
    assert (own.groupby("user_id").score.diff().dropna() <= 0).all()


@pytest.mark.exhaustive
def test_one_thread_and_two_give_the_same_lists(built, sample_file, method):
    with (
        recsys_sql.connect(built("one_thread", threads=1), threads=1) as one,
        recsys_sql.connect(sample_file, threads=2) as two,
    ):
        users = range(1, 601, 4)
        pd.testing.assert_frame_equal(
            one.recommend(users=users, method=method), two.recommend(users=users, method=method), atol=1e-6
        )


def test_the_view_one_user_and_a_cohort_agree(sample, method):
    cohort = sample.recommend(users=USERS, method=method)
    viewed = sample.query(f"from {method}.recommendations where user_id >= {USERS[0]}")
    alone = pd.concat([sample.recommend(user, method=method) for user in (588, 600)], ignore_index=True)
    pd.testing.assert_frame_equal(cohort, viewed)
    pd.testing.assert_frame_equal(cohort.query("user_id in (588, 600)").reset_index(drop=True), alone)
    short = sample.recommend(users=USERS, method=method, n=3)
    pd.testing.assert_frame_equal(short, cohort[cohort["rank"] <= 3].reset_index(drop=True))


def test_a_known_history_typed_in_by_a_newcomer_ranks_alike(sample, method):
    for user in (42, 597):
        history = sample.query(f"select item_id, rating, rated_at from ratings where user_id = {user}")
        typed = sample.recommend(rate=history.sample(frac=1, random_state=0).to_dict("records"), method=method)
        known = sample.recommend(user, method=method)
        assert typed.user_id.isna().all()
        if method == "user_based":  # the user's stored self takes the place of one of the newcomer's neighbours
            assert len(set(typed.item_id) & set(known.item_id)) >= 8
        else:
            pd.testing.assert_frame_equal(typed.drop(columns="user_id"), known.drop(columns="user_id"))


def test_a_filter_on_one_user_computes_only_that_user(sample_file, method):
    def rows_computed(node):
        own = 0 if node["type"] == "TABLE_SCAN" else node["intermediate_rows"]
        return own + sum(map(rows_computed, node.get("children", [])))

    with duckdb.connect(sample_file, read_only=True) as con:

        def cost(query):
            plan = json.loads(con.execute(f"explain (analyze, format json) {query}").fetchall()[0][1])
            return sum(map(rows_computed, plan["operator"]))

        a_third = cost(f"from {method}.recommendations where user_id <= 200")
        assert cost(f"from {method}.recommendations where user_id = 42") < a_third / 13
        assert cost(f"from recommend_many([1, 600], method := '{method}')") < a_third / 13


def test_filters_apply_before_the_cut(sample, method):
    allowed = sample.query("""
        select item_id from items join item_stats using (item_id)
        where genres like '%Drama%' and year between 1980 and 2005 and n_ratings >= 20 and director < 'R'
            and item_id % 2 = 0 and item_id not in (select item_id from ratings where user_id = 42)
    """).item_id.tolist()
    filters = {"genre": "drama", "min_year": 1980, "max_year": 2005, "min_ratings": 20}
    filters |= {"item_filter": "director < 'R'", "only_items": range(0, 400, 2), "except_items": allowed[:2]}
    assert len(allowed) > 8
    assert len(sample.recommend(42, method=method, n=5, **filters)) == 5
    assert set(sample.recommend(42, method=method, n=400, **filters).item_id) == set(allowed[2:])


def test_rated_items_can_be_let_back_in(sample, method):
    rated = sample.query("select item_id from ratings where user_id = 42").item_id
    lists = sample.recommend(42, method=method, n=30, include_rated=True)
    assert lists.item_id.isin(rated).any()
    assert lists.item_id.is_unique


def test_a_boost_promotes_an_item_that_nobody_has_rated(sample, method):
    unrated = sample.query("select item_id from item_stats where n_ratings = 0").item_id
    assert sample.recommend(42, method=method, boost="year", boost_weight=100).item_id.isin(unrated).any()


def test_the_parts_of_an_explanation_add_up_to_the_listed_score(sample, method):
    for user in (42, 597):
        for row in sample.recommend(user, method=method, n=2).itertuples():
            parts = sample.explain(user, row.item_id, method=row.method)
            assert parts.term.notna().all()
            assert parts.contribution.sum() == pytest.approx(row.score, rel=1e-6, abs=1e-7)


def test_an_unknown_user_gets_the_fallback(sample, method):
    lists = sample.recommend(10**6, method=method)
    assert len(lists) == 10
    assert set(lists.method) <= {"popular", "trending", "top_rated", "predict"}


def test_an_items_audience_has_not_rated_it(sample, method):
    raters = sample.query("select user_id from ratings where item_id = 40").user_id
    audience = sample.audience("The Matrix", method=method, n=15)
    assert audience["rank"].tolist() == list(range(1, 16))
    assert audience.user_id.is_unique
    assert not audience.user_id.isin(raters).any()
    if method != "hybrid":  # whose scores depend on the other items that the filters allow
        scored = sample.recommend(users=range(1, 601, 3), method=method, only_items=[40], n=1)
        above = scored[(scored.method == method) & (scored.score > audience.score.min() * 1.0001)]
        assert set(audience.method) == {method}
        assert set(above.user_id) <= set(audience.user_id)
