"""`add` reads a file as the build read its ratings."""

import re
import shlex
from datetime import datetime
from pathlib import Path

import duckdb
import pandas as pd
import pytest

import recsys_sql
from recsys_sql.errors import RecsysError


def saved(text, encoding="utf-8"):
    Path("rows.csv").write_text(text, encoding)
    return "rows.csv"


def build(text, encoding=None, **reading):
    recsys_sql.build(ratings=saved(text, encoding or "utf-8"), select=["popular"], encoding=encoding, **reading)


def added(shown, *arguments, **options):
    with recsys_sql.connect() as file:
        file.add(*arguments, **options)
        return file.con.execute(f"select {shown} from recsys_raw.added").fetchall()[-1]


def test_columns_keep_their_roles_through_later_builds():
    header = "order_id;Kunde;product_id;Artikel;Datum;Menge;score\n"
    columns = {"user": "Kunde", "item": "Artikel", "time": "Datum", "quantity": "Menge", "rating": ""}
    build(header + "1;ann;8;tea;2024-01-01;2;0\n1;ann;9;milk;2024-01-02;1;1\n", columns=columns)
    recsys_sql.build(items=pd.DataFrame({"item": ["tea"], "title": ["Tea"]}), select=["popular"])
    found = added("user_id, item_id, rated_at, quantity, basket_id, score", saved(header + "3;bo;7;jam;2024-01-15;4;1"))
    assert found == ("bo", "jam", datetime(2024, 1, 15), 4, 3, 1)


def test_a_map_given_to_add_other_headers_and_typed_entries_outrank_the_builds_columns():
    build("user_id,item_id\n10,1\n20,2\n", columns={"user": "item_id", "item": "user_id"})
    assert added("user_id, item_id", saved("user_id,item_id\n30,3\n")) == (3, 30)
    assert added("user_id, item_id", saved("user_id,item_id\n4,40\n"), columns={"user": "user_id"}) == (4, 40)
    assert added("user_id, item_id", saved("customer,product\n1,20\n")) == (1, 20)
    assert added("user_id, item_id", user=6, rate=[{"item_id": 10}]) == (6, 10)


@pytest.mark.parametrize(
    ("first", "date_format", "later", "expected"),
    [
        ("13.04.2024", None, "02.05.2024", datetime(2024, 5, 2)),
        ("4/13/2024", None, "2/5/2024 1:30 PM", datetime(2024, 2, 5, 13, 30)),
        ("01/04/2024", "day-first", "02/05/2024", datetime(2024, 5, 2)),
        ("01/04/24", "%d/%m/%y", "02/05/24", datetime(2024, 5, 2)),
        ("45000", "spreadsheet", "45001", datetime(2023, 3, 16)),
        ("13/04/2024", None, "05/14/2024", datetime(2024, 5, 14)),
        ("01/04/2024", "%d/%m/%Y", "2024-05-02", datetime(2024, 5, 2)),
    ],
)
def test_dates_are_read_alike_unless_they_show_otherwise(first, date_format, later, expected):
    build(f"user,item,date\n1,1,{first}\n", date_format=date_format)
    assert added("rated_at", saved(f"user,item,date\n2,1,{later}\n")) == (expected,)


@pytest.mark.parametrize(
    ("first", "date_format", "later"), [("04/04/2024", None, "02/05/2024"), ("01/04/2024", "%d/%m/%Y", "02/05/24")]
)
def test_a_date_that_the_build_did_not_settle_is_refused(first, date_format, later):
    build(f"user,item,date\n1,1,{first}\n", date_format=date_format)
    with pytest.raises(RecsysError, match="--date-format"):
        added("rated_at", saved(f"user,item,date\n2,1,{later}\n"))


def test_the_decimal_mark_holds():
    build("user;item;price\n1;1;1,50\n", decimal=",")
    assert added("price", saved("user;item;price\n2;1;1.200\n")) == (1200,)


@pytest.mark.parametrize("encoding", ["cp1251", "utf-8"])
def test_the_encoding_holds_for_text_that_is_not_unicode(encoding):
    build("user,item\n1,молоко\n", "cp1251")
    assert added("item_id", saved("user,item\n2,молоко\n", encoding)) == ("молоко",)


