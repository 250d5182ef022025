"""A build replaces what recsys-sql made, and only that."""

import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing, contextmanager
from pathlib import Path

import duckdb
import pytest

import recsys_sql
from recsys_sql.errors import RecsysError

DB = Path("recsys.duckdb")
RATINGS = "user,item,rating\n1,10,5\n1,20,3\n2,10,4\n3,30,1\n"
BUILD = ("build", "ratings.csv", "--select", "popular")
ADD = ("add", "--user", 9, "--item", 10, "--rating", 4)
ANALYST = """
    create table notes (id integer primary key, note varchar); insert into notes values (10, 'mine');
    create table popular.picks as select 30 as item_id;
    create table recsys_raw.stock as select 7 as units;
    create schema team;
    create view team.noted as select note, count(*) as n from ratings join notes on id = item_id group by all;
    create macro first_for(who) as table select item_id from recommend(who, n := 1);
    create macro recommend(stars) as stars * 2;
"""
THEIRS = """
    select *, recommend(2) from team.noted, popular.picks, recsys_raw.stock, first_for(3)
"""


def sql(text, path=DB):
    with closing(duckdb.connect(path)) as con:
        return con.execute(text).fetchall()


def crash_after(text):
    script = f"import duckdb, os; con = duckdb.connect('{DB}'); con.execute({text!r}); os._exit(0)"
    subprocess.run([sys.executable, "-c", script], check=True)
    assert Path(f"{DB}.wal").stat().st_size


@contextmanager
def held(*, read_only):
    """Another process with the file open. `ask(line)` runs a line of Python there and returns its value."""
    script = f"""if True:
        import duckdb, sys
        connect = lambda: duckdb.connect('{DB}', read_only={read_only})
        con = connect()
        for line in sys.stdin:
            print(eval(line), flush=True)
    """
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", script], **pipes) as holder:

        def ask(line):
            print(line, file=holder.stdin, flush=True)
            return holder.stdout.readline().strip()

        assert ask("'open'") == "open"
        yield holder.pid, ask


@pytest.fixture(autouse=True)
def _ratings(_in_an_empty_folder):
    Path("ratings.csv").write_text(RATINGS)


@pytest.fixture
def tiny(built):
    shutil.copy(built("four_ratings", "ratings.csv", select=["popular", "marts"]), DB)


@pytest.fixture
def refused(run):
    """refused(*command): its message, once it has failed and left the file as it was."""

    def check(*command):
        before = DB.read_bytes()
        result = run(*command)
        assert (result.exit_code, DB.read_bytes()) == (1, before)
        assert not list(Path().glob("*draft*"))
        return result.stderr

    return check


@pytest.mark.parametrize("write", [sql, crash_after])
def test_the_analysts_objects_and_added_ratings_outlast_a_rebuild(tiny, run, write):
    run(*ADD)
    write(ANALYST)
    Path("ratings.csv").write_text(RATINGS + "4,10,5\n")
    assert run(*BUILD).exit_code == 0
    assert not Path(f"{DB}.wal").exists()
    assert sql(THEIRS) == [("mine", 4, 30, 7, 10, 4)]


def test_add_keeps_what_a_crashed_writer_left_in_its_log(tiny, run):
    crash_after(ANALYST)
    assert run(*ADD).exit_code == 0
    assert sql(THEIRS) == [("mine", 3, 30, 7, 10, 4)]


def test_a_log_without_its_database_is_not_replayed_into_a_new_one(tiny, run):
    crash_after("create table notes as select 1")
    DB.unlink()
    assert "belongs to a database that is gone" in run(*BUILD).stderr
    assert not DB.exists()


def test_a_first_build_moves_in_beside_the_analysts_tables():
    sql("create table orders as from 'ratings.csv'")
    recsys_sql.build(ratings="orders", select=["popular"])
    assert sql("select (select count(*) from orders), count(*) from ratings") == [(4, 4)]


