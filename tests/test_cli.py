"""The commands as a person or a script meets them."""

import csv
import io
import json
import os
import re
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pandas as pd
import pytest

import recsys_sql
from recsys_sql.cli import main
from recsys_sql.settings import SAMPLE


def in_terminal(*arguments):
    """What a terminal 80 columns wide shows, without its colours."""
    pty = pytest.importorskip("pty")
    ours, theirs = pty.openpty()
    command = [sys.executable, "-m", "recsys_sql", *map(str, arguments)]
    environment = os.environ | {"COLUMNS": "80", "TERM": "dumb"}
    with subprocess.Popen(command, stdout=theirs, stderr=subprocess.DEVNULL, env=environment):
        os.close(theirs)
        shown = b""
        with os.fdopen(ours, "rb", buffering=0) as screen, suppress(OSError):  # how Linux ends a terminal
            while chunk := screen.read(4096):
                shown += chunk
    return shown.decode()


@pytest.mark.parametrize("command", main.commands)
def test_every_commands_help_has_an_example(run, command):
    assert f"recsys-sql {command}" in run(command, "--help").stdout.split("Example:")[1]


def test_formats_and_files_hold_the_same_rows_as_the_mart(own_copy, run, sample):
    expected = sample.query("from recommendations where user_id = 42 and rank <= 10")
    asked = ("recommend", "--user", 42)
    for ending in ("csv", "json", "parquet"):
        assert run(*asked, "--output", f"list.{ending}").stdout == ""
    for got in (
        pd.read_csv(io.StringIO(run(*asked, "--format", "csv").stdout)),
        pd.DataFrame(json.loads(run(*asked, "--format", "json").stdout)),
        pd.read_csv("list.csv"),
        pd.read_json("list.json"),
        sample.query("from 'list.parquet'"),
    ):
        pd.testing.assert_frame_equal(got, expected, check_dtype=False)


def test_the_similar_items_mart_holds_what_similar_gives(sample):
    stored = sample.query("select * exclude (item_id) from similar_items where item_id = 1")
    pd.testing.assert_frame_equal(stored.rename(columns={"similar_item_id": "item_id"}), sample.similar(item=1, n=20))


def test_a_cohort_and_a_stock_list_come_from_files(own_copy, run):
    Path("users.csv").write_text("user_id\n7\n42\n")
    Path("stock.txt").write_text("4\n68\n179\n")
    result = run("recommend", "--users", "users.csv", "--only-items", "stock.txt", "--format", "csv")
    rows = pd.read_csv(io.StringIO(result.stdout))
    assert rows.groupby("user_id").item_id.agg(set).to_dict() == {7: {4, 68, 179}, 42: {4, 68, 179}}


