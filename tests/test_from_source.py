"""Asking data files directly gives what a built file gives, and leaves nothing behind."""

import io
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import duckdb
import pandas as pd
import pytest

import recsys_sql
from recsys_sql.errors import RecsysError
from recsys_sql.settings import SAMPLE


@pytest.fixture(scope="module")
def data():
    with recsys_sql.from_source(SAMPLE) as loaded:
        yield loaded


@pytest.mark.parametrize("method", [None, "covisit", "rules", "popular", "predict", "topics", "hybrid"])
def test_one_method_after_another_gives_the_files_lists(data, sample, method):
    for ask in (
        lambda it: it.recommend(users=[1, 42, 10**9], method=method, genre="Comedy", diversity=0.3),
        lambda it: it.recommend(rate={"Alien": 5}, method=method),
        lambda it: it.similar("Toy Story", method=method),
    ):
        pd.testing.assert_frame_equal(ask(data), ask(sample), atol=1e-6)


def test_thresholds_for_rules_hold_for_one_question_only(data, sample):
    for arguments in ({"min_support": 0.1, "min_confidence": 0.6}, {"title": "Alien"}):
        pd.testing.assert_frame_equal(data.rules(**arguments), sample.rules(**arguments))
    data.rules(min_support=0.5)
    pd.testing.assert_frame_equal(data.recommend(42, method="rules"), sample.recommend(42, method="rules"))


def test_no_rules_come_with_a_reason(run):
    assert "There are no rules" in run("from", SAMPLE, "rules", "--min-support", 0.99).stderr


def test_a_year_filter_on_data_without_years_says_so(run):
    Path("orders.csv").write_text("user,item\nann,tea\nann,milk\nbo,tea\n")
    assert "No item has a year" in run("from", "orders.csv", "recommend", "--all", "--min-year", 2000).stderr


@pytest.mark.parametrize("words", ["-h", "build -h", "from -h", "from data rules -h"])
def test_h_asks_for_help(run, words):
    assert run(*words.split()).stdout.startswith("Usage:")


def test_an_evaluation_is_the_files(data, sample):
    asked = {"methods": ["covisit", "predict"], "split": "random", "folds": 2, "settings": {"covisit_window": 9}}
    pd.testing.assert_frame_equal(data.evaluate(**asked), sample.evaluate(**asked))


def test_with_no_method_named_all_that_the_data_allows_are_evaluated():
    with recsys_sql.from_source(ratings=pd.read_csv(SAMPLE / "ratings.csv").head(3000).drop(columns="rating")) as data:
        data.recommend(1, method="covisit")
        evaluated = set(data.evaluate().method)
    assert evaluated > {"hybrid", "ease", "covisit", "trending", "user_based"}
    assert not evaluated & {"predict", "content"}


def test_the_command_lists_everyone_and_writes_only_its_output(run, sample):
    result = run("from", SAMPLE, "recommend", "--all", "-n", 20, "--output", "lists.csv")
    assert "24,199 loaded" in result.stderr
    assert [path.name for path in Path().iterdir()] == ["lists.csv"]
    pd.testing.assert_frame_equal(pd.read_csv("lists.csv"), sample.query("from recommendations"), check_dtype=False)


def test_options_for_reading_and_settings_may_stand_anywhere(run):
    Path("orders.csv").write_text("who,what\nann,tea\nann,milk\nbo,tea\ncy,jam\n")
    words = ["--map", "user=who", "--format", "csv", "recommend", "--user", "bo", "--set", "n=1", "--map", "item=what"]
    assert pd.read_csv(io.StringIO(run("from", "orders.csv", *words).stdout)).item_id.tolist() == ["milk"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("data recommend --all --output data/ratings.csv", "is what this command reads"),
        ("data/ratings.csv --items data recommend --all --output data/movies.csv", "is what this command reads"),
        ("data recommend --all --db my.duckdb", "--db does not apply"),
        ("data recommend --all --method eese", 'Did you mean "ease"'),
        ("data/ratings.csv recommend --all --method content", "content needs genres"),
        ("data recommend --user 1 --user 2", "only once"),
        ("data add", "and then one of recommend"),
        ("recommend --all", "Name the data first"),
        ("data recommend --users data/tags.csv --output data/tags.csv", "is what this command reads"),
        ("data/movies.csv recommend --only-items data/tags.csv --all --output data/tags.csv", "is what this command"),
        ("data tune --config absent/recsys.toml", "The folder absent does not exist"),
        ("data rules --memory-limit lots", "--memory-limit takes a size"),
        ("data rules --memory-limit 500", "--memory-limit takes a size"),
        ("absent rules", "absent does not exist"),
    ],
)
def test_a_mistake_is_named_and_the_data_stays(run, words, message):
    shutil.copytree(SAMPLE, "data")
    result = run("from", *words.split())
    assert result.exit_code
    assert message in result.stderr
    assert all(path.read_bytes() == (SAMPLE / path.name).read_bytes() for path in Path("data").iterdir())


@pytest.mark.parametrize(("wrong", "message"), [({"genre": "Comdy"}, "No item has"), ({"item_filter": "yaer"}, "yaer")])
def test_a_wrong_filter_is_named_before_anything_is_fitted(wrong, message):
    with recsys_sql.from_source(SAMPLE) as data:
        with pytest.raises(recsys_sql.RecsysError, match=message):
            data.recommend(all=True, method="covisit", **wrong)
        assert not data.con.sql("from duckdb_tables() where schema_name = 'covisit'").fetchall()


def test_what_spills_is_private_and_goes_when_a_scheduler_stops_the_job(tmp_path):
    (temporary := tmp_path / "temporary").mkdir()
    duckdb.sql("copy (select i // 50 as user, hash(i) % 9000 as item from range(4000000) as t(i)) to 'big.csv'")
    command = [sys.executable, "-m", "recsys_sql", "from", "big.csv", "recommend", "--all", "--memory-limit", "200MB"]
    with subprocess.Popen(command, env=os.environ | {"TMPDIR": str(temporary)}) as job:
        while job.poll() is None and not (spilled := list(temporary.glob("*/duckdb_temp*"))):
            time.sleep(0.02)
        mode = spilled[0].parent.stat().st_mode
        job.terminate()
    assert mode & 0o077 == 0
    assert not spilled[0].parent.exists()
    assert [left.name for left in temporary.iterdir() if "jinja" not in left.name] == []


def test_a_filter_may_name_a_column_of_the_catalogue_that_our_statistics_have_too():
    ratings = pd.DataFrame({"user": [1, 2, 2], "item": [1, 2, 3]})
    items = pd.DataFrame({"item_id": [1, 2, 3], "mean_rating": [5.0, 2.0, 4.5]})
    with recsys_sql.from_source(ratings=ratings, items=items) as data:
        assert data.recommend(1, method="popular", item_filter="mean_rating > 4").item_id.tolist() == [3]


def test_columns_with_no_role_are_left_out_but_still_show_up_a_key_of_the_lines():
    lines = pd.DataFrame({"user": range(60), "item_id": range(60), "product_id": [1, 2, 3] * 20, "note": "x"})
    with pytest.raises(RecsysError, match="--map item=product_id"):
        recsys_sql.from_source(ratings=lines)
    Path("models").mkdir()
    for models, is_loaded in [(None, False), ("models", True)]:
        with recsys_sql.from_source(ratings=lines, columns={"item": "product_id"}, models=models) as data:
            assert ("note" in data.con.sql("from recsys_raw.ratings").columns) == is_loaded