@pytest.mark.parametrize(
    ("name", "statement"),
    [
        ("main.ratings", "create table Ratings as select 1"),
        ("main.items", "create view items as select 1"),
        ("main.search", "create macro search(a, b, c) as table select 1"),
        ("recsys_raw.ratings", "create table recsys_raw.ratings as select 1"),
        (
            "recsys_raw.added",
            "create table recsys_raw.added (a int); comment on table recsys_raw.added is 'x'",
        ),
        ("recsys_meta.build", "create table recsys_meta.build as select 1"),
        ("recsys_meta.settings", "create view recsys_meta.settings as select 1"),
    ],
)
def test_a_first_build_takes_no_name_from_the_analyst(refused, name, statement):
    sql(f"create schema recsys_raw; create schema recsys_meta; {statement}")
    assert name in refused(*BUILD)


@pytest.mark.parametrize(
    ("name", "statement"),
    [
        ("main.ratings", "create or replace view ratings as from recsys_raw.ratings"),
        ("main.items", "create or replace table items as from items where item_id > 10"),
        ("main.search", "create or replace macro search(a) as table (select 1), (a, b) as table (select 2)"),
        ("recsys_raw.tags", "create or replace table recsys_raw.tags as select 1"),
        ("recsys_raw.incoming_ratings", "create table recsys_raw.incoming_ratings as select 1"),
    ],
)
def test_a_rebuild_does_not_overwrite_the_analysts_replacement(tiny, refused, name, statement):
    sql(statement)
    assert name in refused(*BUILD)


def test_add_does_not_write_into_the_analysts_replacement(tiny, refused):
    sql("create or replace table recommendations as from recommendations where rank = 1")
    assert "main.recommendations" in refused(*ADD)


@pytest.mark.parametrize("kind", ["csv", "sqlite", "empty"])
def test_a_file_that_is_not_duckdb_is_left_alone(refused, kind):
    DB.write_text(RATINGS * (kind == "csv"))
    if kind == "sqlite":
        with closing(sqlite3.connect(DB)) as con:
            con.execute("create table notes (note)")
    assert "not a DuckDB database" in refused(*BUILD)
    assert "not a DuckDB database" in refused(*ADD)


def test_a_folder_is_left_alone(run):
    DB.mkdir()
    assert "not a DuckDB database" in run(*BUILD).stderr
    assert list(DB.iterdir()) == []


@pytest.mark.parametrize("command", [BUILD, ADD, ("recommend", "--user", 1)])
def test_a_newer_format_is_refused(tiny, refused, command):
    sql("update recsys_meta.build set format_version = 99")
    assert "format version 99" in refused(*command)


@pytest.mark.parametrize(("command", "why"), [(BUILD, "left alone"), (("add", "ratings.csv"), "holds no recommender")])
def test_a_file_whose_record_is_empty_is_refused(tiny, refused, command, why):
    sql("delete from recsys_meta.build")
    assert why in refused(*command)


def test_a_bad_input_changes_nothing(tiny, refused):
    Path("ratings.csv").write_text(RATINGS + "4,10,good\n")
    assert "line 6" in refused(*BUILD)


def test_a_failing_model_changes_nothing(tiny, refused):
    Path("models").mkdir()
    Path("models/broken.sql").write_text("select missing from {{ ref('items') }}")
    assert "broken.sql" in refused(*BUILD, "--select", "marts", "--models", "models")


def test_a_link_stays_a_link_and_the_file_keeps_its_mode(tiny, run):
    real = DB.rename("real.duckdb")
    real.chmod(0o640)
    DB.symlink_to(real)
    assert (run(*ADD).exit_code, run(*BUILD).exit_code) == (0, 0)
    assert (DB.is_symlink(), real.stat().st_mode & 0o777) == (True, 0o640)
    assert sql("select count(*) from ratings", real) == [(5,)]


@pytest.mark.skipif(os.geteuid() != 0, reason="only root may give a file away")
def test_the_file_keeps_its_owner(tiny, run):
    os.chown(DB, 1234, 5678)
    assert run(*ADD).exit_code == 0
    assert (DB.stat().st_uid, DB.stat().st_gid) == (1234, 5678)


@pytest.mark.skipif(os.geteuid() == 0, reason="root may write any file")
def test_a_read_only_file_is_not_replaced(tiny, refused):
    DB.chmod(0o444)
    assert "read-only" in refused(*BUILD)


def test_adding_again_and_again_does_not_keep_the_file_growing(run):
    run(*BUILD)
    sizes = []
    for _ in range(10):
        assert run(*ADD).exit_code == 0
        sizes.append(DB.stat().st_size)
    assert max(sizes[5:]) <= 1.1 * max(sizes[:5])