def test_new_ratings_bring_their_own_way_of_reading():
    build("user,item,date\n1,1,13/04/2024\n")
    build("user,item,date\n1,1,04/13/2024\n")
    assert added("rated_at", saved("user,item,date\n2,1,02/05/2024\n")) == (datetime(2024, 2, 5),)


def test_the_decimal_mark_goes_with_the_delimiter():
    build("user;item;quantity\n1;1;1,5\n", decimal=",")
    assert added("quantity", saved("user,item,quantity\n2,1,1.250\n")) == (1.25,)


@pytest.mark.parametrize("header", ["order_id,Kunde,sku", "order_id,client,sku"])
def test_orders_do_not_stand_in_for_users_where_the_build_had_real_ones(header):
    build("order_id,customer_id,client,sku\n1,2,web,tea\n")
    with pytest.raises(RecsysError, match="--map user="):
        added("user_id", saved(f"{header}\n2,7,milk\n"))
    assert added("user_id", "rows.csv", columns={"user": header.split(",")[1]}) == (7,)
    assert added("user_id", "rows.csv", columns={"user": "order_id"}) == (2,)


def test_a_column_that_the_build_passed_over_is_passed_over_without_a_record_too():
    build("order_id,Kunde,sku\n1,a@x,tea\n")
    with duckdb.connect("recsys.duckdb") as con:
        con.execute("drop table recsys_raw.reading")
        for table in ("ratings", "added"):
            con.execute(f"alter table recsys_raw.{table} rename Kunde to email")
    recsys_sql.build(select=["popular"])
    assert added("user_id, email", saved("order_id,email,sku\n2,b@x,milk\n")) == (2, "b@x")


def test_a_column_that_seems_renamed_has_to_be_named():
    build("user,item,quantity\n1,1,2\n")
    assert added("quantity", saved("user,item\n2,1\n")) == (None,)
    with pytest.raises(RecsysError, match='quantity column "quantity", and has new ones: Farbe, Menge'):
        added("quantity", saved("user,item,Farbe,Menge\n2,1,rot,3\n"))
    assert added("quantity", "rows.csv", columns={"quantity": "Menge"}) == (3,)
    assert added("quantity, Preis", saved("user,item,Preis\n2,1,4\n"), columns={"quantity": ""}) == (None, 4)


@pytest.mark.parametrize("header", ["Order ID,Email,SKU", "Note,Email,SKU"])
def test_a_missing_user_column_is_named(header):
    build("Order ID,Customer ID,Email,SKU\n1,2,a@x,tea\n")
    with pytest.raises(RecsysError, match='user column "Customer ID"'):
        added("user_id", saved(f"{header}\n2,a@x,milk\n"))


@pytest.mark.parametrize(
    ("header", "known", "arriving"),
    [
        ("user,item", "2.0", "2"),
        ("item,user", "002", "2"),
        ("user,item", "2", "02"),
        ("item,user", "a@x.org", "A@x.org"),
    ],
)
def test_a_known_id_in_another_spelling_is_refused(header, known, arriving):
    build(f"{header}\n{known},5\n100,6\n")
    with pytest.raises(RecsysError, match=f'{header[:4]} "{arriving}" would be new, beside "{known}"'):
        added("*", saved(f"{header}\n100,5\n{arriving},6\n"))
    assert added(f"{header[:4]}_id", saved(f"{header}\n{known},6\n{known}.1,6\n")) == (f"{known}.1",)


def test_case_tells_ids_apart_where_it_already_does():
    build("user,item\n1,aB\n1,Ab\n2,cD\n")
    assert added("item_id", saved("user,item\n2,Cd\n")) == ("Cd",)


def test_integer_ids_that_pandas_wrote_as_floats_stay_integers():
    build("order_id,user,item\n1,2,5\n2,0,6\n")
    found = added("basket_id, user_id, item_id", saved("order_id,user,item\n,2.0,6.0\n1e+05,0.0,70.00\n"))
    assert found == (100000, 0, 70)


