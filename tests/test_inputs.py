"""Reading users' data into the raw tables."""

import gzip
import os
import random
import re
import subprocess
import sys
import zipfile
from contextlib import contextmanager, nullcontext
from datetime import UTC, date, datetime, timedelta
from functools import partial
from pathlib import Path

import duckdb
import pandas as pd
import pytest
from cases import exhaustive

from recsys_sql.errors import RecsysError
from recsys_sql.inputs import Sources, append, delimited, describe, files, load, read_ids, roles
from recsys_sql.inputs.lines import TextFile
from recsys_sql.settings import SAMPLE

RATINGS = "userId,movieId,rating,timestamp\n2,10,3.5,1000000000\n1,20,4,86400\n"
MOVIES = 'movieId,title,genres\n10,Amélie (2001),Comedy|Romance\n20,"Matrix, The (1999)",Action\n'
TAGS = "userId,movieId,tag,timestamp\n2,10,paris,86400\n"
BILLION, DAY_TWO = datetime(2001, 9, 9, 1, 46, 40), datetime(1970, 1, 2)
RATED = [(2, 10, 3.5, BILLION), (1, 20, 4.0, DAY_TWO)]
LISTED = [(10, "Amélie (2001)", "Comedy|Romance"), (20, "Matrix, The (1999)", "Action")]
MANY = "user,item,rating\n" + "1,2,3\n" * 150_000


class Database:
    """A connection, with shorthand for writing files, loading them and looking at the result."""

    def __init__(self):
        self.con = duckdb.connect()

    def write(self, name, content):
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    def load(self, ratings=None, items=None, tags=None, **options):
        texts = {"ratings": ratings, "items": items, "tags": tags}
        paths = {kind: self.write(f"{kind}.csv", text) for kind, text in texts.items() if text is not None}
        load(self.con, Sources(**paths, **options))

    def add(self, ratings, **options):
        return append(self.con, Sources(ratings=self.write("new.csv", ratings), **options))

    def rows(self, table, columns="*"):
        return self.con.execute(f"select {columns} from recsys_raw.{table} order by rowid").fetchall()

    def column(self, table, name):
        return [value for (value,) in self.rows(table, name)]

    def types(self, table):
        return {row[0]: row[1] for row in self.con.execute(f"describe recsys_raw.{table}").fetchall()}

    @property
    def rated(self):
        return self.rows("ratings", "user_id, item_id, rating, rated_at")

    @property
    def listed(self):
        return self.rows("items", "item_id, title, genres")


