"""A file that an earlier release built keeps working. The release is taken from git's history."""

import io
import subprocess
import sys
import tarfile
from importlib.util import find_spec

import pandas as pd
import pytest
from cases import exhaustive

import recsys_sql
from recsys_sql.settings import ROOT, SAMPLE

RELEASES = {
    "0.1.0": "965a76e",
    "0.2.0": "e69e5b3",
    "0.3.0": "5e5a711",
    "0.4.0": "4600a5d",
    "0.5.0": "2b15f9a",
    "0.6.0": "132ccfc",
    "0.7.0": "7a914a0",
    "0.8.0": "77efe42",
    "0.9.0": "13df279",
    "0.10.0": "a304b7b",
    "0.11.0": "9be0545",
    "0.12.0": "acabd3b",
    "0.13.0": "69037af",
}
OLDEST, *LATER = RELEASES
OLD_WORK = """
import os, recsys_sql, sys
assert recsys_sql.__file__.startswith(os.getcwd()), "today's code was imported"
recsys_sql.build(sys.argv[1], db=sys.argv[2], select=["hybrid", "predict", "marts"])
with recsys_sql.connect(sys.argv[2]) as file:
    file.add(user=9001, rate={"Alien": 5})
    file.recommend(users=[42, 9001]).to_pickle(sys.argv[3])
"""


def as_released(release, program, *arguments):
    archive = subprocess.run(["git", "-C", ROOT, "archive", RELEASES[release]], capture_output=True, check=False)
    if archive.returncode:
        pytest.skip("needs the repository's history")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as tree:
        tree.extractall(release, filter="data")
    subprocess.run([sys.executable, "-c", program, *arguments], cwd=release, check=True)


@pytest.mark.parametrize("release", [OLDEST, *map(exhaustive, LATER)])
def test_an_earlier_releases_file_answers_adds_evaluates_and_rebuilds(release, tmp_path, monkeypatch):
    monkeypatch.setattr(recsys_sql.api, "MANY_USERS", 10)
    as_released(release, OLD_WORK, SAMPLE, tmp_path / "recsys.duckdb", tmp_path / "then.pickle")
    with recsys_sql.connect() as file:
        assert len(file.audience(item=1, method="hybrid")) == 10
        pd.testing.assert_frame_equal(file.recommend(users=[42, 9001]), pd.read_pickle("then.pickle"))
        file.add(user=9002, rate={"Up": 4})
        assert len(file.query("from recommendations where user_id > 9000")) == 40
        if find_spec("sqlglot"):
            assert "result_similar_items" in file.compile_for_spark()
        assert len(file.rules(min_support=0.05)) > 0
        assert len(file.recommend(all=True)) == 10 * len(file.query("from user_stats"))
        assert file.evaluate(["covisit"]).ndcg[0] > 0.05
        assert file.evaluate(["predict"], split="random", folds=2).rmse[0] < 1.2
        file.add(pd.DataFrame([{"user": 9002, "item": 1, "rating": 4, "timestamp": 2e9, "mood": "a new column"}]))
        before = file.query("from ratings order by all")
        file.build(select=["ease"])
        pd.testing.assert_frame_equal(file.query("from ratings order by all"), before)
        assert len(before) == 24199 + 3


@pytest.mark.exhaustive
@pytest.mark.skipif(not find_spec("sqlglot"), reason="needs the spark extra")
def test_the_oldest_releases_file_of_repeat_purchases_is_printed_for_spark(tmp_path):
    (tmp_path / "orders.csv").write_text("user,item,time\n1,a,1\n1,a,2\n1,b,3\n2,a,1\n2,c,5\n")
    as_released(OLDEST, "import recsys_sql; recsys_sql.build('../orders.csv', db='../recsys.duckdb')")
    with recsys_sql.connect() as file:
        assert "result_recommendations" in file.compile_for_spark()
