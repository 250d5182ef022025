"""Files of ids, as --users, --only-items and --except-items take them."""

import gzip
from pathlib import Path

import duckdb
import pytest

from recsys_sql.errors import RecsysError
from recsys_sql.inputs import read_ids


def saved(content, name="ids.csv"):
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    return name


@pytest.mark.parametrize(
    "content",
    [
        "42\n007\nzoë",
        "\ufeff 42 \r\n\r\n007\r\nzoë\r\n42\r\n",
        "42\r007\rzoë\r",
        '"42"\n"007"\n"zoë"\n',
        "42,\n007,\n,\nzoë,\n",
        "userId\n42\n007\nzoë\n",
        "ID\n42\n007\nzoë\n",
        ",movieId\n0,42\n1,007\n2,zoë\n",
        'title,item_id\n"Matrix, The",42\nUp,007\nNo id\nCars,zoë\n',
        "id;Customer ID\n1;42\n2;007\n3;zoë\n".encode("cp1252"),
        "name\tid\na\t42\nb\t007\nc\tzoë\n".encode("utf-16"),
    ],
)
def test_ids_come_back_as_written_however_the_file_was_saved(content):
    assert read_ids(saved(content)) == ["42", "007", "zoë"]


def test_ids_that_our_csv_guarded_come_back_without_the_apostrophe(run, sample_file):
    run("query", "select unnest(['@ann', '-x', '''t Hooft']) as user_id", "--output", "ids.csv", "--db", sample_file)
    assert read_ids("ids.csv") == ["@ann", "-x", "'t Hooft"]


def test_an_empty_file_of_barred_items_bars_none(run, sample_file):
    asked = ("recommend", "--user", 42, "--db", sample_file)
    assert run(*asked, "--except-items", saved("item_id\n")).stdout == run(*asked).stdout != ""


def test_ids_may_be_gzipped():
    assert read_ids(saved(gzip.compress(b"1\n2\n"), "ids.txt.gz")) == ["1", "2"]


@pytest.mark.parametrize("columns", ["n as anything", "'x' as note, n as user_id", "n::double as item_id"])
def test_ids_may_be_a_column_of_parquet(columns):
    duckdb.execute(f"copy (select {columns} from unnest([7, null, 3]) as t(n)) to 'ids.parquet'")
    assert read_ids("ids.parquet") == ["7", "3"]


def test_the_role_chooses_between_a_user_and_an_item_column():
    name = saved("user_id,item_id\n1,10\n2,10\n")
    assert (read_ids(name, "user"), read_ids(name, "item")) == (["1", "2"], ["10"])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "holds no ids"),
        ("\n ,\n", "holds no ids"),
        ("user_id\n", "holds no ids"),
        ("1,2,3\n", "which column"),
        ("user_id,item_id\n1,10\n", "which column"),
        ("1\n2,3\n", "line 2"),
        ('1\n"2\n', "line 2"),
    ],
)
def test_a_file_without_one_clear_list_is_refused(content, message):
    with pytest.raises(RecsysError, match=message):
        read_ids(saved(content))


def test_a_missing_file_is_named():
    with pytest.raises(RecsysError, match=r"no file absent\.txt"):
        read_ids("absent.txt")