@pytest.mark.parametrize("user", [99999, "nobody"])
def test_an_unknown_user_is_told_about_the_fallback(own_copy, run, user):
    result = run("recommend", "--user", user, "--method", "content")
    assert result.exit_code == 0
    assert f"User {user} has no ratings here, so the fallback answers: popular" in result.stderr
    assert result.stdout.count("Popular: rated by") == 10


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["recommend"], "exactly one of"),
        (["recommend", "--user", 1, "--db", "absent.duckdb"], "recsys-sql build"),
        (["recommend", "--user", 1, "--method", "easy"], "Choose from"),
        (["recommend", "--all", "--method", "easy"], "Choose from"),
        (["recommend", "--user", 1, "--genre", "Drama", "--genre=Crime"], "only once"),
        (["query", "from audience(99999)"], "matches no item"),
        (["recommend", "--user", 1, "-n", 0], "n must be"),
        (["recommend", "--user", 1, "--genre", "Komedy"], 'genre "Komedy"'),
        (["recommend", "--user", 1, "--where", "price < 3"], "price"),
        (["recommend", "--user", 1, "--where", 'title = "Alien"'], "in 'single quotes'"),
        (["recommend", "--user", 1, "--where", "title"], "takes a SQL condition"),
        (["recommend", "--user", 1, "--where", ""], "takes a SQL condition"),
        (["recommend", "--user", 1, "--where", "year >"], "The columns are item_id, title, year"),
        (["recommend", "--user", 1, "--boost", "hype"], "hype"),
        (["recommend", "--user", 1, "--diversity", 2], "from 0 to 1"),
        (["recommend", "--user", 1, "--output", "list.xlsx"], ".parquet"),
        (["query", "from recommend(1, boost := 'year', boost_weight := -1)"], "boost_weight must be at least 0"),
        (["recommend", "--users", "absent.txt"], "absent.txt"),
        (["recommend", "--rate", "Alien=6"], "0.5 to 5"),
        (["recommend", "--rate", "Alien=nan"], "0.5 to 5"),
        (["recommend", "--rate", "Alien=good"], "does not end in a rating"),
        (["similar", "Titanic"], "Add the year"),
        (["similar", "--item", 99999], "search"),
        (["profile", "--user", 99999], "no ratings"),
        (["query", "delete from items"], "read-only"),
        (["query", "selec 1"], "syntax error"),
        (["compile", "content.profile"], 'Did you mean "content.profiles"'),
        (["evaluate", "--method", "easy"], 'Did you mean "ease"'),
        (["build", "absent"], "absent"),
        (["build", "--set", "mart_sise=3"], 'Did you mean "mart_size"'),
        (["build", "--set", "mart_size=many"], "whole number"),
        (["build", "--select", "easy"], 'Did you mean "ease"'),
        (["build", "--memory-limit", "lots"], "emory"),
        (["build", SAMPLE, "--db", "content.duckdb"], "another --db"),
    ],
)
def test_a_mistake_gets_a_message_and_a_failing_exit(own_copy, run, arguments, said):
    result = run(*arguments)
    assert result.exit_code != 0
    assert said in result.stderr
    assert result.stdout == ""


def test_settings_come_from_recsys_toml_unless_the_command_line_says_otherwise(run):
    Path("recsys.toml").write_text("mart_size = 3\ntop_rated_prior = 7\n")
    run("build", SAMPLE, "--select", "top_rated", "--select", "marts", "--set", "top_rated_prior=9")
    with recsys_sql.connect() as file:
        assert len(file.query("from recommendations")) == 600 * 3
        assert "9.0 * overall_mean" in run("compile", "top_rated.ranking").stdout
    assert "not in this file" in run("recommend", "--user", 1, "--method", "ease").stderr


def test_the_demo_does_not_build_over_other_data(run):
    recsys_sql.build(ratings=pd.DataFrame({"user": [1], "item": ["tea"]}), select=["popular"])
    assert "--db" in run("demo").stderr
    assert "tea" in run("query", "from items").stdout


def test_a_query_command_imports_nothing_heavy(own_copy):
    command = [sys.executable, "-X", "importtime", "-m", "recsys_sql", "recommend", "--user", "42"]
    imported = {
        line.split()[-1] for line in subprocess.run(command, capture_output=True, text=True).stderr.splitlines()
    }
    assert "duckdb" in imported
    assert not imported & {"pandas", "numpy", "jinja2", "rich", "matplotlib"}


@pytest.mark.parametrize(
    ("arguments", "shown"),
    [
        (["recommend", "--user", 42], "Because"),
        (["rules"], "lift"),
        (["settings"], "mart_size"),
        (["profile", "--user", 42], "████"),
    ],
)
def test_terminal_tables_fit_80_columns(own_copy, arguments, shown):
    screen = in_terminal(*arguments)
    assert shown in screen
    assert max(map(len, screen.splitlines())) <= 80


