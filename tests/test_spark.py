"""The Spark engine, judged against DuckDB. All tests that need Spark share one local session."""

import re
import shutil
import sys
from importlib.util import find_spec
from pathlib import Path

import duckdb
import pandas as pd
import pytest
from cases import exhaustive

import recsys_sql
from recsys_sql import spark as engine
from recsys_sql.errors import RecsysError
from recsys_sql.inputs import Sources
from recsys_sql.project import Project
from recsys_sql.settings import SAMPLE
from recsys_sql.spark.session import has_java, session

METHODS = ["covisit"]
SHORT_JOB = {"select": [*METHODS, "marts"], "settings": {"default_method": "covisit", "similar_method": "covisit"}}
FURTHER = [name for name in Project().methods if name not in METHODS]
HAS_EXTRA = all(map(find_spec, ("pyspark", "pyarrow", "sqlglot")))
# On so little data, planning and compiling are all the cost.
QUICK = {
    "spark.buffer.pageSize": "256k",
    "spark.driver.memory": "2g",
    "spark.driver.extraJavaOptions": "-Xms2g -XX:MetaspaceSize=512m -XX:+UseSerialGC "
    "-XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=256m",
    "spark.sql.artifact.isolation.enabled": "false",
    "spark.shuffle.compress": "false",
    "spark.sql.adaptive.enabled": "false",
    "spark.sql.codegen.cache.maxEntries": "2000",
    "spark.sql.constraintPropagation.enabled": "false",
    "spark.sql.shuffle.partitions": "2",
    "spark.sql.ui.explainMode": "simple",
    "spark.sql.maxPlanStringLength": "100",
}
USERS = 60
HEADER = "user_id,item_id,rating,timestamp\n"

pytestmark = [pytest.mark.spark, pytest.mark.xdist_group("spark")]
needs_extra = pytest.mark.skipif(not HAS_EXTRA, reason="needs the spark extra")


@pytest.fixture(scope="module")
def spark():
    if not (HAS_EXTRA and has_java()):
        pytest.skip("needs the spark extra and Java")
    with session("local[2]", QUICK) as running:
        yield running


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """The sample with only its first users' ratings, as Spark is slow to list everyone's items."""
    folder = shutil.copytree(SAMPLE, tmp_path_factory.mktemp("source"), dirs_exist_ok=True)
    pd.read_csv(SAMPLE / "ratings.csv").query(f"userId <= {USERS}").to_csv(folder / "ratings.csv", index=False)
    return folder


@pytest.fixture(scope="module")
def results(spark, source, tmp_path_factory):
    """The folder of one job, with the marts."""
    return Path(engine.build(source, output=tmp_path_factory.mktemp("results"), **SHORT_JOB))


@pytest.fixture(scope="module")
def further_results(spark, source, tmp_path_factory):
    return Path(engine.build(source, output=tmp_path_factory.mktemp("further"), select=[*FURTHER, "marts"]))


@pytest.fixture(scope="module")
def twin(built, source):
    """The same built by DuckDB."""
    with recsys_sql.connect(built("twin", source, **SHORT_JOB)) as file:
        yield file


@pytest.fixture(scope="module")
def further_twin(built, source):
    with recsys_sql.connect(built("further_twin", source)) as file:
        yield file


def assert_alike(file, sql, parquet, *, key, ignore=()):
    """The same rows from both engines, with fractions within 1e-6."""
    expected = file.query(f"from ({sql}) order by {key}").drop(columns=list(ignore))
    found = file.query(f"from '{parquet}/*.parquet' order by {key}").drop(columns=list(ignore))
    assert list(found) == list(expected)
    assert len(found) == len(expected) > 0
    for name, column in expected.items():
        if column.dtype.kind == "f":
            assert found[name].tolist() == pytest.approx(column.tolist(), abs=1e-6, rel=0, nan_ok=True), name
        else:
            assert found[name].astype(str).fillna("").tolist() == column.astype(str).fillna("").tolist(), name


def everyone(file, method):
    users = file.query("select user_id from user_stats").user_id.tolist()
    return f"from recommend_many({users}, method := '{method}', n := 20)"


@pytest.mark.parametrize("method", [*METHODS, *map(exhaustive, FURTHER)])
def test_each_method_lists_the_same_items_with_the_same_scores(request, method):
    results, twin = (request.getfixturevalue("further_" * (method in FURTHER) + name) for name in ("results", "twin"))
    # Between exactly equal terms, which these two have, each engine's own hash picks the one a reason names.
    ignore = ["reason"] * (method in ("rules", "user_based"))
    lists = results / f"recommendations_{method}"
    assert_alike(twin, everyone(twin, method), lists, key="user_id, rank", ignore=ignore)


@pytest.mark.parametrize(
    ("table", "key"),
    [
        ("recommendations", "user_id, rank"),
        ("similar_items", "item_id, rank"),
        ("items", "item_id"),
        ("item_genres", "item_id, genre"),
        ("item_stats", "item_id"),
        ("user_stats", "user_id"),
    ],
)
def test_marts_and_cleaned_inputs_are_the_same(twin, results, table, key):
    assert_alike(twin, f"from {table}", results / table, key=key)