@pytest.fixture
def db(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Database()


def refused(*parts):
    return pytest.raises(RecsysError, match="(?s)" + ".*".join(map(re.escape, parts)))


# Layouts

LAYOUTS = {
    "latest": {"ratings.csv": RATINGS, "movies.csv": MOVIES, "links.csv": "movieId\n", "genome-tags.csv": ""},
    "kaggle": {
        "rating.csv": '"userId","movieId","rating","timestamp"\n'
        "2,10,3.5,2001-09-09 01:46:40\n1,20,4,1970-01-02 00:00:00\n",
        "movie.csv": MOVIES,
    },
    "course": {
        "rating_scores.csv": RATINGS.replace("movieId,rating", "Id_movie,rating_score"),
        "movies.csv": MOVIES.replace("movieId,title,genres", "Id_movie,name,categorys_class"),
    },
    "1m": {
        "ratings.dat": "2::10::3.5::1000000000\n1::20::4::86400\n",
        "movies.dat": "10::Amélie (2001)::Comedy|Romance\n20::Matrix, The (1999)::Action\n".encode("latin-1"),
        "users.dat": "1::F::1::10::48067\n",
    },
    "100k": {
        "u.data": "2\t10\t3.5\t1000000000\n1\t20\t4\t86400\n",
        "u.genre": "unknown|0\nAction|1\nComedy|2\nRomance|3\n\n",
        "u.item": "10|Amélie (2001)||||0|0|1|1\n20|Matrix, The (1999)||||1|1|0|0\n".encode("latin-1"),
    },
    "gzip": {"shop_ratings.csv.gz": gzip.compress(RATINGS.encode()), "Items.CSV": MOVIES},
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("source", ["data [1]", "data.zip"])
def test_each_layout_loads_alike_from_a_folder_or_a_zip(db, layout, source):
    with zipfile.ZipFile("data.zip", "w") as archive:
        for name, content in LAYOUTS[layout].items():
            archive.write(db.write(f"data [1]/{name}", content))
    db.load(source=source)
    assert (db.rated, db.listed) == (RATED, LISTED)


def test_tags_load_with_or_without_a_header(db):
    for text in (TAGS, "2::10::paris::86400\n"):
        db.load(tags=text)
        assert db.rows("tags") == [(2, 10, "paris", DAY_TWO)]


def test_colons_and_quotes_are_plain_text_between_double_colons(db):
    db.load(tags='2::10::"a: b::86400\n')
    assert db.column("tags", "tag") == ['"a: b']


def test_each_line_of_baskets_is_a_user_and_a_basket(db):
    db.load('milk, eggs,,\n\n"salt, fine"\n', baskets=True)
    expected = [(1, 1, "milk"), (1, 1, "eggs"), (3, 3, "salt, fine")]
    assert db.rows("ratings", "user_id, basket_id, item_id") == expected


@pytest.mark.parametrize("seed", range(12))
def test_baskets_with_no_quotes_are_read_as_a_plain_split_reads_them(db, seed):
    pick = random.Random(seed)
    delimiter, ending = pick.choice(",;\t"), pick.choice(["\n", "\r\n", "\r"])
    cells = ["milk", " eggs ", "crème", "007", "#1", "", " "]
    lines = [delimiter.join(pick.choices(cells, k=pick.randrange(5))) for _ in range(30)] + [f"tea{delimiter}jam"]
    db.load((pick.choice(["", "\ufeff"]) + ending.join(lines) + pick.choice(["", ending])).encode(), baskets=True)
    split = [(number, cell.strip()) for number, line in enumerate(lines, 1) for cell in line.split(delimiter)]
    assert db.rows("ratings", "basket_id, item_id") == [(number, item) for number, item in split if item]


@pytest.mark.parametrize("top", ["sep=,", "Item 1,Item 2,Item 3", "sep=,\nItem 1,Item 2,Item 3"])
@pytest.mark.parametrize("milk", ["milk", '"milk"'])
def test_what_a_spreadsheet_puts_above_baskets_is_no_basket(db, top, milk):
    db.load(f"{top}\n{milk},eggs,\ntea\n", baskets=True)
    first = top.count("\n") + 2
    assert db.rows("ratings", "basket_id, item_id") == [(first, "milk"), (first, "eggs"), (first + 1, "tea")]


@pytest.mark.parametrize(
    ("text", "items"),
    [
        ("1 22  3 \r\n4\r\n", ["1", "22", "3", "4"]),
        ("whole milk|tea\n7 up\n", ["whole milk", "tea", "7 up"]),
        ("whole milk\n7 8\n", ["whole milk", "7 8"]),
        ("a|b|c,7 8\n", ["a|b|c", "7 8"]),
        ("nuts, salted|a\nb|c\nd|e\n", ["nuts, salted", "a", "b", "c", "d", "e"]),
    ],
)
def test_spaces_and_bars_part_items_only_where_they_clearly_do(db, text, items):
    db.load(text, baskets=True)
    assert db.rows("ratings", "item_id::varchar") == [(item,) for item in items]


@pytest.mark.parametrize("mark", ["", "\ufeff"])
@pytest.mark.parametrize("padding", [0, 100])
@pytest.mark.parametrize("second", ["Item 1,Item 2,Item 3", "ITEM 1,ITEM 2", "item1,item2"])
def test_the_headers_of_joined_baskets_are_no_baskets(db, mark, padding, second):
    first = f"{mark}Item 1,Item 2\ntea,milk\n" + "tea\n" * padding
    db.load(f"{first}{mark}{second}\ntea,jam,egg\n", baskets=True)
    assert db.column("ratings", "item_id") == ["tea", "milk", *["tea"] * padding, "tea", "jam", "egg"]


@pytest.mark.parametrize("text", ["item1,item2,item3\nitem7\n", "B1,B2\ntea,jam\n", "item1,item2\nitem1,item2\n"])
def test_numbered_items_are_no_header(db, text):
    db.load(text, baskets=True)
    assert len(db.rated) == 4


def test_baskets_saved_as_one_column_are_refused(db):
    with refused("one cell", "milk,eggs"):
        db.load('"milk,eggs"\ntea\n"tea,jam"\n', baskets=True)


def test_baskets_without_the_option_point_to_it(db):
    with refused("no user or item column", "milk, eggs", "--map user=COLUMN", "--baskets"):
        db.load("milk,eggs\ntea\n")


def test_parquet_dataframes_tables_and_queries_load_alike(db):
    frame = pd.DataFrame(RATED, columns=["User ID", "item", "stars", "time"]).astype({"item": float})
    db.con.register("frame", frame)
    db.con.execute("create table mine as from frame; copy mine to 'mine.parquet'")
    for ratings in (frame, frame.set_index("User ID"), "mine.parquet", "main.mine", "select * from mine;"):
        load(db.con, Sources(ratings=ratings))
        assert db.rated == RATED


@pytest.mark.parametrize("clock", ["13:28:35", "1:28 PM", "1328", "1899-12-30 13:28:00", "1/1/1900 1:28 PM"])
def test_a_time_of_day_beside_a_date_does_not_pass_for_the_time(db, clock):
    with refused(f'"{clock}" has no date', "--map time=Date"):
        db.load(f"user,item,Date,time\n1,2,2017-01-01,{clock}\n")
    with refused("--map 'time=Sale Date'"):
        db.load(f"user,item,Sale Date,time\n1,2,2017-01-01,{clock}\n")
    with nullcontext() if clock.isdigit() else refused("--map 'time=Till Date'"):  # a number may be a counter
        db.load(f"user,item,Till Date,time\n1,2,2017-01-01,{clock}\n")
    db.load("user,item,Date,time\n1,2,2017-01-01,2017-01-01 13:28\n")
    assert db.rows("ratings", "hour(rated_at)") == [(13,)]


def test_purchases_with_a_few_ratings_are_told_how_to_keep_them_all(db):
    with refused('"rating" is empty', "--map rating="):
        db.load("user,item,rating\n1,2,5\n1,3,\n")


@pytest.mark.parametrize("nobody", ["", "NULL"])
def test_orders_with_no_customer_are_told_how_to_keep_them_all_but_not_to_mix_them_with_customers(db, nobody):
    orders = f"Invoice No,sku,CustomerID\n1,a,5\n2,a,{nobody}\n"
    db.load("Invoice No,sku,CustomerID\n1,a,5\n")
    with pytest.raises(RecsysError, match=r"table of rejects\.$"):
        db.add(orders)
    with refused('"CustomerID"', "--map 'user=Invoice No' --map 'basket=Invoice No'"):
        db.load(orders)
    db.load(orders, columns={"user": "Invoice No", "basket": "Invoice No"})
    assert db.rows("ratings", "user_id, basket_id") == [(1, 1), (2, 2)]


def test_a_series_and_a_column_of_periods_load_too(db):
    frame = pd.DataFrame({"user": [1, 1], "item": [3, 3], "month": pd.Period("2024-01"), "quantity": [2, 5]})
    load(db.con, Sources(ratings=frame.groupby(["user", "item", "month"]).quantity.sum()))
    assert db.rows("ratings", "user_id, item_id, quantity, month") == [(1, 3, 7, "2024-01")]
    with refused("a pandas DataFrame, not a list"):
        load(db.con, Sources(ratings=[(1, 3)]))


def test_a_query_cannot_carry_another_statement(db):
    with refused("single SELECT"):
        load(db.con, Sources(ratings="select 1 as user, 2 as item; create table t (x int)"))


def test_a_bad_row_of_a_dataframe_is_named_by_number(db):
    frame = pd.DataFrame({"user": [1, 2], "item": [3, 4], "rating": [5, float("inf")]})
    with refused("the ratings DataFrame, row 2", '"rating"', '"inf"'):
        load(db.con, Sources(ratings=frame))


@pytest.mark.parametrize(
    ("sources", "message"),
    [
        (Sources(), "Nothing to read"),
        (Sources("nowhere"), "nowhere does not exist"),
        (Sources(ratings="no.csv"), "no.csv is neither a file nor a table"),
        (Sources(ratings=Path("no.csv")), "No such file"),
        (Sources(ratings="select * from nothing"), "nothing does not exist"),
        (Sources("junk.zip"), "not a zip file"),
        (Sources("junk.csv.gz"), "cannot be unpacked"),
        (Sources("junk.parquet"), "junk.parquet cannot be loaded"),
        (Sources("junk.xlsx"), "Save it as CSV"),
        (Sources("junk.jsonl.gz"), "Save it as CSV"),
        (Sources("junk.tar.gz"), "Unpack it"),
        (Sources("junk.csv.bz2"), "Unpack it"),
    ],
)
def test_a_source_that_cannot_be_opened_says_why(db, sources, message):
    for suffix in ("zip", "csv.gz", "parquet", "xlsx", "jsonl.gz", "tar.gz", "csv.bz2"):
        db.write(f"junk.{suffix}", "junk" * 10)
    with refused(message):
        load(db.con, sources)


@contextmanager
def piped(text):
    reader, writer = os.pipe()
    with os.fdopen(reader):
        with os.fdopen(writer, "w") as stream:
            stream.write(text)
        yield f"/dev/fd/{reader}"


@pytest.mark.skipif(os.name != "posix", reason="needs /dev/fd")
def test_a_pipe_reads_as_a_file(db):
    with piped(RATINGS) as ratings, piped(MOVIES) as items, piped("user_id\n7\n8\n") as users:
        load(db.con, Sources(ratings, items=items))
        assert (db.rated, db.listed, read_ids(users)) == (RATED, LISTED, ["7", "8"])


@pytest.mark.parametrize(("name", "pack"), [("ratings.parquet.gzip", bytes), ("ratings.parquet.gz", gzip.compress)])
def test_compressed_parquet_is_parquet(db, name, pack):
    duckdb.sql("select 1 as user_id, 20 as item_id").write_parquet("plain.parquet", compression="gzip")
    Path(name).write_bytes(pack(Path("plain.parquet").read_bytes()))
    load(db.con, Sources(name))
    assert db.con.sql("select user_id, item_id from recsys_raw.ratings").fetchall() == [(1, 20)]


@pytest.mark.parametrize("names", [("ratings.csv", "orders.csv"), ("movies.csv", "feedback.csv")])
def test_a_folder_whose_ratings_are_in_doubt_asks(db, names):
    for name in names:
        db.write(f"data/{name}", RATINGS)
    with refused("--ratings FILE"):
        db.load(source="data")


def test_files_load_without_importing_pandas(db):
    script = (
        "import sys, duckdb; from recsys_sql.inputs import *; load(duckdb.connect(), Sources('data'));"
        "print({'pandas', 'numpy'} & set(sys.modules))"
    )
    for name, text in {"ratings": RATINGS, "movies": MOVIES, "tags": TAGS}.items():
        db.write(f"data/{name}.csv", text)
    script = f"import sys; sys.path.insert(0, {str(Path(__file__).parents[1])!r}); {script}"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"


# Columns


def test_purchases_load_by_their_usual_names(db):
    db.load(
        "household_id,order_id,product_id,qty,sales\n1,900,5,2,0.5\n",
        "product_id,department,category\n5,FOOD,ICE\n",
    )
    assert db.rows("ratings") == [(1, 5, None, 2, None, 900, None, 0.5)]
    assert db.rows("items") == [(5, None, None, "ICE", None, "FOOD")]


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["release_date", "Watched Date"], 1),
        (["loan_date", "due_date", "return_date"], 0),
        (["played_at", "play_time"], 0),
        (["order_time", "order_date"], 1),
        (["watch_time", "birth_date", "signup_date", "updated_at"], None),
    ],
)
def test_the_time_is_that_of_the_event(names, expected):
    assert roles.match("ratings", names, {}).get("time") == expected


