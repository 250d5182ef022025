"""The built file answers alone, in the DuckDB versions that BI tools' drivers embed.

RECSYS_SQL_CLIENTS lists other environments' Python executables, as PATH lists folders. Each has one
version of duckdb, with duckdb-engine and sqlalchemy<2.
"""

import json
import os
import re
import shutil
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import duckdb
import pytest
from cases import exhaustive

import recsys_sql
from recsys_sql.settings import SAMPLE

CLIENTS = [path for path in os.environ.get("RECSYS_SQL_CLIENTS", "").split(os.pathsep) if path]
PLAIN = {"BOOLEAN", "INTEGER", "BIGINT", "FLOAT", "DOUBLE", "VARCHAR", "DATE", "TIMESTAMP"}
ENTRIES = "[{title: 'The Matrix', rating: 5}, {item_id: 1, rating: 4}]"
ARGUMENTS = {
    "user_id": "42",
    "for_user": "42",
    "user_ids": "[42, 43]",
    "for_item": "12",
    "entries": ENTRIES,
    "title": "'Toy Story'",
    "text": "'matrx'",
    "relation_name": "'main.recommendations'",
}
WRAPPERS = {"recommend", "similar_to"}  # they only call recommend_many and similar_to_many
FIRST = "order by all limit 50"
OURS = "database_name = current_database() and not internal"


def version(python):
    script = "from importlib.metadata import version; print(version('duckdb'))"
    return subprocess.check_output([python, "-c", script], text=True).strip()


OLDER = [python for python in CLIENTS if version(python) != duckdb.__version__]
OTHER_VERSIONS = [*OLDER[:1], *map(exhaustive, OLDER[1:])]


def environment(python):
    return Path(python).parents[1].name


def rows(path, sql):
    with closing(duckdb.connect(path, read_only=True)) as con:
        return con.execute(sql).fetchall()


def ask(python, way, path, queries):
    client = [python, Path(__file__).with_name("bi_client.py"), way, path]
    done = subprocess.run(client, input=json.dumps(list(queries)), stdout=subprocess.PIPE, text=True, check=True)
    return json.loads(done.stdout)


def roughly(answer):
    if isinstance(answer, list):
        return list(map(roughly, answer))
    return pytest.approx(answer, rel=1e-4, abs=1e-6) if isinstance(answer, float) else answer


def differences(answers, expected):
    """Each query that failed or differs, with the start of its answer."""
    return {
        sql: str(answer)[:200]
        for sql, answer in answers.items()
        if isinstance(answer, str) or answer != roughly(expected[sql])
    }


def views(path, catalog=""):
    listed = f"""
        select format('{{}}.{{}}', schema_name, view_name), list_contains(list(column_name), 'user_id')
        from (from duckdb_views() where {OURS}) inner join (
            select table_oid as view_oid, column_name from duckdb_columns()
        ) using (view_oid)
        group by all order by all
    """
    return [f"from {catalog}{view} {'where user_id = 42' * by_user} {FIRST}" for view, by_user in rows(path, listed)]


def macros(path, *, every_method=False):
    methods = [f", method := '{name}'" for (name,) in rows(path, "select method from recsys_meta.methods")]
    listed = f"select function_name, parameters from duckdb_functions() where {OURS} and schema_name = 'main'"
    return [
        f"from {name}({', '.join(ARGUMENTS[p] for p in parameters if p in ARGUMENTS)}{method}) {FIRST}"
        for name, parameters in sorted(rows(path, listed))
        for method in (methods if every_method and "method" in parameters and name not in WRAPPERS else [""])
    ]


@pytest.fixture(scope="module")
def moved(sample_file, tmp_path_factory):
    """The built sample under another name, in a folder with nothing else."""
    return Path(shutil.copy(sample_file, tmp_path_factory.mktemp("bi") / "Q3 figures.db"))


@pytest.fixture(scope="module")
def expected(moved):
    return ask(sys.executable, "renamed", moved, views(moved) + macros(moved) + macros(moved, every_method=True))


def test_every_view_and_every_macro_with_every_method_answers_after_a_rename(expected):
    assert len(expected) > 100
    assert {sql: answer for sql, answer in expected.items() if isinstance(answer, str)} == {}
    assert all(answer for sql, answer in expected.items() if sql.startswith(("from recommend", "from similar")))


