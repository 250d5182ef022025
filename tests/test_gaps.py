"""Data in which only some rows have a time, an order or a rating, as when exports of two kinds meet."""

import duckdb
import pandas as pd
import pytest

import recsys_sql
from recsys_sql.errors import RecsysError

PAIRS = pd.DataFrame([(user, item + 2 * (user % 2)) for user in range(60) for item in (1, 2)], columns=["user", "item"])


def built(run, ratings, *methods):
    """What the build said."""
    ratings.to_csv("rows.csv", index=False)
    return run("build", "rows.csv", *(f"--select={method}" for method in methods or ["popular"])).stderr


def rows(sql):
    with recsys_sql.connect() as file:
        return file.con.execute(sql).fetchall()


def add(**columns):
    with recsys_sql.connect() as file:
        file.add(pd.DataFrame(columns))


def test_a_few_rows_with_orders_and_times_change_neither_the_rules_nor_the_fallback(run):
    asked = [
        "select antecedent, consequent, n_baskets from association_rules order by all",
        "select item_id, method from recommend(999, n := 4) order by all",
        "select item_id, other_id from covisit.neighbours where item_id < 5 and other_id < 5 order by all",
    ]
    built(run, PAIRS, "hybrid", "rules")
    before = list(map(rows, asked))
    add(user=[1, 2], item=[5, 6], order_id=[900, 901], date=["2024-05-01", "2024-05-02"])
    said = built(run, PAIRS, "hybrid", "rules")
    assert list(map(len, before)) == [4, 4, 4]
    assert list(map(rows, asked)) == before
    assert "Only 2 of 122 rows have a time" in said
    assert "Only 2 of 122 rows have a basket or order" in said


def test_among_rows_with_times_one_without_is_the_oldest(run):
    dates = ["2024-01-02", None, "2024-01-03", "2024-01-01"]
    said = built(run, pd.DataFrame({"user": [1, 1, 1, 2], "item": [1, 2, 3, 1], "date": dates}))
    assert rows("select item_id from recsys_staging.timelines where user_id = 1 order by age") == [(3,), (1,), (2,)]
    assert rows("select rated_at from ratings where item_id = 2") == [(None,)]
    assert "Rows with no time, which count as the oldest: 1 of 4." in said


@pytest.mark.parametrize(("n_dated", "settings"), [(66, {}), (30, {"least_filled": 0.1})])
def test_an_evaluation_keeps_the_times_that_the_build_uses_though_it_holds_many_out(n_dated, settings):
    times = pd.Series(pd.date_range("2024-01-01", periods=n_dated))
    with recsys_sql.from_source(ratings=PAIRS.assign(time=times), settings=settings) as data:
        assert data.evaluate(["trending"], split="time").n_users[0] == 12


def test_an_added_purchase_does_not_replace_stars_that_are_loaded_later(run, caplog):
    built(run, PAIRS)
    add(user=[0], item=[1], rating=[1])
    assert "even a low one is a like" in caplog.text
    said = built(run, PAIRS.assign(rating=2 + PAIRS.item))
    assert rows("select rating from ratings where user_id = 0 and item_id = 1") == [(3,)]
    assert "Rows with no rating, which count as likes: 1 of 121." in said


def test_a_few_added_stars_do_not_make_ratings_of_purchases(run):
    built(run, PAIRS.assign(rating=1 + PAIRS.item))
    add(user=[70, 70], item=[1, 2], rating=[2, 5])
    said = built(run, PAIRS)
    assert "122 ratings with no stars" in said
    assert "look like counts" not in said


def test_a_scale_of_whole_numbers_starts_at_one_and_add_says_how_to_widen_it(run):
    assert "from 1 to 4" in built(run, PAIRS.assign(rating=PAIRS.item))
    with pytest.raises(RecsysError, match="build with --set rating_max=5"):
        add(user=[1], item=[1], rating=[5])


def test_ids_are_integers_again_once_the_added_text_is_deleted(run):
    built(run, PAIRS)
    add(user=["guest"], item=[1])
    with duckdb.connect("recsys.duckdb") as con:
        con.execute("delete from recsys_raw.added")
    recsys_sql.build(select=["popular"])
    assert rows("select min(user_id) from ratings") == [(0,)]