def test_orders_with_no_customer_are_each_a_user(db):
    db.load("order_id,product\nA7,tea\n")
    assert db.rows("ratings", "user_id, basket_id") == [("A7", "A7")]


def test_a_map_beats_the_usual_names(db):
    columns = {"user": "Who", "item": "what", "items.item": "code", "quantity": "rating"}
    db.load("who,user,what,rating\n1,x,2,30\n", "code,id\n2,9\n", columns=columns)
    assert db.rows("ratings", "user_id, item_id, rating, quantity, user") == [(1, 2, None, 30, "x")]
    assert db.column("items", "item_id") == [2]


def test_a_map_to_nothing_leaves_the_column_as_an_extra(db):
    db.load("user,item,score\n1,2,high\n", columns={"rating": ""})
    assert db.rows("ratings", "rating, score") == [(None, "high")]


def test_a_file_with_no_header_is_mapped_by_position(db):
    db.load("5,book\n6,pen\n", columns={"user": "column1", "item": "column2"})
    assert db.rows("ratings", "user_id, item_id") == [(5, "book"), (6, "pen")]


@pytest.mark.parametrize(
    ("columns", "message"), [({"user": "uzer"}, 'no column "uzer"'), ({"film": "x"}, "not one of user, item")]
)
def test_a_mistyped_map_is_refused(db, columns, message):
    with refused(message):
        db.load(RATINGS, columns=columns)


def test_extra_columns_get_plain_types_and_safe_names(db):
    db.load(items="id,price,zip,stock,rowid,sold,since\n1,2,007,3,a,true,2020-01-31\n2,2.5,12,NA,b,False,\n")
    assert db.rows("items", "price, zip, stock, source_rowid, sold, since") == [
        (2.0, "007", 3, "a", True, date(2020, 1, 31)),
        (2.5, "12", None, "b", False, None),
    ]


def test_nested_columns_become_text(db):
    load(db.con, Sources(items="select 1 as id, ['a', 'b'] as genres, [1, 2] as sizes, {x: 1} as box"))
    assert db.rows("items", "genres, sizes, box") == [("a|b", "[1, 2]", "{'x': 1}")]


def test_the_year_comes_only_from_a_year_column(db):
    db.load(items="id,title,year\n1,Up (2009),\n2,B,1995.0\n3,C,2006–2007\n4,D,NA\n")
    assert db.column("items", "year") == [None, 1995, 2006, None]


def test_every_table_exists_with_comments(db):
    db.load(items=MOVIES)
    describe(db.con)
    described = db.con.execute("select table_name from duckdb_tables() where comment is not null order by 1")
    assert " ".join(name for (name,) in described.fetchall()) == "added items ratings reading rejects sources tags"
    assert db.con.execute("from duckdb_columns() where not internal and comment is null").fetchall() == []


# As people save them

