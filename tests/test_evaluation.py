"""Splits, leaks, metrics against trec_eval, and tuning."""

import tomllib
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import pytrec_eval

import recsys_sql
from recsys_sql import RecsysError
from recsys_sql.building import Plan
from recsys_sql.evaluation import HELD_OUT, Split, trial
from recsys_sql.scratch import file_builder
from recsys_sql.settings import SAMPLE

RATINGS = pd.read_csv(SAMPLE / "ratings.csv")
PAIR = ["user_id", "item_id"]


def source(file):
    return file_builder(file.con, Plan.recorded(file.con))


def parts(file, split, part="test"):
    with ExitStack() as stack:
        fitted = stack.enter_context(trial(source(file), split))
        if part == "validation":
            fitted = stack.enter_context(trial(fitted.builder, split))
        con = fitted.builder.con
        return con.sql("from recsys_raw.ratings").df(), con.sql(f"from {HELD_OUT}").df()


def test_the_latest_fifth_of_each_user_is_held_out(sample):
    train, test = parts(sample, Split("latest"))
    sizes = RATINGS.groupby("userId").size()
    assert test.groupby("user_id").size().to_dict() == (sizes[sizes > 1] / 5).round().clip(lower=1).to_dict()
    assert (test.groupby("user_id").rated_at.min() - train.groupby("user_id").rated_at.max()).min() >= pd.Timedelta(0)
    assert test.is_hit.equals(test.rating >= 4)


@pytest.mark.parametrize("ids", [int, "id{}".format])
def test_equal_times_do_not_hold_out_the_same_items_for_everyone(ids):
    baskets = pd.DataFrame([(ids(user), ids(item)) for user in range(500) for item in range(10)], columns=PAIR)
    recsys_sql.build(ratings=baskets, select=["popular"])
    with recsys_sql.connect() as file:
        held_out = parts(file, Split())[1].item_id.value_counts()
    assert len(held_out) == 10
    assert held_out.between(50, 150).all()


def test_one_cut_in_time_serves_everyone(sample):
    train, test = parts(sample, Split("time"))
    assert train.rated_at.max() < test.rated_at.min()
    assert len(test) == pytest.approx(len(RATINGS) / 5, abs=20)


@pytest.mark.parametrize("include_rated", [False, True])
@pytest.mark.parametrize("kind", ["latest", "time"])
def test_with_repeats_training_is_all_that_came_before_the_cut(kind, include_rated):
    chance = np.random.default_rng(0)
    log = pd.DataFrame({"user_id": chance.integers(30, size=900), "item_id": chance.integers(25, size=900)})
    log["rated_at"] = pd.to_datetime(chance.permutation(900), unit="h", origin="2024-01-01")
    recsys_sql.build(ratings=log, select=["popular"], settings={"include_rated": include_rated})

    def rows(frame, *more):
        return set(frame[[*PAIR, *more]].itertuples(index=False))

    for part in ("test", "validation"):
        with recsys_sql.connect() as file:
            train, held_out = parts(file, Split(kind), part)
        firsts = held_out.groupby("user_id").rated_at.min()
        cut = log.user_id.map(firsts) if kind == "latest" else firsts.min()
        before, after = log[log.rated_at < cut], log[log.rated_at >= cut]
        assert rows(train, "rated_at") == rows(before, "rated_at")
        assert rows(held_out) == rows(after) - (set() if include_rated else rows(before))
        assert len(held_out) == pytest.approx(len(rows(log)) / 5, abs=5)
        assert rows(after) & rows(before)
        log = before


def test_buying_again_is_a_hit_only_where_lists_may_hold_a_users_own_items(caplog):
    habit = [(user, "tea", f"2024-{month}-01") for user in range(20) for month in ("01", "12")]
    others = [(user, f"{user} {month}", f"2024-0{month}-01") for user in range(20) for month in (2, 3, 4, 5)]
    with recsys_sql.from_source(ratings=pd.DataFrame(habit + others, columns=[*PAIR, "date"])) as data:
        assert data.evaluate(["popular"], k=1).hit_rate[0] == 0
        assert data.evaluate(["popular"], k=1, settings={"include_rated": True}).hit_rate[0] == 1
        data.evaluate(["popular"], split="random", settings={"include_rated": True})
    assert "include_rated is off" in caplog.text


