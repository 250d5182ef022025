"""What saves time on large data must not change the answers, or only as documented."""

import duckdb
import numpy as np
import pandas as pd
import pytest
from cases import exhaustive

import recsys_sql
from recsys_sql import api, batches, questions
from recsys_sql.engine import Limits, setting, start, threads, value
from recsys_sql.settings import ROOT, SAMPLE

SLICED = ["recsys_staging.timelines", "covisit.neighbours", "item_based.neighbours"]


def build_with_slices(count, ratings, folder):
    (macros := folder / f"models_{count}" / "macros").mkdir(parents=True)
    heads = ["slices_of(ratings, most)", "slices_of_users()"]
    (macros / "slices.sql").write_text("".join(f"{{% macro {head} %}}{count}{{% endmacro %}}" for head in heads))
    methods = ["covisit", "item_based", "rules"]
    recsys_sql.build(ratings=ratings, db=(db := f"file_{count}.duckdb"), select=methods, models=macros.parent)
    with recsys_sql.connect(db) as file:
        return [file.query(f"from {table} order by all") for table in [*SLICED, "rules.itemsets_2"]]


@pytest.mark.parametrize("id_type", [exhaustive(int), str])
def test_a_table_built_in_slices_is_the_table_built_whole(id_type, tmp_path):
    ratings = pd.read_csv(SAMPLE / "ratings.csv")
    if id_type is str:
        ratings = ratings.assign(userId="Ü" + ratings.userId.astype(str), movieId="0" + ratings.movieId.astype(str))
    for whole, sliced in zip(*(build_with_slices(count, ratings, tmp_path) for count in (1, 7)), strict=True):
        assert len(whole) > 1000
        pd.testing.assert_frame_equal(whole, sliced, atol=1e-6)


@pytest.mark.parametrize("count", [1, 2, 3])
def test_as_many_threads_work_as_were_asked_for(count):
    assert threads(start(Limits("100MB", count))) == count


@pytest.mark.parametrize(("limit", "expected"), [("100MB", 1), ("1GB", 4), ("10GB", 32)])
def test_many_cores_do_not_split_the_memory_too_finely(monkeypatch, limit, expected):
    connect = duckdb.connect
    monkeypatch.setattr(duckdb, "connect", lambda config: connect(config=config | {"threads": 32}))
    assert threads(start(Limits(limit))) == expected


def test_old_and_lukewarm_ratings_bring_fewer_neighbours():
    users = pd.read_csv(SAMPLE / "ratings.csv").userId.nunique()
    taper = 2 * 100 * users / 2e7  # on the sample's short histories, as 2 is on 20 million ratings
    recsys_sql.build(SAMPLE, select=["covisit"], settings={"covisit_taper": taper})
    with recsys_sql.connect() as file:
        brought = file.query("""
            select age, liking, count(term) as n
            from covisit.profiles as profiles
            left join covisit.terms on profiles.user_id = terms.user_id and profiles.item_id = terms.term
            where profiles.item_id in (select item_id from covisit.neighbours where rank = 100)
            group by profiles.user_id, age, liking
        """)
    top = brought[brought.liking == 1].groupby("age").n.agg(set)
    assert [top[0], top[2], top[4]] == [{100}, {50}, {35}]
    assert set(brought.query("abs(liking) < 0.1 and age < 8").n) == {5}
    assert set(brought.query("abs(liking) < 0.1 and age >= 8").n) == {0}


def test_sampled_reviews_spare_rare_items_and_every_item_still_gets_topics():
    subjects = ["space rocket alien", "love wedding kiss", "gun chase bank"]
    rows = [(user, item, subjects[item % 3]) for item in range(90) for user in range(1, 2000 if item < 3 else 3)]
    ratings = pd.DataFrame(rows, columns=["user", "item", "review"])
    settings = {"topics_reviews": 1000, "topics_cells": 130, "topics_count": 3}
    recsys_sql.build(ratings=ratings, select=["topics"], settings=settings)
    with recsys_sql.connect() as file:
        read = file.query("from topics.reviews").item_id.value_counts()
        learned_from = file.query("from topics.sample").popularity_rank.nunique()
        topics = file.query("select item_id, arg_max(topic, weight) as topic from topics.features group by item_id")
    assert (len(read), len(topics)) == (90, 90)
    assert 700 < read.sum() < 1100
    assert 40 <= learned_from <= 46
    assert all(set(row.topic.split("/")) == set(subjects[row.item_id % 3].split()) for row in topics.itertuples())


def test_ranking_by_sort_key_alone_agrees_with_a_plain_sort(tmp_path):
    """Scores of every size and sign, many of them equal or zero."""
    (method := tmp_path / "models" / "methods" / "wild").mkdir(parents=True)
    random = np.random.default_rng(0)
    pool = np.concatenate([[0, 1, -1, 0.5], random.normal(size=40) * 10.0 ** random.integers(-30, 30, 40)])
    terms = pd.DataFrame({"item_id": np.arange(1, 301), "contribution": random.choice(pool, 300)})
    duckdb.sql(f"copy (from terms) to '{tmp_path}/terms.parquet'")
    (method / "terms.sql").write_text(
        f"select user_id, terms.*, 'x' as term from {{{{ ref('users') }}}}, '{tmp_path}/terms.parquet' as terms"
    )
    recsys_sql.build(SAMPLE, select=["wild"], models=tmp_path / "models", settings={"keep_negative_scores": True})
    with recsys_sql.connect() as file:
        ours = file.recommend(42, method="wild", n=300, include_rated=True)
        expected = terms.merge(file.query("from item_stats")).astype({"contribution": "float32"})
    expected = expected.sort_values(["contribution", "popularity_rank"], ascending=[False, True])
    assert ours.item_id.tolist() == expected.item_id.tolist()


