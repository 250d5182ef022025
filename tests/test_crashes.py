"""Whatever stops a build or an add, the file is the old one or the new one, whole."""

import random
import resource
import shutil
import signal
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import duckdb
import pytest
from cases import exhaustive
from filelock import FileLock

DB = Path("recsys.duckdb")
PROGRAM = [sys.executable, "-m", "recsys_sql"]
SELECT = ["--select", "popular", "--select", "marts"]
COMMANDS = {"build": ["build", "new.csv", *SELECT], "add": ["add", "new.csv"]}
STATE = ["ratings", "user_stats", "recommendations", "recommend(2)", "notes"]


def state():
    with closing(duckdb.connect(DB, read_only=True)) as con:
        return [con.execute(f"from {relation} order by all").fetchall() for relation in STATE]


def stopped(name, step, delay, command):
    script = Path(__file__).with_name("stopped.py")
    arguments = [sys.executable, script, name, str(step), str(delay), *command]
    return subprocess.run(arguments, capture_output=True, text=True, check=False)


def beside():
    return {path.name for path in Path().glob(f"{DB}.*")} - {f"{DB}.recsys-lock"}


@pytest.fixture
def old(built):
    """The bytes of a small built file with a table of the analyst's. New ratings wait in new.csv."""
    Path("old.csv").write_text("user,item,rating\n1,10,5\n1,20,3\n2,10,4\n3,30,1\n")
    Path("new.csv").write_text("user,item,rating\n2,20,5\n4,10,2\n4,30,4\n")
    shutil.copy(built("before_a_crash", "old.csv", select=["popular", "marts"]), DB)
    with closing(duckdb.connect(DB)) as con:
        con.execute("create table notes as select 'mine' as note")
    return DB.read_bytes()


@pytest.mark.parametrize("name", [exhaustive("build"), "add"])  # both swap alike
def test_kill_9_at_25_seeded_points_leaves_the_old_file_or_the_new(old, run, name):
    steps = int(stopped("SIGKILL", 0, 0, COMMANDS[name]).stdout)
    new, chance = state(), random.Random(name)
    spread = [(1 + int((part + chance.random()) * (steps - 5) / 20), chance.random() / 200) for part in range(20)]
    round_the_swap = [(step, 0) for step in range(steps, steps - 5, -1)]
    swapped = []
    for step, delay in round_the_swap + spread[::-1]:
        DB.write_bytes(old)
        assert stopped("SIGKILL", step, delay, COMMANDS[name]).returncode == -signal.SIGKILL
        swapped.append(DB.read_bytes() != old)
        assert not Path(f"{DB}.wal").exists()
        assert not swapped[-1] or state() == new
    assert set(swapped) == {True, False}
    assert run(*COMMANDS[name]).exit_code == 0
    assert (state(), beside()) == (new, set())


@pytest.mark.parametrize("name", COMMANDS)
def test_ctrl_c_leaves_the_old_file_and_no_litter(old, name):
    for step in (12, 50):
        result = stopped("SIGINT", step, 0.001, COMMANDS[name])
        assert (result.returncode, result.stderr.splitlines()[-1]) == (1, "Aborted!")
        assert (DB.read_bytes(), beside()) == (old, set())


def test_a_stop_during_the_imports_prints_no_traceback():
    script = """if True:
        import os, runpy, signal, sys
        sys.addaudithook(lambda event, about: about[:1] == ("duckdb",) and os.kill(os.getpid(), signal.SIGTERM))
        runpy.run_module("recsys_sql", run_name="__main__")
    """
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=False)
    assert (result.returncode, result.stderr) == (1, "Aborted!\n")


@pytest.mark.parametrize("where", ["input", "model"])
def test_ctrl_c_stops_a_long_query(old, where):
    endless = "select 1 as user_id, sum(hash(range)) as item_id from range(1e15::bigint)"
    Path("models").mkdir()
    Path("models/endless.sql").write_text("{{ config(materialized='table') }}\n" + endless)
    source = ["--ratings", endless] if where == "input" else ["--models", "models"]
    result = stopped("SIGINT", 1, 2, ["build", *source, *SELECT, "--threads", "1"])
    assert (result.returncode, result.stderr.splitlines()[-1]) == (1, "Aborted!")
    assert (DB.read_bytes(), beside()) == (old, set())


@pytest.mark.parametrize("name", COMMANDS)
@pytest.mark.parametrize("room", [0.5, 1.0], ids=["while copying", "while writing"])
def test_a_full_disk_leaves_the_old_file_and_no_litter(old, name, room):
    chance = random.Random(0)
    reviews = "".join(f"{user},10,4,{chance.randbytes(50_000).hex()}\n" for user in range(len(old) // 50_000))
    Path("new.csv").write_text("user,item,rating,review\n" + reviews)
    limit = (int(room * len(old)),) * 2
    result = subprocess.run(
        PROGRAM + COMMANDS[name],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, limit),
        capture_output=True,
        text=True,
        check=False,
    )
    assert (result.returncode, DB.read_bytes(), beside()) == (1, old, set())
    assert "File too large" in result.stderr
    assert "Traceback" not in result.stderr


def test_builds_and_adds_at_once_take_turns_and_lose_nothing(old):
    adds = [["add", "--user", user, "--item", "10", "--rating", "4"] for user in "78"]
    builds = [COMMANDS["build"], ["build", *SELECT]]
    with FileLock(f"{DB}.recsys-lock"):
        writers = [subprocess.Popen(PROGRAM + c, stderr=subprocess.PIPE, text=True) for c in adds + builds]
        assert all("Waiting" in writer.stderr.readline() for writer in writers)
    said = [writer.communicate()[1] for writer in writers]
    assert [writer.returncode for writer in writers] == [0] * 4, said
    ratings, _, lists, _, notes = state()
    assert [row[:2] for row in ratings] == [(2, 20), (4, 10), (4, 30), (7, 10), (8, 10)]
    assert ({row[0] for row in lists}, notes) == ({2, 4, 7, 8}, [("mine",)])
