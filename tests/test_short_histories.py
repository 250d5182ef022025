"""Data in which most users come once."""

import re
from pathlib import Path

import pandas as pd
import pytest

import recsys_sql
from recsys_sql import RecsysError

ORDERS = [["tea"]] * 40 + [["tea", "scone"]] * 40 + [["coffee"]] * 100 + [["tea", "scone", "coffee"]]


@pytest.fixture(scope="module")
def cafe():
    rows = [(user, item) for user, order in enumerate(ORDERS) for item in order]
    till = pd.DataFrame(rows, columns=["user", "item"]).assign(time=lambda rows: 1.7e9 + rows.user * 7919 % 181)
    with recsys_sql.from_source(ratings=till) as data:
        yield data


def test_neighbours_have_something_to_offer(cafe):
    first = cafe.recommend(0, method="user_based").iloc[0]
    assert (first.item_id, first.method) == ("scone", "user_based")
    alike = cafe.con.sql(f"select neighbour_id from {cafe._ready('user_based.similar_users')}(0)").df()
    assert alike.neighbour_id.between(1, 39).all()


def test_a_cut_in_time_that_leaves_only_newcomers_says_so(cafe, caplog):
    cafe.evaluate(["popular"], split="time")
    assert re.search(r"(\d+) of the \1 users judged have no earlier ratings", caplog.text)


def test_without_genres_variety_goes_by_series_alone(cafe, caplog):
    assert cafe.evaluate(["popular"]).variety.item() == 1
    assert "no earlier ratings" not in caplog.text


def test_users_left_without_a_list_are_counted(cafe, caplog):
    cafe.recommend(users=[0, 0, 1, 999], method="popular")
    assert "no list" not in caplog.text
    assert cafe.recommend(all=True, method="popular").user_id.nunique() == 180
    assert "1 of 181 users get no list" in caplog.text
    cafe.recommend(users=[0, 180, "abc"], method="popular")
    assert "1 of 3 users get no list" in caplog.text
    assert "other ids" not in caplog.text
    cafe.recommend(users=[0, "abc", "xyz"], method="popular")
    assert "other ids share one list" in caplog.text


def test_an_item_without_rules_says_so(cafe, caplog):
    assert len(cafe.rules(item="tea")) > 0
    assert "No rule" not in caplog.text
    assert cafe.rules(item="coffee").empty
    assert "No rule starts from this item" in caplog.text


def test_a_disliked_item_is_no_favourite_and_single_ratings_cannot_be_judged():
    ratings = pd.DataFrame({"user": [1, 2, 3], "item": ["a", "a", "b"], "rating": [1, 5, 4]})
    catalogue = pd.DataFrame({"item": ["a", "b"], "category": ["Tea", "Mug"]})
    recsys_sql.build(ratings=ratings, items=catalogue, select=["popular"])
    with recsys_sql.connect() as file:
        assert [file.profile(user).favourite.notna().item() for user in (1, 2)] == [False, True]
        assert "they dislike all of those" in Path(file.report(users=[1])).read_text()
        with pytest.raises(RecsysError, match="users with several ratings"):
            file.evaluate()