@pytest.mark.parametrize("method", ["hybrid", "user_based", "predict"])
def test_joins_in_the_order_written_give_the_same_lists(sample, monkeypatch, method):
    asked = {"method": method, "min_year": 1980, "diversity": 0.2}
    expected = sample.recommend(all=True, **asked)
    changed = []
    monkeypatch.setattr(batches, "_WORTH_ORDERING", 1)
    monkeypatch.setattr(batches, "setting", lambda *given: changed.append(given) or setting(*given))
    pd.testing.assert_frame_equal(sample.recommend(all=True, **asked), expected, atol=1e-6)
    sample.recommend(all=True, method="popular", item_filter="year > 1980")
    assert len(changed) == 1
    assert value(sample.con, "select current_setting('disabled_optimizers')") == ""


def test_many_users_in_batches_get_the_lists_of_one_query(sample, monkeypatch):
    users = [*range(300, 0, -3), 42, 99999, "042", "nobody"]
    expected = sample.recommend(users=users, genre="Drama")
    monkeypatch.setattr(questions, "MANY_USERS", 10)
    pd.testing.assert_frame_equal(sample.recommend(users=users, genre="Drama"), expected, atol=1e-6)
    assert value(sample.con, "select count(*) from memory.results_of_recsys_file") == len(expected) == 1020


@pytest.mark.parametrize(("method", "item"), [(None, 1), ("hybrid", 1), ("user_based", 1), ("ease", 4), ("predict", 1)])
def test_an_audience_scored_in_batches_is_that_of_one_query(sample, monkeypatch, method, item):
    expected = sample.audience(item=item, method=method, n=300)
    monkeypatch.setattr(api, "MANY_USERS", 10)
    assert sample._scores_in_batches()
    pd.testing.assert_frame_equal(sample.audience(item=item, method=method, n=300), expected, atol=1e-6)


def test_only_users_beside_few_neighbours_have_each_joins_sides_fixed(sample, monkeypatch):
    assert "build_side" in batches._hindrances(sample.con, "users")
    assert batches._hindrances(sample.con, "items") == "join_order"
    monkeypatch.setattr(batches, "_MANY_NEIGHBOURS", 100)
    assert batches._hindrances(sample.con, "users") == "join_order"


def in_small_batches(value_sql):
    """200 users, each with two rows, from batches of eight on three threads."""
    con = start(Limits(threads=3))
    con.execute("create table user_stats as select 199 - i as user_id, 1 as n_ratings from range(200) as t(i)")
    sql = f"""
        select user_id, rank, {value_sql}
        from (select unnest(list_reverse(getvariable('batch'))) as user_id), (values (2), (1)) as ranks(rank)
    """
    return con.sql(f"select user_id, rank from {batches.gathered(con, sql, largest=7)}").fetchall()


def test_batches_land_in_order_however_long_each_takes():
    slow_for_some = "(select max(hash(i)) from range(if(getvariable('batch')[1] % 40 = 0, 20000000, 1)) as t(i))"
    assert in_small_batches(slow_for_some) == [(user, rank) for user in range(200) for rank in (1, 2)]


def test_one_failed_batch_fails_the_whole():
    with pytest.raises(duckdb.InvalidInputException, match="user 150"):
        in_small_batches("if(user_id = 150, error('user 150'), 1)")


@pytest.mark.parametrize(("order", "expected"), [("user_id", 24), ("hash(user_id, item_id)", 6)])
def test_a_log_gets_fewer_slices_than_input_sorted_by_user(tmp_path, order, expected):
    (macros := tmp_path / "models" / "macros").mkdir(parents=True)
    ours = (ROOT / "sql" / "macros" / "slicing.sql").read_text()
    (macros / "slicing.sql").write_text(ours.replace("total_ratings() | int", "20000000"))
    rows = duckdb.sql(f"select i // 50 as user_id, i % 997 as item_id from range(500000) as t(i) order by {order}")
    with recsys_sql.from_source(ratings=rows.df(), models=macros.parent) as data:
        assert data._builder.need("timelines").config["slices"] == str(expected)


@pytest.mark.parametrize(("length", "is_sampled"), [(3, False), (30, True)])
def test_short_histories_cost_little_so_more_of_them_are_counted(length, is_sampled):
    ratings = pd.DataFrame([(row // length, row % 60) for row in range(3000)], columns=["user", "item"])
    recsys_sql.build(ratings=ratings, select=["covisit"], settings={"covisit_ratings": 400})
    with recsys_sql.connect() as file:
        assert (file.query("from covisit.shares").sample_share < 1).any() == is_sampled