@pytest.mark.exhaustive
def test_the_default_marts_are_the_same(further_twin, further_results):
    keys = {"recommendations": "user_id, rank", "similar_items": "item_id, rank"}
    for table, key in (keys | {"association_rules": "antecedent, consequent"}).items():
        assert_alike(further_twin, f"from {table}", further_results / table, key=key)


@pytest.mark.exhaustive
def test_a_folder_of_parquet_with_text_ids_repeats_and_no_stars_gives_the_same_lists(spark, run):
    duckdb.execute(f"""
        copy (
            select 'u' || userId % 97 as buyer, '0' || movieId as sku,
                make_timestamp(timestamp * 1000000) as ts
            from '{SAMPLE}/ratings.csv' where userId < 200
        ) to 'orders' (format parquet, per_thread_output)
    """)
    genres = [repr(["Kids' Corner", "Toys, Games"]), repr([{"id": 1, "name": "War"}]), "[Drama, War]", "War; Crime"]
    genres += ['{War,"Science Fiction"}', '[\n  "Com\\u00e9die"\n]', "NA"]
    pd.DataFrame({"sku": [f"0{n}" for n in range(1, 8)], "genres": genres}).to_parquet("items.parquet")
    common = ["--items", "items.parquet", "--map", "user=buyer", "--select", "covisit"]
    [part] = Path("orders").iterdir()
    assert run("build", "--ratings", part, *common).exit_code == 0
    folder = run("build", "--engine", "spark", "--ratings", "orders", *common).stdout.strip()
    with recsys_sql.connect() as file:
        lists = Path(folder, "recommendations_covisit")
        assert_alike(file, everyone(file, "covisit"), lists, key="user_id, rank")
        assert len(file.query("from item_genres")) == 10
        assert_alike(file, "from item_genres", Path(folder, "item_genres"), key="item_id, genre")


@pytest.mark.exhaustive
def test_the_printed_sql_runs_in_order_without_the_wrapper(spark, run, sample, sample_file, tmp_path):
    printed = run("compile", "--dialect", "spark", "ease.neighbours", "--db", sample_file).stdout
    for view in spark.catalog.listTables():
        spark.catalog.dropTempView(view.name)
    for kind, columns in (("ratings", "*, rowid"), ("items", "*"), ("tags", "*")):
        path = str(tmp_path / f"{kind}.parquet")
        sample.con.sql(f"select {columns} from recsys_raw.{kind}").write_parquet(path)
        frame = spark.read.parquet(path)
        times = {name: frame[name].cast("timestamp") for name in frame.columns if name.endswith("_at")}
        frame.withColumns(times).createOrReplaceTempView(f"recsys_raw_{kind}")
    spark.sql(f"set work={tmp_path}")
    for statement in printed.split(";\n")[:-1]:
        if fitted := re.search(r'fit\(spark, "(.+)", work\)', statement):
            engine.fit(spark, fitted[1], str(tmp_path))
        spark.sql(statement)
    assert_alike(sample, "from ease.neighbours", tmp_path / "result", key="item_id, rank")


@needs_extra
def test_the_whole_job_is_printed_without_java(run, sample_file, monkeypatch):
    monkeypatch.setenv("JAVA_HOME", "nowhere")
    printed = run("compile", "--dialect", "spark", "--db", sample_file).stdout
    written = re.findall(r"DIRECTORY '\$\{work}/(\w+)'", printed)
    order = [written.index(name) for name in ("main_items", "ease_neighbours", "result_recommendations")]
    assert order == sorted(order)
    assert written[-1] == "result_similar_items"


@pytest.mark.exhaustive
def test_a_failed_job_leaves_the_previous_results_whole(results, run):
    output = shutil.copytree(results.parent, Path("output"))
    before = {path: path.stat().st_mtime_ns for path in output.rglob("*")}
    Path("models").mkdir()
    Path("models/item_genres.sql").write_text(
        "{{ config(materialized='table') }}select item_id, error('no more')::varchar as genre, 1 as place "
        "from recsys_raw.ratings"
    )
    failed = run(
        "build",
        SAMPLE / "ratings.csv",
        "--select",
        "popular",
        "--engine",
        "spark",
        "--output",
        output,
        "--models",
        "models",
    )
    assert failed.exit_code == 1
    assert "no more" in failed.stderr
    assert {path: path.stat().st_mtime_ns for path in output.rglob("*")} == before


def test_load_makes_a_small_file_of_marts_and_keeps_the_analysts_tables(results, twin, run):
    with duckdb.connect("marts.duckdb") as con:
        con.execute("create table notes as select 1 as mine")
    assert [run("load", folder).exit_code for folder in (results, results.parent)] == [0, 0]
    first = "select title from recommendations where user_id = 42 order by rank"
    with duckdb.connect("marts.duckdb", read_only=True) as con:
        assert con.sql(first).fetchall() == twin.con.sql(first).fetchall()
        assert con.sql("from notes").fetchall() == [(1,)]