SAVED = {
    "byte-order mark": lambda text: "\ufeff" + text,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "mixed line ends": lambda text: text.replace("\n", "\r\n", 2),
    "utf-16": lambda text: text.encode("utf-16"),
    "windows-1252": lambda text: text.encode("cp1252"),
    "tabs": lambda text: re.sub(r",(?! )", "\t", text),
    "decimal commas": lambda text: re.sub(r",(?! )", ";", text).replace("3.5", "3,5"),
    "spaces": lambda text: re.sub(r",(?! )", "  ,  ", text),
    "empty rows": lambda text: text.replace("\n", "\n\n,,,\n  \n"),
    "empty rows at the end": lambda text: text + ",,,\n" * 2,
    "title line": lambda text: "Export of 3 May, by user\n\n" + text,
    "pandas index": lambda text: "".join(f"{n or ''},{row}\n" for n, row in enumerate(text.splitlines())),
    "trailing commas": lambda text: text.replace("\n", ",\n"),
    "separate accents": lambda text: text.replace("é", "e\u0301").replace(" (", "\u00a0("),
}


@pytest.mark.parametrize("way", SAVED)
def test_the_way_a_file_was_saved_changes_nothing(db, way):
    db.load(SAVED[way](RATINGS), SAVED[way](MOVIES))
    assert (db.rated, db.listed) == (RATED, LISTED)
    assert (len(db.types("ratings")), len(db.types("items"))) == (7, 5)


@pytest.mark.parametrize("way", sorted(SAVED.keys() - {"spaces", "empty rows"}))
def test_ordinary_files_are_not_split_in_python(db, way, monkeypatch):
    monkeypatch.delattr(delimited, "spooled")
    db.load(SAVED[way](RATINGS + "3,10,good,0\n3,1\n"), SAVED[way](MOVIES), skip_bad_rows=True)
    assert (db.rated, db.listed, len(db.rows("rejects"))) == (RATED, LISTED, 2)


def untidy_file(seed):
    pick = random.Random(seed).choice
    mark = pick(",;\t|")
    ways = ["{}"] * 9 + ['"{}"', " {} ", ' "{}"', '  "{}"', '"{}"  ', '""', f'"{{}}{mark}x"', '"{}\ny"', '{}"', '"{}']
    odd = ["", mark * 3, " ", mark.join("123"), mark.join("12345"), mark.join("1234") + mark]
    rows = [mark.join([pick(ways).format(n), "a", pick("1234x"), pick(ways).format("café au lait")]) for n in range(3)]
    lines = [mark.join(["user", "item", "rating", "review"]), mark.join("9a5b"), *rows, pick(odd + [""] * 6)]
    text = pick(["", "Title\n", "\n"]) + pick(["\n", "\r\n", "\r"]).join(lines)
    return text.encode(pick(["utf-8", "utf-16", "utf-8-sig"]))


@pytest.mark.parametrize("seeds", [range(12), exhaustive(range(12, 60))], ids=str)
def test_duckdb_reads_an_untidy_file_as_the_csv_module_does(db, monkeypatch, seeds):
    def outcome(seed):
        db.load(untidy_file(seed), skip_bad_rows=True)
        return db.rows("ratings"), db.rows("rejects"), db.rows("sources", "* exclude (loaded_at)")

    quickly = [outcome(seed) for seed in seeds]
    monkeypatch.setattr(delimited.Delimited, "quick", lambda _: [])
    monkeypatch.setattr(delimited.Delimited, "_numbered", lambda _: duckdb.execute("select error('declined')"))
    assert quickly == [outcome(seed) for seed in seeds]


def test_quotes_in_aligned_columns_are_quotes(db):
    db.load('user,  item\n1,     "a"\n')
    assert db.column("ratings", "item_id") == ["a"]


@pytest.mark.parametrize("title", ["千と千尋の神隠し", "Ёжик в тумане", "🎬 ½ ★★★", "Ã", "WALL·E", "Déjà Vu"])
def test_utf8_in_any_script_is_kept(db, title):
    db.load(items=f"id,title\n1,{title}\n")
    assert db.column("items", "title") == [title]


def test_a_stated_encoding_is_used(db):
    db.load(items="id,title\n1,Ёжик\n".encode("cp1251"), encoding="cp1251")
    assert db.column("items", "title") == ["Ёжик"]


def test_quoted_cells_may_hold_lines_quotes_and_hashes(db):
    db.load(items='id,title\n#1,"a\n""b"", c"\n#2,5" disc\n')
    assert db.rows("items", "item_id, title") == [("#1", 'a\n"b", c'), ("#2", '5" disc')]


@pytest.mark.parametrize(
    ("text", "decimal", "expected"), [('"1,234"', ".", 1234), ('"1,234"', ",", 1.234), ('"3,5"', None, 3.5)]
)
def test_the_decimal_mark_settles_a_number(db, text, decimal, expected):
    db.load(f"user,item,plays\n1,2,{text}\n", decimal=decimal)
    assert db.column("ratings", "quantity") == [expected]


@pytest.mark.parametrize("text", ['user,item,plays\n1,2,"1,234"\n', "user;item;plays\n1;2;1.234\n"])
def test_a_mark_that_could_group_thousands_is_not_guessed(db, text):
    with refused("line 2", '"plays"', "234", "--decimal"):
        db.load(text)


# Times


@pytest.mark.parametrize(
    "text",
    [
        "1000000000.0",
        "1000000000000",
        "1000000000000000000",
        "2001-09-09T01:46:40Z",
        "2001-09-09 03:46:40+02:00",
        "2001-09-09 02:46:40 +0100",
        "2001-09-08 20:46:40 -0500",
        "2001-09-08 20:46:40.000 -05:00",
        "2001-09-09 01:46:40 UTC",
        "2001-09-09T01:46:40",
        "  2001-09-09 01:46:40.000 ",
        "2001/9/9 1:46:40",
        "20010909014640",
        "20010909014640.00",
        "2001-09-09 02:46:40 BST",
        "2001-09-09 03:46:40 CEST",
        "2001-09-08 21:46:40 EDT",
        "2001-09-09 01:46:40.000 Z",
        "09sep2001 01:46:40",
        "2001-09-09 1:46:40 AM",
        "9 Sep 2001 01:46:40",
        '"September 9, 2001 1:46:40 AM"',
        "09.09.2001 01:46:40",
        "9/9/2001 1:46:40\u202fAM",
    ],
)
def test_times_in_any_spelling_are_read_as_utc(db, text):
    db.con.execute("set TimeZone = 'Asia/Tokyo'")
    db.load(f"user,item,time\n1,2,{text}\n1,3,\n")
    assert db.column("ratings", "rated_at") == [BILLION, None]
    assert db.con.execute("select current_setting('TimeZone')").fetchall() == [("Asia/Tokyo",)]


