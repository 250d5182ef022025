"""On large data, text ids give way to integer codes for the heaviest queries. That must change no result."""

from unittest.mock import patch

import duckdb
import numpy as np
import pandas as pd
import pytest
from cases import exhaustive
from test_twins import with_visitors

import recsys_sql
from recsys_sql import batches, mirror, questions
from recsys_sql.mirror import Mirror
from recsys_sql.settings import SAMPLE

METHODS = ["content", "covisit", "ease", "item_based", "latent", "popular", "predict", "rules", "top_rated", "trending"]


@pytest.fixture(autouse=True)
def decoded(monkeypatch):
    """The queries that ran in a mirror."""
    queries, plain = [], Mirror.decoded
    monkeypatch.setattr(Mirror, "decoded", lambda self, sql: queries.append(sql) or plain(self, sql))
    monkeypatch.setattr(batches, "_WORTH_COPYING", 1)
    return queries


@pytest.fixture
def assert_alike(monkeypatch, decoded):
    def check(work, n_mirrored):
        expected = work()
        assert not decoded
        monkeypatch.setattr(mirror, "_WORTH_CODING", 0)
        for ours, plain in zip(work(), expected, strict=True):
            assert len(plain)
            pd.testing.assert_frame_equal(ours, plain, atol=1e-6)
        assert len(set(decoded)) == n_mirrored

    return check


def with_text(*columns):
    """Ids in another order than the numbers were, and a catalogue with columns of its own that are named like ids."""
    tables = {"ratings": with_visitors(), "items": pd.read_csv(SAMPLE / "movies.csv")[20:]}
    tables["items"] = tables["items"].assign(other_id=np.arange(len(tables["items"])), consequent_id="x")
    for table in tables.values():
        for column in table.columns.intersection(columns):
            table[column] = [f"{'zÜ0 '[id_ % 4]}'a rather long id {id_}" for id_ in table[column]]
    return tables


@pytest.mark.parametrize("columns", [("userId", "movieId"), exhaustive(("userId",)), exhaustive(("movieId",))])
def test_a_build_stores_the_same_tables(columns, assert_alike):
    def tables():
        selected = ["hybrid", "item_based", "predict", "marts"]
        recsys_sql.build(**with_text(*columns), select=selected, settings={"mart_size": 5, "mart_items": 1})
        with recsys_sql.connect() as file:
            fits = [f"from {method}.neighbours order by all" for method in ("covisit", "item_based", "predict")]
            return [file.query(sql) for sql in ("from recommendations", *fits)]

    assert_alike(tables, 4)


@pytest.mark.parametrize("method", [*map(exhaustive, METHODS)])
def test_each_method_lists_the_same(method, assert_alike, decoded):
    def lists():
        with recsys_sql.from_source(**with_text("userId", "movieId")) as data:
            return [data.recommend(all=True, method=method, genre="Drama", diversity=0.3, boost="year")]

    assert_alike(lists, 1 + (method in ("covisit", "item_based", "predict")))


def test_what_names_users_or_items_goes_by_their_ids(assert_alike, monkeypatch):
    monkeypatch.setattr(questions, "MANY_USERS", 10)
    tables = with_text("userId", "movieId")
    users, items = (tables["ratings"][column].unique()[:300].tolist() for column in ("userId", "movieId"))

    def lists():
        with recsys_sql.from_source(**tables) as data:
            return [
                data.recommend(users=[*users, "nobody"], method="popular"),
                data.recommend(users=users, method="popular", n=3, only_items=[*items, "1"], except_items=items[:9]),
                data.recommend(users=users, method="popular", n=4, item_filter="item_id like 'z%'"),
                data.recommend(users=users, method="user_based"),
            ]

    assert_alike(lists, 2)


@pytest.mark.parametrize("role", ["quantity", "order_id"])
@pytest.mark.exhaustive
def test_tallies_and_baskets_give_the_same_lists(role, assert_alike):
    rows = with_text("userId", "movieId")["ratings"][["userId", "movieId"]].drop_duplicates()
    rows[role] = rows.index % 3 + 1 if role == "quantity" else rows.userId + (rows.index % 3).astype(str)

    def lists():
        with recsys_sql.from_source(ratings=rows) as data:
            return [data.recommend(all=True, method="covisit", include_rated=True)]

    assert_alike(lists, 2)


def test_an_evaluation_judges_newcomers_too(assert_alike):
    def metrics():
        with recsys_sql.from_source(**with_text("userId", "movieId")) as data:
            return [data.evaluate(["ease"], split="time")]

    assert_alike(metrics, 1)


def test_a_copy_that_would_crowd_the_memory_is_not_made(monkeypatch):
    monkeypatch.setattr(mirror, "_WORTH_CODING", 0)
    with recsys_sql.from_source(**with_text("userId")) as data:
        assert data._builder.mirror.if_fit()
        monkeypatch.setattr(mirror, "memory", lambda _: 1_000_000)
        assert not data._builder.mirror.if_fit()


def test_a_request_after_an_interrupted_one_answers(monkeypatch, decoded):
    monkeypatch.setattr(mirror, "_WORTH_CODING", 0)
    recsys_sql.build(**with_text("userId"), select=["popular"])
    with recsys_sql.connect() as file:
        with patch.object(Mirror, "coded", side_effect=KeyboardInterrupt), pytest.raises(KeyboardInterrupt):
            file.recommend(all=True)
        assert len(file.recommend(all=True, n=1)) == len(file.query("from user_stats"))
    assert decoded


def test_a_model_built_with_other_settings_is_copied_again(monkeypatch):
    monkeypatch.setattr(mirror, "_WORTH_CODING", 0)
    with recsys_sql.from_source(**with_text("userId", "movieId")) as data:
        data.con.execute("create table longest (rank integer)")
        for count in (7, 3):
            data._builder.change({"covisit_neighbours": count})
            data._builder.need("covisit.neighbours")
            data._builder.mirror.insert("recsys_file.longest", "select max(rank) from covisit.neighbours")
        assert data.con.sql("from longest").fetchall() == [(7,), (3,)]


def test_a_file_lists_the_same_after_an_add_and_keeps_to_the_analysts_replacement(assert_alike, decoded):
    tables = with_text("userId", "movieId")
    tables["items"].loc[::2, "genres"] = "covisit.visits|VARCHAR /* id */"
    recsys_sql.build(**tables, select=["covisit"], settings={"n": 4, "diversity": 0.2})
    with recsys_sql.connect() as file:
        file.add(tables["ratings"].tail(60).assign(movieId=lambda rows: rows.movieId.where(rows.rating > 2, "new")))
        assert_alike(lambda: [file.recommend(all=True, genre="VARCHAR /* id */") for _ in range(2)], 1)
    with duckdb.connect("recsys.duckdb") as con:
        con.execute("create or replace table covisit.neighbours as from covisit.neighbours limit 0")
    decoded.clear()
    with recsys_sql.connect() as file:
        assert set(file.recommend(all=True).method) == {"popular"}
    assert not decoded