@pytest.mark.exhaustive
def test_the_file_does_not_keep_growing(run):
    sizes = []
    for command in [BUILD, ADD] * 5:
        assert run(*command).exit_code == 0
        sizes.append(DB.stat().st_size)
    assert max(sizes[6:]) <= 1.1 * max(sizes[:6])


def test_a_reader_blocks_nothing_and_sees_new_data_once_it_reconnects(tiny, run):
    count = "con.execute('select count(*) from ratings').fetchall()[0][0]"
    Path("ratings.csv").write_text(RATINGS + "4,10,5\n")
    with held(read_only=True) as (_, ask):
        assert (run(*ADD).exit_code, ask(count)) == (0, "4")
        assert ask(f"con.close() or (con := connect()) and {count}") == "5"
        assert (run(*BUILD).exit_code, ask(count)) == (0, "5")
        assert ask(f"con.close() or (con := connect()) and {count}") == "6"


@pytest.mark.parametrize("command", [BUILD, ADD, ("recommend", "--user", 1)])
def test_a_writer_that_holds_the_file_is_named(tiny, refused, command):
    with held(read_only=False) as (pid, _):
        assert f"(PID {pid}). Close it there" in refused(*command)


def test_a_reader_that_blocks_recovery_is_named(tiny, refused):
    crash_after("create table notes as select 1")
    with held(read_only=True) as (pid, _):
        assert f"(PID {pid}). Disconnect it once" in refused(*BUILD)


def test_a_writer_in_the_same_program_loses_nothing(tiny):
    with closing(duckdb.connect(DB)) as notebook:
        with pytest.raises(RecsysError, match="another connection in this program"):
            recsys_sql.build(select=["popular"])
        notebook.execute("create table notes as select 1")
    assert sql("from notes") == [(1,)]


def test_a_reader_in_the_same_program_blocks_nothing(tiny):
    with recsys_sql.connect() as reader, recsys_sql.connect() as file:
        file.add(user=9, rate=[{"item_id": 10, "rating": 4}])
        assert [len(each.query("from ratings")) for each in (reader, file)] == [4, 5]


def test_a_build_says_once_what_the_last_one_had_and_it_lacks(run):
    Path("models").mkdir()
    Path("items.csv").write_text("item,title\n10,Ten\n")
    more = ("--items", "items.csv", "--models", "models", "--set", "mart_size=3")
    assert "Unlike" not in run(*BUILD, *more).stderr + run(*BUILD, *more, "--set", "mart_size=4").stderr
    lost = f"without the items of items.csv, the models in {Path('models').resolve()}, mart_size=4."
    assert lost in run(*BUILD).stderr
    assert "Unlike" not in run(*BUILD).stderr


def test_the_summary_and_the_file_account_for_every_row(tiny, run):
    run(*ADD)
    Path("ratings.csv").write_text(RATINGS + "1,10,2\n2,20,good\n")
    Path("items.csv").write_text("item,title\n10,Ten\n10,Ten\n20,Twenty\n")
    said = run(*BUILD, "--items", "items.csv", "--skip-bad-rows", "--set", "mart_size=3").stderr
    assert "items.csv: 3 rows read, 2 loaded, 1 repeated, 0 rejected." in said
    assert "ratings.csv: 6 rows read, 5 loaded, 1 rejected (see recsys_raw.rejects)." in said
    assert "5 ratings from 1 to 5 (5 loaded + 1 added - 1 superseded) by 4 users; 3 items." in said
    counts = sql("select kind, rows_read, rows_loaded, rows_rejected from recsys_raw.sources order by kind")
    assert counts == [("added", 1, 1, 0), ("items", 3, 2, 0), ("ratings", 6, 5, 1)]
    recorded = "select format_version, value from recsys_meta.build, recsys_meta.settings where name = 'mart_size'"
    assert sql(recorded) == [(1, "3")]


def test_a_build_ends_with_a_command_that_works(run):
    hint = run(*BUILD, "--db", "shop.duckdb").stderr.splitlines()[-1]
    assert hint == "Next: recsys-sql recommend --user 1 --db shop.duckdb"
    assert run(*hint.split()[2:]).exit_code == 0