@pytest.mark.parametrize(
    ("text", "date_format", "expected"),
    [
        ("01/02/2024", "%d/%m/%Y", datetime(2024, 2, 1)),
        ("01/02/2024 10:30", "%m/%d/%Y", datetime(2024, 1, 2, 10, 30)),
        ("01/02/03", "%d/%m/%y", datetime(2003, 2, 1)),
        ("1022024", "%d%m%Y", datetime(2024, 2, 1)),
        ("12152024.0", "%m%d%Y", datetime(2024, 12, 15)),
        ("36526.5", "spreadsheet", datetime(2000, 1, 1, 12)),
        ("36000", "epoch", datetime(1970, 1, 1, 10)),
    ],
)
def test_an_ambiguous_time_needs_a_format(db, text, date_format, expected):
    ratings = f"user,item,date\n1,2,{text}\n"
    with refused("ratings.csv, line 2", '"date"', text, "--date-format"):
        db.load(ratings)
    db.load(ratings, tags=TAGS, date_format=date_format)
    assert db.column("ratings", "rated_at") + db.column("tags", "tagged_at") == [expected, DAY_TWO]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("20240305", datetime(2024, 3, 5)),
        ("20240305.0", datetime(2024, 3, 5)),
        ("202403051030", datetime(2024, 3, 5, 10, 30)),
    ],
)
def test_a_date_of_digits_alone_does_not_pass_for_seconds(db, text, expected):
    ratings = f"user,item,date\n1,2,{text}\n1,3,{text}\n1,4,20240230\n"
    with refused("line 4", "20240230"):
        db.load(ratings)
    db.load(ratings, skip_bad_rows=True)
    assert db.column("ratings", "rated_at") == [expected] * 2


def test_weeks_and_sequence_numbers_keep_their_order(db):
    db.load("user,item,time\n1,1,202410\n1,2,202411\n1,3,202413\n")
    db.add("user,item,time\n1,4,202501\n")
    db.add("user,item,time\n1,5,202513\n")
    times = db.column("ratings", "rated_at") + db.column("added", "rated_at")
    assert times == sorted(times)


def test_a_year_of_two_digits_is_refused_with_a_format_that_fits(db):
    with refused("line 2", "--date-format %d.%m.%y"):
        db.load("user,item,date\n1,2,13.01.24 10:00\n", date_format="day-first")


def test_a_column_may_mix_spellings(db):
    db.load("user,item,date\n1,2,1/13/1970 0:00\n1,2,1/2/1970\n1,2,1970-01-02\n1,2,2 Jan 1970\n1,2,1-2-1970 12:00 AM\n")
    assert db.column("ratings", "rated_at")[1:] == [DAY_TWO] * 4


def test_one_late_day_above_twelve_settles_the_column(db):
    db.load("user,item,date\n" + "1,2,01/02/2024\n" * 3000 + "1,2,13/02/2024\n")
    assert set(db.column("ratings", "rated_at")) == {datetime(2024, 2, 1), datetime(2024, 2, 13)}


# Ids


@pytest.mark.parametrize("odd", ["007", "+7", "1e2", "1.0", "0x10", "1_0", "-0", "98765432109876543210"])
def test_an_id_that_is_no_plain_integer_comes_back_as_written(db, odd):
    db.load(f"user,item\n7,7\n{odd},7\n", tags=TAGS)
    assert db.rows("ratings", "user_id, item_id") == [("7", 7), (odd, 7)]
    assert db.column("tags", "user_id") == ["2"]


def test_a_text_id_in_the_catalogue_counts_until_the_catalogue_is_replaced(db):
    db.load(RATINGS, "id\n10\ntt01\n")
    assert db.column("ratings", "item_id") == ["10", "20"]
    db.load(items=MOVIES)
    assert (db.rated, db.listed) == (RATED, LISTED)


def test_ids_spelled_one_way_in_ratings_and_another_in_the_catalogue_are_refused(db):
    with refused('"010" where items.csv has "10"'):
        db.load("user,item\n1,010\n", MOVIES)


@pytest.mark.parametrize(
    ("before", "after", "expected"), [("2", "2.0", "2.0"), ("2.0", "2", 2), ("2", "2\n5,2.0", "2")]
)
def test_added_ids_follow_a_load_that_spells_them_with_a_fraction_or_without(db, before, after, expected):
    db.load(f"item,user\n5,{before}\n")
    db.add("item,user\n6,2.0\n")
    db.load(f"item,user\n5,{after}\n")
    assert db.column("added", "user_id") == [expected] == db.column("ratings", "user_id")[:1]


def test_added_rows_follow_a_load_that_gives_a_further_column_a_role(db):
    header = "user,item,rating,Tag\n"
    db.load(header + "1,2,5,2024-01-01\n", columns={"rating": ""})
    db.add(header + "1,3,4,2024-01-02\n")
    db.load(header + "1,2,5,2024-01-01\n", columns={"time": "Tag"})
    assert db.rows("added") == [(1, 3, 4, None, datetime(2024, 1, 2), None, None)]


@pytest.mark.parametrize(
    ("rows", "complaint"),
    [
        ("1,1,20240201\n2,2,0\n", "line 3"),
        ("1,1,20240230\n", "item 1 of user 1 would be dated 1970-08-23"),
        ("7.0,1,20240201\nnan,1,20240201\n", "only nan, NULL or the like for the user"),
    ],
)
def test_a_few_added_rows_are_not_misread(db, rows, complaint):
    db.load("user,item,date\n1,1,20240115\n")
    with refused(complaint):
        db.add("user,item,date\n" + rows)
    assert db.rows("added") == []


# Faults


@pytest.mark.parametrize(
    ("row", "expected"),
    [
        ("1,2,3.5", (1, 2, 3.5)),
        ("01,2,3", ("01", 2, 3)),
        ('1,"a,b",3', (1, "a,b", 3)),
        ("1,the café’s,3".encode("cp1252"), (1, "the café’s", 3)),
    ],
)
def test_what_first_appears_after_row_100000_is_read_right(db, row, expected):
    db.load((MANY + "1,2,3\n" * 50_000).encode() + (row if isinstance(row, bytes) else row.encode()))
    rows = db.rows("ratings", "user_id, item_id, rating")
    assert (len(rows), rows[-1]) == (200_001, expected)


@pytest.mark.parametrize(("row", "reason"), [("1,2,good", '"good" is not a number'), ("1,2,3,4", "found 4")])
def test_a_fault_after_row_100000_is_named(db, row, reason):
    with refused("ratings.csv, line 150002", reason, "--skip-bad-rows"):
        db.load(MANY + row)