@pytest.mark.parametrize(
    ("role", "column", "rows", "expected"),
    [
        ("user", "Customer ID", "Customer ID,SKU\n501,A\n", "501"),
        ("item", "Product", "Email,Product\na@x,A\na@x,Blue mug\na@x,Red mug\n", "Red mug"),
    ],
)
def test_unknown_ids_in_another_column_than_the_builds_have_to_be_named(role, column, rows, expected):
    build("Email,SKU\na@x,A\nb@x,B\n")
    with pytest.raises(RecsysError, match=f'most ids in "{column}" are unknown'):
        added("*", saved(rows))
    assert added(f"{role}_id", "rows.csv", columns={role: column}) == (expected,)
    for header in ("user,item", "userId,itemId", "EMAIL,sku"):
        assert added("user_id, item_id", saved(f"{header}\nc@x,C\n")) == ("c@x", "C")


def test_a_score_beside_the_builds_quantity_is_a_further_column():
    build("user,item,quantity\n1,1,2\n")
    assert added("quantity, Score", saved("user,item,quantity,Score\n3,1,1,\n2,1,3,77\n")) == (3, 77)


@pytest.mark.parametrize(
    ("header", "rounded"),
    [("user;item;order_id", "1E+12"), ("item;user;order_id", "4.00638E+12"), ("order_id;user;item", "4,00638E+12")],
)
def test_an_id_that_a_spreadsheet_rounded_is_an_unreadable_row(header, rounded):
    rows = f"{header}\n4006381333931;1;1\n{rounded};2;2\n"
    message = re.escape(f'line 3: in column "{header.split(";")[0]}", "{rounded}" is an id that a spreadsheet has')
    with pytest.raises(RecsysError, match=message):
        build(rows)
    build(rows, skip_bad_rows=True)
    with pytest.raises(RecsysError, match=message):
        added("*", saved(rows))


def test_ids_that_only_look_rounded_are_kept():
    items = ["1e5", "4.006381333931E+12", "E+12", "X1E+12"]
    build("user,item\n" + "".join(f"1,{item}\n" for item in items))
    with recsys_sql.connect() as file:
        assert sorted(file.query("from ratings").item_id) == items


@pytest.mark.parametrize("date", ["5-Mar-24", "05 Mar 24 00:00"])
def test_the_format_offered_for_a_named_month_and_a_short_year_works(date):
    build("user,item,date\n1,1,2024-01-01\n")
    with pytest.raises(RecsysError, match="the day or the year first") as refusal:
        added("*", saved(f"user,item,date\n2,1,{date}\n"))
    offered = shlex.split(str(refusal.value).splitlines()[-1].rstrip("."))[-1]
    assert added("rated_at", "rows.csv", date_format=offered) == (datetime(2024, 3, 5),)


def test_a_build_that_forgets_a_map_says_so_and_does_not_split_added_users(caplog):
    rows, by_email = "Customer ID,Email,SKU,score\n1,a@x,tea,3\n2,b@x,jam,4\n", {"user": "Email"}
    build(rows, columns=by_email | {"rating": ""})
    build(rows)
    assert 'takes "Customer ID" for the user. To undo that, give --map user=Email.' in caplog.text
    assert 'takes "score" for the rating. To undo that, give --map rating=.' in caplog.text
    build(rows, columns=by_email)
    assert added("user_id", saved(rows)) == ("b@x",)
    with pytest.raises(RecsysError, match="Give --map user=Email"):
        build(rows)
    build(rows, columns=by_email)
    build(rows, columns={"user": "Customer ID"})


def test_roles_that_the_build_lacked_may_arrive_later():
    first = "user,item,time,shop\n1,5,2024-01-01,north\n"
    build(first)
    added("item_id", saved("user,item,time,shop,order_id,quantity,review\n2,6,2024-01-02,south,A-1,3,Fine\n"))
    for _ in ("added", "built again"):
        with recsys_sql.connect() as file:
            rows = file.con.execute("select basket_id, quantity, review, shop from ratings order by user_id").fetchall()
        assert rows == [(None, None, None, "north"), ("A-1", 3, "Fine", "south")]
        build(first)


def test_added_baskets_stay_apart_from_those_of_a_longer_file():
    build("a,b\nc,d\n", baskets=True)
    added("item_id", saved("x,y\nz\n"), baskets=True)
    for _ in range(2):
        build("a,b\nc,d\ne,f\n", baskets=True)
        with recsys_sql.connect() as file:
            rows = file.query("from ratings order by item_id")
        assert list(rows.groupby(["user_id", "basket_id"]).item_id.sum()) == ["ab", "cd", "ef", "xy", "z"]