def test_random_folds_hold_out_each_rating_once_and_follow_the_seed(sample):
    folds = [parts(sample, Split("random", 0, 3, fold))[1] for fold in range(3)]
    assert len(pd.concat(folds).drop_duplicates(PAIR)) == pytest.approx(len(RATINGS), abs=1)
    again, other = (parts(sample, Split("random", seed, 3))[1] for seed in (0, 1))
    assert len(again.merge(folds[0], on=PAIR)) == len(again)
    assert len(other.merge(folds[0], on=PAIR)) < len(other) / 2


def test_folds_side_by_side_give_what_one_after_another_does(sample, monkeypatch):
    asked = {"methods": ["ease", "predict"], "split": "random", "folds": 3, "settings": {"ease_items": 50}}
    together = sample.evaluate(**asked)
    monkeypatch.setattr("recsys_sql.evaluation._FEW_RATINGS", 0)
    pd.testing.assert_frame_equal(sample.evaluate(**asked), together)


def test_a_validation_sees_neither_itself_nor_the_test(sample):
    train, validation = parts(sample, Split(), "validation")
    _, test = parts(sample, Split())
    assert len(pd.concat([train, validation, test]).drop_duplicates(PAIR)) == len(RATINGS)
    assert len(train) + len(validation) + len(test) == len(RATINGS)


def test_changing_the_held_out_rows_changes_no_model(sample):
    _, test = parts(sample, Split())
    ratings = RATINGS.set_axis([*PAIR, "rating", "timestamp"], axis=1)
    is_held_out = ratings.merge(test[PAIR], how="left", indicator=True)._merge == "both"
    ratings.loc[is_held_out, "rating"] = np.random.default_rng(0).choice([0.5, 5, 7], is_held_out.sum())
    ratings.loc[is_held_out, "timestamp"] += 10**7
    tags = pd.read_csv(SAMPLE / "tags.csv").set_axis([*PAIR, "tag", "timestamp"], axis=1)
    tags = pd.concat([tags, test[PAIR].assign(tag="leaked", timestamp=10**9)])
    recsys_sql.build(ratings=ratings, items=SAMPLE / "movies.csv", tags=tags, select=["popular"])

    def fitted_tables(file):
        with trial(source(file), Split()) as fitted:
            for method in fitted.builder.project.methods:
                fitted.builder.need(f"{method}.terms")
            tables = {name: built.relation for name, built in fitted.builder.built.items() if built.kind == "table"}
            return {name: fitted.builder.con.sql(f"from {table} order by all").df() for name, table in tables.items()}

    with recsys_sql.connect() as changed:
        before, after = fitted_tables(sample), fitted_tables(changed)
    assert {"item_stats", "facts", "topics.tfidf", "ease.weights", "covisit.neighbours"} <= before.keys()
    for name, table in before.items():
        pd.testing.assert_frame_equal(table, after[name], obj=name)