@pytest.mark.parametrize("python", OTHER_VERSIONS, ids=environment)
def test_other_versions_give_the_same_answers(moved, expected, python):
    assert differences(ask(python, "renamed", moved, expected), expected) == {}


@pytest.mark.parametrize("python", [sys.executable, *OTHER_VERSIONS], ids=environment)
def test_under_an_alias_views_answer_and_macros_fail_rather_than_read_the_callers_tables(moved, expected, python):
    calls = [sql.replace("from ", "from shop.", 1) for sql in macros(moved)]
    asked = [sql for sql in views(moved, "shop.") if python == sys.executable or sql.startswith("from shop.main.")]
    answers = ask(python, "attached", moved, asked + calls)
    failures = {sql: answers.pop(sql) for sql in calls}
    unprefixed = {sql.replace("shop.", "", 1): answer for sql, answer in answers.items()}
    assert differences(unprefixed, expected) == {}
    assert {sql: answer for sql, answer in failures.items() if "Catalog Error" not in answer} == {}


@pytest.mark.parametrize("python", [sys.executable, *OTHER_VERSIONS], ids=environment)
def test_under_an_alias_macros_answer_after_use(moved, expected, python):
    assert differences(ask(python, "used", moved, macros(moved)), expected) == {}


@pytest.mark.parametrize("python", CLIENTS, ids=environment)
def test_sqlalchemy_reflects_main_and_runs_its_views_and_macros(moved, expected, python):
    reflected = f"""
        select 'main.' || table_name, list([column_name, comment] order by column_index)
        from duckdb_columns() where {OURS} and schema_name = 'main' group by all
    """
    columns = dict(rows(moved, reflected))
    in_main = [sql for sql in views(moved) if sql.startswith("from main.")]
    answers = ask(python, "sqlalchemy", moved, [*columns, *in_main, *macros(moved)])
    assert differences(answers, columns | expected) == {}


@pytest.mark.parametrize("python", [sys.executable, *OTHER_VERSIONS], ids=environment)
def test_a_file_that_was_rebuilt_and_added_to_answers_with_its_csvs_gone(python):
    shutil.copytree(SAMPLE, "csvs")
    recsys_sql.build("csvs", select=["popular"])
    shutil.rmtree("csvs")
    with recsys_sql.connect() as file:
        file.add(user="ann", rate={"The Matrix": 5})  # a text id, which rebuilds the models
    counts = ["select count(*) from ratings where user_id = 'ann'", "select count(*) from recommend('ann')"]
    assert list(ask(python, "renamed", "recsys.duckdb", counts).values()) == [[[1]], [[10]]]


def test_no_view_or_macro_has_the_window_that_crashes_older_versions(sample_file):
    stored = "select name, sql from recsys_meta.models where kind in ('view', 'macro')"
    assert [name for name, sql in rows(sample_file, stored) if re.search(r"(?<!row_number\(\)) over \(\)", sql)] == []


def test_main_holds_only_flat_columns_of_plain_types(sample_file):
    in_main = f"from duckdb_columns() where {OURS} and schema_name = 'main'"
    columns = rows(sample_file, f"select table_name, column_name, data_type {in_main}")
    assert ("recommendations", "score", "DOUBLE") in columns
    assert [column for column in columns if column[2] not in PLAIN] == []


def test_every_table_view_column_and_macro_carries_a_comment(sample_file):
    comments = dict(
        rows(
            sample_file,
            f"""
            select (schema_name, table_name, ''), comment from duckdb_tables() where {OURS}
            union all select (schema_name, view_name, ''), comment from duckdb_views() where {OURS}
            union all select (schema_name, function_name, ''), comment from duckdb_functions() where {OURS}
            union all
            select (schema_name, table_name, column_name), comment from duckdb_columns() where {OURS}
            """,
        )
    )
    assert comments["main", "recommend", ""].startswith("One user's list")
    assert [name for name, comment in comments.items() if not comment or comment.startswith("The model ")] == []
    named_by_the_data = {name[1] for name, comment in comments.items() if ", as in the input" in comment}
    assert named_by_the_data <= {"items", "item_genre_flags"}