@pytest.mark.parametrize("header", ["user,item,rating", "order_id,item,user"])
def test_two_stray_quotes_do_not_swallow_the_rows_between_them(db, header):
    with refused("line 3", "stray quote"):
        db.load(f'{header}\n1,2,3\n"4,5,1\n6,7,2\n8",9,3\n')


def test_skipped_rows_are_kept_with_their_lines_and_reasons(db):
    rows = [
        "user,item,rating",
        '1,"a\nb",5',
        "",
        "2,b,nan",
        ",c,1",
        "3,d",
        '4,"e,1',
        "5,f,",
        "user,item,rating",
    ]
    db.load("\n".join([*rows, "6,g,2"]), skip_bad_rows=True)
    assert db.column("ratings", "user_id") == [1, 6]
    assert db.rows("rejects", "line, reason, text") == [
        (5, 'in column "rating", "nan" is not a number, or not clearly one (see --decimal)', "2,b,nan"),
        (6, 'column "user" is empty', ",c,1"),
        (7, "expected 3 cells, found 2", "3,d"),
        (8, "a quote is not closed, or text follows it", '4,"e,1'),
        (9, 'column "rating" is empty', "5,f,"),
        (10, "the header is repeated", "user,item,rating"),
    ]
    assert db.rows("sources", "* exclude (loaded_at)") == [("ratings", "ratings.csv", 8, 2, 6)]


@pytest.mark.parametrize("header", ["user,item", "\ufeffuser,item", '\ufeff"user","item"'])
def test_the_second_header_of_files_joined_end_to_end_is_no_purchase(db, header):
    with refused("line 3", "the header is repeated"):
        db.load(f"{header}\n1,2\n{header}\n3,4\n")


@pytest.mark.parametrize(
    "second", ["customer_id,sku,qty", "user_id,item_id,Menge", "CustomerId,Sku,QTY", '"Customer-ID", SKU ,Qty']
)
@pytest.mark.parametrize("row", ["1,2,1", "ann,tea,1"])
def test_a_second_header_in_another_spelling_is_no_purchase(db, second, row):
    db.load(f"Customer ID,SKU,Qty\n{row}\n{second}\n{row}\n", skip_bad_rows=True)
    assert db.rows("rejects", "line, reason") == [(3, "the header is repeated")]
    assert len(db.rated) == 2


@pytest.mark.parametrize(
    ("kind", "first", "second"),
    [
        ("ratings", "user,item", "item,user"),
        ("ratings", "user,item", "product_id,customer_id"),
        ("ratings", "user,item,qty,price", "User,Price,Qty,Item"),
        ("ratings", "customer_id,product_id,quantity", "product_id,customer_id,qty"),
        ("items", "product_id,name,category", "product_id,category,title"),
    ],
)
def test_a_second_header_in_another_order_stops_even_a_lenient_load(db, kind, first, second):
    row = ",".join("1" for _ in first.split(","))
    with refused("line 3", "in another order"):
        db.load(**{kind: f"{first}\n{row}\n{second}\n{row}\n"}, skip_bad_rows=True)


@pytest.mark.parametrize(("kind", "header"), [("ratings", "user,item"), ("items", "item,name"), ("items", "item,hue")])
@pytest.mark.parametrize("further", ["quantity", "year", "note"])
def test_the_first_of_joined_files_is_not_taken_for_lines_above_a_wider_header(db, kind, header, further):
    with refused("line 3", "expected 2 cells, found 3"):
        db.load(**{kind: f"{header}\n1,10\n{header},{further}\n3,11,1\n"})


def test_a_reports_filters_above_the_header_are_no_header(db):
    db.load("Customer,all,Product,all\nShop,all,Year,2024\n" + RATINGS, "Product,all\nYear,2024\n" + MOVIES)
    assert (db.rated, db.listed) == (RATED, LISTED)


def test_ids_that_resemble_the_header_are_kept(db):
    db.load("a,b\nb,a\n", columns={"user": "a", "item": "b"})
    assert len(db.rated) == 1
    db.load("user,item\nuser,tea\nann,Item\nuser1,item1\n", "item,colour\ncolour,red\n")
    assert (len(db.rated), len(db.listed)) == (3, 1)


@pytest.mark.parametrize("user", ["1", '"1"'])
@pytest.mark.parametrize("last", ["", "3\n"])
def test_the_byte_order_marks_of_joined_files_are_no_part_of_an_id(db, user, last):
    text = f"\ufeff{user},10\n2,11\n\ufeff{user},12\n{last}"
    db.load(text, columns={"user": "column1", "item": "column2"}, skip_bad_rows=True)
    assert db.column("ratings", "user_id") == [1, 2, 1]


@pytest.mark.parametrize("gap", ["NULL", "NA", r"\N", "nan", "#N/A", "<NA>"])
def test_among_integers_a_word_for_nothing_is_no_id(db, gap):
    rows = f"order_id,user,item\n{gap},1,10\n7,2,11\n"
    for text in (rows, f"{rows}8,{gap},12\n9,3,{gap}\n"):
        db.load(text, skip_bad_rows=True)
        assert db.rows("ratings", "basket_id, user_id, item_id") == [(None, 1, 10), (7, 2, 11)]
    assert db.column("rejects", "reason") == [f'column "{name}" has no id, only {gap}' for name in ("user", "item")]


def test_rejected_rows_and_earlier_loads_have_their_say_on_whether_ids_are_integers(db):
    db.load("user,item\n1,10\nNULL,10\nuser,item\nTotal,\n", skip_bad_rows=True)
    assert db.column("ratings", "user_id") == [1]
    with refused("has no id, only NULL"):
        db.add("user,item\nNULL,10\n")


@pytest.mark.parametrize("users", [["NA", "ann"], ["1", "NA", "ann"], ["ann", "NA"], ["NA", "007"], ["NA"]])
def test_among_text_it_may_be_one(db, users):
    db.load("user,item\n" + "".join(f"{user},1\n" for user in users))
    assert db.column("ratings", "user_id") == users


@pytest.mark.parametrize("flags", [("1", "0"), ("True", "False"), ("yes", "no")])
def test_whether_an_item_was_clicked_is_a_quantity(db, flags):
    db.load("user,item,clicked\n1,1,{}\n1,2,{}\n".format(*flags))
    assert db.column("ratings", "quantity") == [1, 0]


