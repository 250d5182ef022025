"""Users with the same few ratings share one computed list, which must be the list that each would get alone."""

import numpy as np
import pandas as pd
import pytest
from cases import exhaustive

import recsys_sql
from recsys_sql import batches
from recsys_sql.settings import SAMPLE

VISITORS = 400


@pytest.fixture(autouse=True)
def sharing(monkeypatch):
    """Shares however few lists, and notes the queries that did."""
    shared, plain = [], batches._sharing
    monkeypatch.setattr(batches, "_WORTH_COPYING", 1)
    monkeypatch.setattr(batches, "_sharing", lambda *given: shared.append(plain(*given)) or shared[-1])
    return shared


def with_visitors():
    """The sample, and users of up to four ratings, with so few items, stars and days that many agree in all or part."""
    ratings, random = pd.read_csv(SAMPLE / "ratings.csv"), np.random.default_rng(0)
    items, last = ratings.movieId.value_counts().index[:4], ratings.timestamp.max()
    visits = [
        (1000 + user, item, random.choice([2.0, 5.0], p=[0.2, 0.8]), last - 86400 * random.integers(2))
        for user in range(VISITORS)
        for item in random.choice(items, random.choice([1, 2, 2, 3, 4]))
    ]
    return pd.concat([ratings, pd.DataFrame(visits, columns=ratings.columns)], ignore_index=True)


def assert_as_in_one_query(data, **asked):
    everyone = data.recommend(all=True, **asked)
    pd.testing.assert_frame_equal(everyone, data.recommend(users=everyone.user_id.unique(), **asked), atol=1e-6)


def test_twins_are_those_with_the_same_ratings_in_the_same_sittings():
    ratings = with_visitors()
    with recsys_sql.from_source(ratings=ratings) as data:
        twins = data.con.sql(f"from {data._builder.need('twins').relation}(method := 'ease')").fetchall()
        timelines = data.con.sql("from recsys_staging.timelines order by user_id, age").df()
    groups = {}
    for user, rows in timelines.groupby("user_id"):
        if len(rows) <= 3:
            groups.setdefault((*rows.item_id, *rows.rating, *rows.rated_at.duplicated()), []).append(user)
    assert sorted(twins) == sorted((user, users[0]) for users in groups.values() if len(users) > 1 for user in users)
    assert len(twins) > VISITORS / 2


def test_the_stored_lists_of_twins_are_their_own(sharing):
    recsys_sql.build(ratings=with_visitors(), items=SAMPLE / "movies.csv", select=["marts"], settings={"mart_size": 10})
    with recsys_sql.connect() as file:
        assert_as_in_one_query(file)
        assert_as_in_one_query(file, method="hybrid", genre="Drama", diversity=0.5)
    assert [bool(step) for step in sharing] == [True, True]


@pytest.mark.parametrize(
    "method",
    ["item_based", "user_based", *map(exhaustive, ["content", "topics", "latent", "rules", "predict", "top_rated"])],
)
def test_each_method_gives_twins_their_own_lists(method, sharing):
    settings = {"item_based_anchors": 1, "item_based_half_life": 0}  # so that equal times decide
    files = {"items": SAMPLE / "movies.csv", "tags": SAMPLE / "tags.csv"}
    with recsys_sql.from_source(ratings=with_visitors(), settings=settings, **files) as data:
        assert_as_in_one_query(data, method=method)
    assert any(sharing) == (method != "user_based")


def test_nobody_shares_a_list_that_depends_on_more_than_the_history(sharing):
    purchases = with_visitors().drop(columns="rating").assign(userId=lambda rows: "u" + rows.userId.astype(str))
    purchases = pd.concat([purchases, purchases.tail(50).assign(timestamp=lambda rows: rows.timestamp - 1e6)])
    with recsys_sql.from_source(ratings=purchases, settings={"include_rated": True, "hybrid_user_based": 1}) as data:
        assert_as_in_one_query(data, method="covisit")
        assert_as_in_one_query(data, method="covisit", include_rated=False)
        assert data.con.sql("from recsys_staging.twins(method := 'hybrid', include_rated := false)").fetchall() == []
    assert [bool(step) for step in sharing] == [False, True]
