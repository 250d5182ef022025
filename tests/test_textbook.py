"""--preset textbook against the independent pandas versions, and against published reference values."""

import json

import numpy as np
import pandas as pd
import pytest
import textbook

import recsys_sql
from recsys_sql.settings import SAMPLE

COMMON = 50
PLAN = {
    "preset": "textbook",
    "settings": {"common_item_ratings": COMMON},
    "select": ["content", "user_based", "item_based", "hybrid"],
}
RATINGS, MOVIES = (pd.read_csv(SAMPLE / f"{name}.csv") for name in ("ratings", "movies"))


@pytest.fixture(scope="module")
def file(built):
    with recsys_sql.connect(built("textbook", **PLAN)) as opened:
        yield opened


@pytest.fixture(scope="module")
def movielens(built, real_data):
    with recsys_sql.connect(built("textbook_movielens", real_data("ml-latest-small"), **PLAN)) as opened:
        yield opened


def scores(lists, method):
    return lists[lists.method == method].set_index("item_id").score


def assert_same(ours, expected):
    assert len(expected) > 0
    assert ours.to_dict() == pytest.approx(expected.to_dict(), abs=1e-6)


@pytest.mark.parametrize("user", [10, 11, 12, 15, 17, 18])
def test_the_three_methods_match_pandas(file, user):
    for method, expected in {
        "content": textbook.content(RATINGS, MOVIES, user),
        "user_based": textbook.user_based(RATINGS, user, COMMON),
        "item_based": textbook.item_based(RATINGS, user, COMMON),
    }.items():
        assert_same(scores(file.recommend(user, method=method, n=400), method), expected)


@pytest.mark.parametrize("item", [1, 40, 142])
def test_similar_matches_pandas(file, item):
    assert_same(scores(file.similar(item=item, n=400), "item_based"), textbook.similar(RATINGS, item, COMMON))


@pytest.mark.parametrize("seed", range(3))
def test_random_small_data_with_ties_and_constant_raters_matches_pandas(seed):
    rng = np.random.default_rng(seed)
    ratings = pd.DataFrame(rng.integers(1, [41, 16, 6, 9], (350, 4)), columns=RATINGS.columns)
    ratings = ratings.drop_duplicates(["userId", "movieId"])
    ratings.loc[ratings.userId % 7 == 0, "rating"] = 4
    ratings["timestamp"] += 10**9
    plan = PLAN | {"settings": {"common_item_ratings": 12}, "select": ["user_based", "item_based"]}
    recsys_sql.build(ratings=ratings, **plan)
    with recsys_sql.connect() as file:
        for method in plan["select"]:
            ours = file.query(f"from {method}.scores").set_index(["user_id", "item_id"]).score
            expected = {user: getattr(textbook, method)(ratings, user, 12) for user in ratings.userId.unique()}
            assert_same(ours, pd.concat({user: found for user, found in expected.items() if len(found)}))


def test_the_hybrid_is_the_top_five_of_each_without_repeats(file):
    tops = [set(file.recommend(10, method=method, n=5).item_id) for method in ("user_based", "item_based")]
    assert set(scores(file.recommend(10, method="hybrid"), "hybrid").index) == tops[0] | tops[1]


def test_a_threshold_that_leaves_nothing_is_named_with_a_value_that_works(run):
    said = run("build", SAMPLE, "--preset", "textbook", "--select", "item_based").stderr
    assert "common_item_ratings=1000" in said
    setting = said.split("Try --set ")[1].split(".")[0]
    run("build", "--preset", "textbook", "--select", "item_based", "--set", setting)
    assert "fallback" not in run("similar", "Toy Story").stderr


def test_movielens_gives_the_reference_values(movielens):
    def top(lists):
        return dict(zip(lists.item_id, lists.score, strict=True))

    def close(values):
        return pytest.approx(values, abs=1e-6)

    content = top(movielens.recommend(2, method="content", n=3))
    assert content == close({81132: 0.820205, 4719: 0.743151, 7235: 0.738014})
    assert top(movielens.query("from content.scores where user_id = 2"))[1] == close(0.138699)
    averages = top(movielens.query("from user_based.scores where user_id = 2"))
    assert (len(averages), sum(score > 5 - 1e-9 for score in averages.values())) == (1467, 127)
    assert [averages[1], averages[2571]] == close([3.947487, 4.736872])
    anchored = top(movielens.recommend(9, method="item_based", n=3))
    assert anchored == close({2797: 0.594768, 708: 0.584269, 432: 0.570339})
    assert top(movielens.similar(item=1, n=3)) == close({3114: 0.699211, 2699: 0.652424, 8961: 0.643301})
    assert set(movielens.recommend(53, method="item_based").method) == {"popular"}
    counts = "select count(distinct genre), count(*), (select count(*) from common_items) from item_genres"
    assert movielens.query(counts).values.tolist() == [[19, 22050, 436]]
    shared = movielens.query("from item_based.correlations where item_id = 1 and other_id = 3114")
    assert shared.n_shared.tolist() == [81]


def test_keeping_every_neighbour_takes_little_memory(built):
    with recsys_sql.connect(built("textbook", **PLAN), memory_limit="500MB") as limited:
        assert limited.query("from item_based.neighbours").item_id.nunique() > 100
        assert limited.recommend(all=True, method="item_based").user_id.nunique() == 600


def test_one_users_list_correlates_only_their_anchor(file):
    def most_rows(node):
        return max([node["intermediate_rows"], *map(most_rows, node.get("children", []))])

    plan = file.con.execute("explain (analyze, format json) from recommend(10, method := 'item_based')").fetchall()
    assert max(map(most_rows, json.loads(plan[0][1])["operator"])) <= len(RATINGS)