def test_repeated_ratings_stay_in_file_order(db):
    db.con.execute("set preserve_insertion_order = false")
    db.load("user,item,plays\n" + "".join(f"1,1,{n}\n" for n in range(300_000)))
    assert db.column("ratings", "quantity") == list(range(300_000))


def test_identical_items_collapse_and_conflicting_ones_are_faults(db):
    items = "id,title\n2,Up\n1,Jaws\n2,Up\n1,Heat\n"
    with refused("items.csv, line 5", 'item "1" is described otherwise on line 3'):
        db.load(items=items)
    db.load(items=items, skip_bad_rows=True)
    assert db.rows("items", "item_id, title") == [(2, "Up"), (1, "Jaws")]
    assert db.rows("sources", "rows_read, rows_loaded, rows_rejected") == [(4, 2, 1)]


@pytest.mark.parametrize(("text", "message"), [("", "is empty"), ("user,item\n", "has no rows")])
def test_a_file_with_no_ratings_is_refused(db, text, message):
    with refused("ratings.csv", message):
        db.load(text)


def test_a_failed_load_leaves_the_tables_as_they_were(db):
    db.load(RATINGS, MOVIES)
    with refused("items.csv, line 2"):
        db.load("user,item\n8,9\n", "id,title\n1\n")
    assert (db.rated, db.listed) == (RATED, LISTED)
    assert db.con.execute("from duckdb_tables() where table_name like 'incoming%'").fetchall() == []


def test_new_ratings_replace_the_catalogue_and_tags_too(db):
    db.load(RATINGS, MOVIES, TAGS)
    db.load(RATINGS)
    assert (db.listed, db.rows("tags"), db.column("sources", "kind")) == ([], [], ["ratings"])


# Limits


def test_an_overlong_line_is_refused(db):
    with refused("line 150002", "2,000,000 characters"):
        db.load(MANY + "1," + "x" * 2_000_000 + ",3\n", skip_bad_rows=True)


@pytest.mark.parametrize("source", ["bomb.zip", "bomb.csv.gz"])
def test_an_archive_that_unpacks_too_far_is_refused(db, monkeypatch, source):
    monkeypatch.setattr(files, "ALWAYS_UNPACKED_BYTES", 500_000)
    db.write("bomb.csv.gz", gzip.compress(MANY.encode()))
    with zipfile.ZipFile("bomb.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("ratings.csv", MANY)
    with refused("unpacks to more than 500,000 bytes"):
        db.load(source=source)


def test_a_zip_cannot_choose_where_its_files_go(db, tmp_path, monkeypatch):
    (tmp_path / "temp").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "temp"))
    with zipfile.ZipFile("data.zip", "w") as archive:
        for name in ("ratings.csv", "../movies.csv", "../../tags.csv"):
            archive.writestr(name, RATINGS)
    db.load(source="data.zip")
    assert db.rated == RATED
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["data.zip", "temp"]


# Adding


def test_added_ratings_arrive_typed_and_survive_a_load(db):
    db.load(RATINGS)
    assert db.add("item,user,rating,time\n20,3,2,86400\n") is False
    assert db.con.execute("from arrivals").fetchall() == [(3, 20, 2, None, DAY_TWO, None, None)]
    db.load("user,item,shop\nann,10,Leeds\n")
    assert db.rows("added") == [("3", 20, 2, None, DAY_TWO, None, None, None)]
    assert db.rows("sources", "kind, source") == [("added", "new.csv"), ("ratings", "ratings.csv")]


def test_a_text_id_among_integers_widens_every_table_for_good(db):
    db.load(RATINGS, MOVIES, TAGS)
    assert db.add("user,item,rating\n1,010,5\n") is True
    assert db.add("user,item,rating\n1,10,5\n") is False
    db.load(RATINGS, MOVIES, TAGS)
    assert db.column("added", "item_id") == ["010", "10"]
    assert {db.types(table)["item_id"] for table in ("ratings", "items", "tags")} == {"VARCHAR"}


def test_added_extras_are_neither_rounded_nor_lost(db):
    db.load("user,item,price\n1,2,3\n")
    assert db.add("user,item,Price,shop\n1,3,2.5,York\n") is True
    db.load("user,item\n1,2\n")
    assert db.rows("added", "price, shop") == [(2.5, "York")]
    assert db.types("added") == db.types("ratings")


def test_an_added_rating_with_no_time_is_the_latest(db):
    db.load(RATINGS)
    db.add("user,item\n1,2\n")
    db.add("user,item,time\n1,3,2999-01-01\n")
    db.add("user,item\n1,4\n")
    now, *later = db.column("added", "rated_at")
    assert abs(now.replace(tzinfo=UTC) - datetime.now(UTC)) < timedelta(minutes=1)
    assert later == [datetime(2999, 1, 1)] * 2


def test_data_with_no_times_gains_none(db):
    db.load("user,item\n1,2\n")
    db.add("user,item\n1,3\n")
    assert db.column("added", "rated_at") == [None]


def test_added_baskets_are_new_baskets(db):
    db.load("tea,milk\njam\n", baskets=True)
    db.add("tea,jam\n", baskets=True)
    assert db.rows("added", "user_id, basket_id, item_id") == [(3, 3, "tea"), (3, 3, "jam")]


@pytest.mark.parametrize("mark", ["\t", "|"])
def test_quotes_in_two_rows_do_not_pair_up(db, mark):
    reviews = ['"Best ever', "fine", "fine", 'pages are 8"', "good"]
    db.load(f"user{mark}item{mark}review\n" + "".join(f"{n}{mark}1{mark}{text}\n" for n, text in enumerate(reviews)))
    assert db.column("ratings", "review") == reviews


def test_between_tabs_a_quoted_cell_may_still_hold_lines_and_tabs(db):
    reviews = ["two\nlines", "a\ttab\nand a line", "good\nsize\tfit\tfine"]
    db.load(pd.DataFrame({"user": [1, 2, 3], "item": 1, "review": reviews}).to_csv(sep="\t", index=False))
    assert db.column("ratings", "review") == reviews


def test_among_text_orders_a_word_for_nothing_is_no_order(db):
    db.load('user,item,order_id\n1,1,"o1"\n1,2,NA\n2,1,(not set)\n2,2,\\\\N\n')
    assert db.column("ratings", "basket_id") == ["o1", None, None, None]