def test_metrics_agree_with_trec_eval_and_with_a_build_on_the_training_rows(own_copy):
    with recsys_sql.connect() as file:
        train, test = parts(file, Split())
        ours = file.evaluate(["covisit", "predict"], k=7).set_index("method")
    recsys_sql.build(
        ratings=train[[*PAIR, "rating", "rated_at"]],
        items=SAMPLE / "movies.csv",
        db="train.duckdb",
        select=["covisit", "predict"],
    )
    hits = test[test.is_hit]
    with recsys_sql.connect("train.duckdb") as file:
        lists = file.recommend(users=hits.user_id.unique(), n=7)
        file.con.register("pairs", test)
        errors = test.merge(file.query("from predict_many('pairs')")).eval("rating - prediction")

    def by_user(rows, value):
        return {
            str(user): dict(zip(own.item_id.astype(str), value(own), strict=True))
            for user, own in rows.groupby("user_id")
        }

    names = {
        "ndcg": "ndcg_cut_7",
        "precision": "P_7",
        "recall": "recall_7",
        "map": "map_cut_7",
        "hit_rate": "success_7",
    }
    judge = pytrec_eval.RelevanceEvaluator(by_user(hits, lambda own: [1] * len(own)), set(names.values()))
    theirs = pd.DataFrame(judge.evaluate(by_user(lists, lambda own: -own["rank"].astype(float)))).T
    covisit = ours.loc["covisit"]
    assert covisit[list(names)].tolist() == pytest.approx(theirs[list(names.values())].mean().tolist())
    assert covisit.ndcg_high - covisit.ndcg == pytest.approx(1.96 * theirs.ndcg_cut_7.sem())
    assert covisit.coverage == pytest.approx(lists.item_id.nunique() / 306)
    share = (lists.item_id.map(train.item_id.value_counts()).fillna(0) + 1) / 601
    assert covisit.novelty == pytest.approx(-np.log2(share).mean())
    assert ours.loc["predict", ["rmse", "mae"]].tolist() == pytest.approx(
        [(errors**2).mean() ** 0.5, errors.abs().mean()]
    )


def test_results_are_kept_for_bi_tools_and_diversity_shows_its_cost_and_gain(own_copy, run):
    for _ in range(2):
        assert run("evaluate", "--method", "covisit", "--diversity", 0, "--diversity", 0.8).exit_code == 0
    with recsys_sql.connect() as file:
        plain, diverse = file.query("from evaluation order by diversity").itertuples()
    assert diverse.ndcg < plain.ndcg
    assert diverse.variety > plain.variety


def test_tune_writes_settings_that_give_the_test_figure_it_reports(run):
    recsys_sql.build(SAMPLE, select=["covisit"], settings={"covisit_popularity": 1})
    Path("recsys.toml").write_text("# mine\ncovisit_floor = 0.5\n")
    with recsys_sql.connect() as file:
        before, tuned = file.tune().itertuples()
        file.build(select=["covisit"])
        assert file.evaluate(["covisit"]).ndcg[0] == pytest.approx(tuned.test)
    assert tuned.validation > before.validation
    config = Path("recsys.toml").read_text()
    assert config.startswith("# mine\ncovisit_floor = 0.5\n")
    assert tomllib.loads(config)["covisit_popularity"] < 1


@pytest.mark.exhaustive
def test_tune_says_when_the_test_split_does_not_bear_it_out(caplog):
    outcomes = set()
    for seed in (0, 3):
        noise = pd.DataFrame(np.random.default_rng(seed).integers(60, size=(700, 2)), columns=PAIR)
        caplog.clear()
        with recsys_sql.from_source(ratings=noise.assign(rating=noise.index % 5 + 1)) as data:
            before, tuned = data.tune("top_rated", config=f"{seed}.toml").test
        outcomes.add((tuned < before, "do worse on the test split" in caplog.text))
    assert outcomes == {(True, True), (False, False)}


def test_too_little_data_is_said_plainly():
    recsys_sql.build(ratings=pd.DataFrame({"user": [1, 2], "item": [1, 2]}), select=["popular"])
    with recsys_sql.connect() as file:
        with pytest.raises(RecsysError, match="too little data"):
            file.evaluate()
        with pytest.raises(RecsysError, match="needs times"):
            file.evaluate(split="time")


def test_an_evaluation_of_data_that_was_replaced_meanwhile_is_not_kept(own_copy, caplog):
    with recsys_sql.connect() as file:
        recsys_sql.build(ratings=pd.DataFrame({"user": [1], "item": [1]}), select=["popular"])
        assert len(file.evaluate(["popular"])) == 1
        assert file.query("from evaluation").empty
    assert "built again" in caplog.text