def test_the_loaded_file_answers_queries_and_says_what_it_cannot(results, run):
    run("load", results)
    counted = run("query", "select count(*) as n from recommendations", "--db", "marts.duckdb", "--format", "csv")
    assert counted.stdout.split() == ["n", str(20 * USERS)]
    assert "`recsys-sql query`" in run("recommend", "--user", 42, "--db", "marts.duckdb").stderr


def test_loading_a_smaller_run_keeps_the_other_marts_and_says_so(results, run):
    run("load", results)
    shutil.copytree(results / "items", "work/result_items")  # as the printed SQL leaves it
    assert "similar_items" in run("load", "work").stderr.partition("This run has no")[2]
    with duckdb.connect("marts.duckdb", read_only=True) as con:
        assert con.sql("select count(*) from recommendations").fetchall() == [(20 * USERS,)]


def test_load_leaves_a_full_recommender_alone(results, own_copy, run):
    before = own_copy.read_bytes()
    assert "that load did not make" in run("load", results, "--db", own_copy).stderr
    assert own_copy.read_bytes() == before


def test_load_ignores_the_work_of_a_killed_job(run):
    Path("output/_work_0123abcd/_results/items").mkdir(parents=True)
    assert "holds no finished Spark job" in run("load", "output").stderr


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        (HEADER + "1,2,good,5\n1,3,4,5\n", 'column "rating" holds "good"'),
        exhaustive(HEADER + "1,2,4,5,6\n", "does not fit the header: 1,2,4,5,6"),
        exhaustive(HEADER + "1,4.00638E+12,4,5\n", "a spreadsheet has rounded"),
        (HEADER + "1,2,4,5\n\\N,2,4,5\n", "1 of the 2 rows .* the user has no id"),
        exhaustive("user,item\n1,2\nCustomer ID,Product-ID\n", "the header is repeated"),
        (HEADER, "no readable rows"),
        ("a,b\n1,2\n", "--map user=COLUMN"),
        (HEADER + "1,2,4,31/01/2024\n", "needs times like 2024-01-31"),
        exhaustive(HEADER + "1,2,4,45322\n", "has day numbers"),
        exhaustive(HEADER + "Zoë,2,4,5\n", "is not in UTF-8"),
        exhaustive("Exported today\n" + HEADER + "1,2,4,5\n", "must be its header"),
    ],
)
def test_unreadable_ratings_are_explained(spark, text, complaint):
    Path("ratings.csv").write_text(text, "cp1252")
    with pytest.raises(RecsysError, match=complaint):
        engine.build(ratings="ratings.csv")


@pytest.mark.exhaustive
def test_a_european_spreadsheets_csv_reads_as_a_plain_one(spark, tmp_path):
    from recsys_sql.spark import reading

    lines = ["Customer ID;SKU;Stars;Date;Order ID", "7;NA;4,5;20240131.0;NULL", "7;A2;3;202401310000;NULL", ";;;;"]
    Path("my ratings.csv").write_text("\r\n".join(lines), "utf-8-sig")
    views = reading.load(spark, {"ratings": "my ratings.csv"}, Sources(), str(tmp_path / "work"))
    rows = views["recsys_raw_ratings"].selectExpr("user_id", "item_id", "rating", "string(rated_at)", "basket_id")
    day = "2024-01-31 00:00:00"
    assert list(map(tuple, rows.collect())) == [(7, "NA", 4.5, day, None), (7, "A2", 3, day, None)]


@needs_extra
@pytest.mark.exhaustive
def test_sql_printed_with_other_settings_is_for_the_files_own_data(run):
    Path("orders.csv").write_text("user,item\nann,a\nann,b\nbo,a\n")
    run("build", "orders.csv", "--select", "popular")
    printed = run("compile", "--dialect", "spark", "--set", "hybrid_ease=0").stdout
    assert "user_id STRING, item_id STRING" in printed
    assert "covisit_neighbours" in printed
    assert "spark.fit(" not in printed


def test_without_the_extra_it_says_what_to_install(run, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyspark", None)
    assert 'pip install ".[spark]"' in run("build", SAMPLE, "--engine", "spark").stderr


@needs_extra
def test_without_java_it_says_what_to_install(run, monkeypatch):
    monkeypatch.setenv("JAVA_HOME", "nowhere")
    assert (
        "needs Java 17 or later, and there is none in JAVA_HOME=nowhere"
        in run("build", SAMPLE, "--engine", "spark").stderr
    )


@pytest.mark.parametrize("arguments", [("--engine", "spark", "--db", "x.duckdb"), ("--master", "local")])
def test_an_option_of_the_other_engine_is_refused(run, arguments):
    assert "does not apply with --engine" in run("build", SAMPLE, *arguments).stderr