@pytest.mark.parametrize(("other", "ids"), [("7", [100000, 12000000, 7]), ("x", ["100000", "12000000", "x"])])
def test_round_ids_as_r_shortens_them_are_read_in_full(db, other, ids):
    db.load(f"user,item\n1,1e+05\n1,1.2e+07\n1,{other}\n")
    assert db.column("ratings", "item_id") == ids
    assert read_ids(db.write("ids.txt", "1e+05\n7\n")) == ["100000", "7"]


@pytest.mark.parametrize("rounded", ["9.780e+12", "1.23e+07", "1.23456789012346e+17"])
def test_ids_that_r_or_stata_rounded_are_refused(db, rounded):
    with pytest.raises(RecsysError, match="has rounded"):
        db.load(f"user,item\n1,{rounded}\n")


def test_a_column_of_lists_is_no_id(db):
    with pytest.raises(RecsysError, match='column "item" holds lists'):
        load(db.con, Sources(ratings="select 1 as user, ['a', 'b'] as item"))


def test_rs_row_names_are_named_as_the_cause(db):
    with pytest.raises(RecsysError, match=r"row\.names = FALSE"):
        db.load('"user","item"\n"1",5,6\n"2",5,7\n')


def test_odd_characters_do_not_make_utf_8_pass_for_another_encoding(db):
    catalogue = (
        (SAMPLE / "movies.csv").read_text("utf-8").replace("Toy Story (1995)", "\x1b[32mToy Story (1995)\x1b[0m")
    )
    for length in range(36, 60):
        file = TextFile(Path(db.write("items.csv", "".join(catalogue.splitlines(True)[:length]))), "items.csv", None)
        assert file.encoding(whole=True) == "utf_8"


def test_quotes_do_not_pair_up_across_rows_whose_ids_are_only_at_times_numbers(db):
    db.load('user\titem\treview\n1234\t1\t"Best\nab12\t1\tfine\n12cd\t1\tis 8"\n')
    assert db.column("ratings", "user_id") == ["1234", "ab12", "12cd"]
    db.load('user\titem\treview\nab12\t1\t"Best\n1234\t1\tis 8"\n')
    assert db.column("ratings", "user_id") == ["ab12", "1234"]


@pytest.fixture
def reviews(monkeypatch):
    """With small buffers DuckDB shares a small file among threads, as it does a large one."""
    monkeypatch.setattr(delimited, "read_csv", partial(delimited.read_csv, max_line_size=2000, buffer_size=32000))
    return lambda review: "user,item,review\n" + "".join(f'{n},2,"{review}"\n' for n in range(3000))


@pytest.mark.parametrize("review", ["Liked it.\nGood plot, fine cast, bad end\nWell, yes, ok", 'a\nb, c, d\n\ne ""f""'])
def test_lines_of_a_review_that_look_like_rows_do_not_mislead_a_large_load(db, monkeypatch, reviews, review):
    monkeypatch.delattr(delimited, "spooled")
    db.load(reviews(review))
    assert db.rows("ratings", "user_id, review") == [(n, review.replace('""', '"')) for n in range(3000)]


@pytest.mark.parametrize("end", ['7,7,"cut short', '7,7,"left open\n8,8,fine\n'])
def test_a_quote_left_open_below_such_reviews_is_named(db, reviews, end):
    with refused("line 9002", "a quote is not closed"):
        db.load(reviews("Liked it.\nGood plot, fine cast, bad end\nWell, yes, ok") + end)


@pytest.mark.parametrize("mark", ",;")
@pytest.mark.parametrize("row", ["7,{item},{review}", "Ann Lee, {item}, {review}", "{review},{item},7"])
def test_stray_quotes_in_two_reviews_do_not_swallow_the_rows_between_them(db, mark, row):
    reviews = ["fine", '"Best ever', *["so so"] * 19, 'a screen of 15"', "fine"]
    header = "user,item,review" if row.endswith("}") else "review,item,user"
    text = "\n".join([header, *(row.format(item=n, review=each) for n, each in enumerate(reviews))]).replace(",", mark)
    with refused("line 3", "a quote is not closed"):
        db.load(text)
    db.load(text, skip_bad_rows=True)
    assert db.rows("ratings", "item_id") == [(n,) for n in range(23) if n != 1]


@pytest.mark.parametrize("review", ["Sizes:" + "\n36,38,40" * 19, "Yes" + "\nit fits, too\n4,5,6" * 30], ids=len)
@pytest.mark.parametrize("bad", ["", "1,2\n"])
def test_a_review_may_still_hold_lines_with_commas(db, review, bad):
    db.load(f'user,item,review\n1,2,"{review}"\n{bad}', skip_bad_rows=True)
    assert db.rows("ratings", "review") == [(review,)]


@pytest.mark.parametrize(("first", "mark"), [("7", ","), ("7", " "), ("7", "|"), ("whole milk", ";")])
def test_baskets_may_begin_with_many_of_one_item(db, first, mark):
    db.load(f"{first}\n" * 60 + f"1{mark}2\n" * 3, baskets=True)
    assert {str(item) for (item,) in db.rows("ratings", "item_id")} == {first, "1", "2"}


def test_the_key_of_an_orders_line_does_not_pass_for_the_item(db):
    text = "item_id,customer_id,product_id,qty_ordered,weight\n" + "".join(f"{n},1,{n % 5},2,9\n" for n in range(30))
    with refused('same "item_id"', "--map item=product_id"):
        db.load(text)
    db.load(text, columns={"item": "product_id"})
    assert set(db.rows("ratings", "item_id, quantity")) == {(n, 2) for n in range(5)}
    db.load(text.replace("item_id", "track_id").replace("product_id", "artist_id"))
    db.load(text + "0,2,0,1,1\n")
    assert len(set(db.rows("ratings", "item_id"))) == 30


def test_a_long_run_of_one_letter_is_still_utf_8(db):
    db.load("user,item,review\n" + "1,2,fine\n" * 1000 + f"1,3,{'ж' * 10000}\n")
    assert db.rows("ratings", "review")[-1] == ("ж" * 10000,)


def test_dates_in_both_orders_are_named_as_such(db):
    with refused("some dates with the day first and some with the month first"):
        db.load("user,item,date\n1,2,13/01/2024\n1,3,01/13/2024\n")


@pytest.mark.parametrize(("rated", "expected"), [("item_id", 1), ("video_id", 9)])
def test_a_catalogue_with_two_ids_goes_by_the_one_that_is_rated(db, rated, expected):
    db.load(f"user,{rated}\n5,{expected}\n", "id,video_id,title\n1,9,Heat\n")
    assert db.rows("items", "item_id") == [(expected,)]