def test_a_long_table_is_cut_short_in_a_terminal_and_whole_in_a_pipe(own_copy, run):
    asked = ("query", "select i, i / 4 as quarter, if(i > 0, 'n' || i, null) as name from range(1200) as t(i)")
    screen, piped = in_terminal(*asked), run(*asked).stdout.splitlines()
    assert re.findall(r"n\d+", screen)[-1] == "n999"
    assert "first 1,000 of 1,200 rows" in screen
    assert [piped[0], piped[1], piped[1200]] == [
        "   i     quarter  name",
        "   0    0.000000",
        "1199  299.750000  n1199",
    ]


def test_titles_stay_text_in_the_terminal_and_in_spreadsheets(run):
    titles = ["=1+2", "@SUM(A1)", "[bold]x[/bold]", "\x1b[31mred", "-7"]
    items = pd.DataFrame({"item_id": range(5), "title": titles})
    recsys_sql.build(ratings=pd.DataFrame({"user": 1, "item": [0]}), items=items, select=["popular"])
    asked = ("query", "select title from items order by item_id")
    cells = [row["title"] for row in csv.DictReader(io.StringIO(run(*asked, "--format", "csv").stdout))]
    assert cells == ["'=1+2", "'@SUM(A1)", *titles[2:]]
    assert [row["title"] for row in json.loads(run(*asked, "--format", "json").stdout)] == titles
    for screen in (in_terminal(*asked), run(*asked).stdout):
        assert "[bold]x[/bold]" in screen
        assert r"\x1b[31mred" in screen


def test_json_has_no_nan_and_csv_no_formula_of_any_text_type(own_copy, run):
    asked = (
        "query",
        "select 'nan'::double as n, '-inf'::float as i, 0.5::double as h, '=a'::enum('=a') as e",
        "--format",
    )
    assert json.loads(run(*asked, "json").stdout) == [{"n": None, "i": None, "h": 0.5, "e": "=a"}]
    assert run(*asked, "csv").stdout.splitlines()[1] == "nan,-inf,0.5,'=a"


def test_an_open_file_stays_the_same_file_in_another_folder(own_copy, monkeypatch):
    with recsys_sql.connect() as file:
        Path("elsewhere").mkdir()
        monkeypatch.chdir("elsewhere")
        file.add(user=9001, rate={"Alien": 5})
        assert len(file.query("from ratings where user_id = 9001")) == 1
    assert list(Path().iterdir()) == []


def test_loading_other_data_points_out_the_old_evaluation(run):
    built = ("build", SAMPLE, "--select", "popular")
    assert "evaluation" not in run(*built).stderr
    run("evaluate")
    assert "The view evaluation is of the data as it was" in run(*built).stderr


def test_settings_can_be_listed_before_there_is_a_file(run, sample):
    listed = pd.read_csv(io.StringIO(run("settings", "--format", "csv").stdout))
    assert listed.name.tolist() == sample.settings().name.tolist()
    assert listed.meaning.notna().all()


def test_python_takes_titles_ids_and_pandas_floats(sample):
    assert sample.similar(1).equals(sample.similar("Toy Story"))
    assert sample.predict(42.0, "Alien").equals(sample.predict("42", item=43))
    for mistake in ({"rate": ["Alien=5"]}, {"user": 42, "genre": ["Drama", "Crime"]}, {"user": 42, "colour": "red"}):
        with pytest.raises(recsys_sql.RecsysError):
            sample.recommend(**mistake)


def test_an_audience_says_when_it_is_filled_up(own_copy, run):
    assert "most active" not in run("audience", "--item", 4, "-n", 3).stderr
    result = run("audience", "--item", 4, "-n", 600, "--format", "csv")
    filled = (pd.read_csv(io.StringIO(result.stdout)).method == "most_active").sum()
    assert f"so {filled} of " in result.stderr


def test_a_boost_weight_without_a_boost_gets_a_warning(run, sample_file):
    asked = ["recommend", "--user", 42, "--boost-weight", 5, "--db", sample_file]
    assert "changes nothing" in run(*asked).stderr
    assert "changes nothing" not in run(*asked, "--boost", "year").stderr
