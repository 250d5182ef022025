"""Order exports as shops have them: returns, rows that come twice, and customers known by e-mail."""

from io import StringIO
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from cases import exhaustive

import recsys_sql
from recsys_sql.engine import value
from recsys_sql.settings import SAMPLE

COLUMNS = ["order_id", "customer", "sku", "quantity", "date"]
ORDERS = pd.DataFrame(
    [
        (1, "ann", "tea", 1, "2024-01-01"),
        (1, "ann", "tea", 2, "2024-01-01"),
        (1, "ann", "jam", 1, "2024-01-01"),
        (2, "ann", "jam", 1, "2024-01-01"),
        (3, "ann", "jam", 1, "2024-01-09"),
        (4, "bo", "tea", 1, "2024-01-09"),
    ],
    columns=COLUMNS,
)
RETURNS = pd.DataFrame([(5, "bo", "tea", -1, "2024-01-10"), (5, "bo", "jam", -1, "2024-01-10")], columns=COLUMNS)
PAIR = ["user_id", "item_id"]
FEW_MEMBERS = {"hybrid_ease": 0}


def build(ratings):
    recsys_sql.build(ratings=ratings, select=["popular"])


def habits(file):
    lists = file.recommend(all=True, include_rated=True)
    return lists[lists.method == "repeat"].set_index(["user_id", "item_id"]).reason.to_dict()


def test_play_counts_make_the_same_habits_as_a_row_for_each_play():
    counts = pd.DataFrame({"user": [1, 1, 1, 2], "item": [1, 2, 3, 4], "plays": [20, 1, 14, 1]})
    lists = []
    for ratings in (counts, counts.loc[counts.index.repeat(counts.plays), ["user", "item"]]):
        with recsys_sql.from_source(ratings=ratings) as data:
            lists.append(data.recommend(1, method="popular", include_rated=True).item_id.tolist())
    assert lists[0] == lists[1]
    assert lists[0][:2] == [1, 3]


@pytest.mark.parametrize("is_dated", [False, True])
def test_new_play_counts_replace_the_old_and_leave_other_users_habits(is_dated):
    counts = pd.DataFrame({"user": [1, 1, 1, 2, 2, 2], "item": list("abcabc"), "plays": [100, 5, 1, 1, 1, 50]})
    later = counts[:2].assign(plays=[101, 6])
    if is_dated:
        counts, later = counts.assign(time=1e9 + counts.index), later.assign(time=2e9)
    build(counts)
    with recsys_sql.connect() as file:
        file.add(later)
        file.build(select=["popular"])
        habit = file.recommend(all=True, include_rated=True).groupby("user_id").item_id.agg("".join)
    assert (habit[1], habit[2][0]) == ("abc", "c")


@pytest.mark.parametrize("columns", [exhaustive(["date"]), []], ids=str)
def test_loading_what_was_added_gives_the_lists_of_a_fresh_build(columns):
    random = np.random.default_rng(5)
    rows = [(user, item) for user in range(60) for item in random.choice(50, 14, replace=False)]
    log = pd.DataFrame(rows, columns=["user", "item"]).sample(frac=1, random_state=5)
    log = log.assign(date=pd.date_range("2024-01-01", periods=len(log), freq="h"))[["user", "item", *columns]]
    build(log[:400])
    with recsys_sql.connect() as file, recsys_sql.from_source(ratings=log, settings=FEW_MEMBERS) as fresh:
        file.add(log[400:])
        file.build(ratings=log, select=["hybrid"], settings=FEW_MEMBERS)
        pd.testing.assert_frame_equal(file.recommend(all=True), fresh.recommend(all=True))
        pd.testing.assert_frame_equal(file.evaluate(["hybrid"]), fresh.evaluate(["hybrid"]))


def repeats():
    with recsys_sql.connect() as file:
        counts = file.query(
            "select user_id, item_id, count(*) + 1 as n from recsys_staging.superseded where is_repeat group by all"
        )
        return counts.set_index(["user_id", "item_id"]).n.to_dict()


@pytest.mark.parametrize(
    ("lacking", "expected"),
    [
        ([], {("ann", "jam"): 3}),
        (["date"], {("ann", "jam"): 3}),
        (["order_id"], {("ann", "jam"): 2}),
    ],
)
def test_rows_that_were_added_and_then_loaded_too_count_once(lacking, expected):
    orders = ORDERS.drop(columns=lacking)
    build(orders[3:])
    with recsys_sql.connect() as file:
        file.add(orders[:3])
    assert repeats() == expected
    build(orders)
    assert repeats() == expected


def test_the_reports_calendar_counts_once_what_was_added_and_then_loaded(run):
    build(ORDERS[4:])
    with recsys_sql.connect() as file:
        file.add(ORDERS[:4])
        file.build(ratings=ORDERS, select=["popular"])
        assert "was 1 Jan 2024, with 4 " in file.report().read_text("utf-8")


def test_with_no_time_or_order_every_row_is_a_repeat():
    build(ORDERS[["customer", "sku"]])
    assert repeats() == {("ann", "tea"): 2, ("ann", "jam"): 3}


def test_where_repeats_are_common_a_customers_own_items_come_first_the_most_bought_leading():
    random = np.random.default_rng(1)
    favourites = {user: random.choice(100, 8, replace=False) for user in range(50)}
    log = pd.DataFrame([(u, item) for u, own in favourites.items() for item in random.choice(own, 14)], columns=PAIR)
    with recsys_sql.from_source(ratings=log, settings={"include_rated": True}) as data:
        lists = data.recommend(all=True, method="covisit").set_index(PAIR)
        assert 7 not in data.similar(7, method="popular", n=100).item_id.values
    times = log.value_counts()
    assert times.index.isin(lists.index).mean() > 0.95
    leading = times[lists[lists["rank"] == 1].index].droplevel("item_id")
    assert (times.groupby("user_id").max() - leading <= 1).all()


def test_in_a_shop_too_only_short_histories_lean_on_what_is_popular():
    random = np.random.default_rng(0)
    log = pd.DataFrame([(user, item) for user in range(40) for item in random.choice(30, user + 1)], columns=PAIR)
    with recsys_sql.from_source(ratings=pd.concat([log, log])) as shop:
        terms = shop.con.sql(f"from {shop._ready('hybrid.terms')} where term = 'popular'").df()
    assert set(terms.user_id) == set(log.groupby("user_id").item_id.nunique().loc[lambda n: n < 10].index)


def test_similar_items_do_not_depend_on_what_counts_as_a_short_history():
    def similar(limit):
        with recsys_sql.from_source(SAMPLE, settings={"hybrid_short_history": limit, "hybrid_ease": 0}) as data:
            return data.similar(1)

    pd.testing.assert_frame_equal(similar(2), similar(1000))


def test_explain_knows_when_own_items_are_let_in(sample, caplog):
    item = value(sample.con, "select min(item_id) from ratings where user_id = 42")
    assert sample.explain(42, item=item, include_rated=True, except_items=[item]).empty
    assert "the method repeat" in caplog.text
    assert "see --include-rated" not in caplog.text
    assert sample.explain(42, item=item).empty
    assert "see --include-rated" in caplog.text


def test_play_counts_in_a_file_whose_defaults_reorder(run):
    Path("plays.csv").write_text("user,item,plays\nann,a,2\nann,b,90\nbo,a,3\nbo,c,4\ncy,a,5\ncy,d,1\n")
    Path("items.csv").write_text("item,genre,price\na,Rock,1\nb,Rock,2\nc,Rock,3\nd,Rock,4\n")
    settings = ["--set=include_rated=true", "--set=boost=price", "--set=default_method=trending"]
    assert "So default_method is hybrid here." in run("build", ".", *settings).stderr
    with recsys_sql.connect() as file:
        assert list(file.profile("ann").favourite) == ["b"]
        file.add(pd.DataFrame({"user": ["ann"], "item": ["new"], "plays": [500]}))
        assert list(file.query("from recommendations where user_id = 'ann'")["rank"]) == [1, 2, 3, 4]
    plain = run("recommend", "--user=ann", "--no-include-rated", "--boost=", "--method=popular", "--format=csv").stdout
    assert sorted(pd.read_csv(StringIO(plain)).item_id) == ["c", "d"]


def test_a_list_counts_the_orders_that_held_an_item():
    others = pd.DataFrame([(10 + n, f"u{n}", f"i{n // 2}", 1, "2024-01-02") for n in range(200)], columns=COLUMNS)
    recsys_sql.build(
        ratings=pd.concat([ORDERS, ORDERS, RETURNS, others, others.assign(customer=others.customer + "x")]),
        select=["popular"],
    )
    with recsys_sql.connect() as file:
        assert habits(file) == {("ann", "jam"): "You chose it 3 times"}


@pytest.mark.parametrize("is_added", [False, True])
@pytest.mark.parametrize("unsold", [RETURNS, RETURNS.assign(quantity=0)])
def test_a_return_or_a_quantity_of_0_is_no_purchase(run, unsold, is_added):
    (ORDERS if is_added else pd.concat([ORDERS, unsold])).to_csv("orders.csv", index=False)
    told = run("build", "orders.csv", "--select", "popular").stderr
    with recsys_sql.connect() as file:
        if is_added:
            file.add(unsold)
        assert file.con.execute("select item_id, quantity from ratings where user_id = 'bo'").fetchall() == [("tea", 1)]
        assert list(file.recommend("bo").item_id) == ["jam"]
    assert ("3 superseded - 2 returned or of quantity 0)" in told) != is_added
    assert repeats() == {("ann", "jam"): 3}


@pytest.mark.parametrize(
    "orders",
    [pd.concat([ORDERS.assign(quantity=-ORDERS.quantity), RETURNS.assign(quantity=0)]), ORDERS.assign(quantity=0)],
)
def test_sales_written_as_negative_quantities_or_all_as_0_are_purchases(orders):
    build(orders)
    assert repeats() == {("ann", "jam"): 3}


@pytest.mark.parametrize("first", [ORDERS, ORDERS.drop(columns="quantity")], ids=["with quantities", "without"])
def test_a_return_or_a_0_that_is_added_makes_no_user(first):
    recsys_sql.build(
        ratings=first, select=["marts"], settings={"default_method": "popular", "similar_method": "popular"}
    )
    with recsys_sql.connect() as file:
        file.add(RETURNS.assign(customer=["cy", "di"], quantity=[-1, 0]))
        assert list(file.query("from recommendations").user_id) == ["bo"]
        file.build(select=["popular"])
        assert sorted(file.query("from user_stats").user_id) == ["ann", "bo"]


def test_a_text_id_that_may_stand_for_none_gets_a_notice(caplog):
    caplog.set_level("INFO")
    build(ORDERS.replace("ann", "NULL"))
    assert 'One user has the id "NULL", with 2 ratings' in caplog.text


def test_a_newcomers_0_is_not_taken_for_a_like(run):
    build(ORDERS)
    assert '"tea" would count as a like' in run("recommend", "--rate", "tea=0").stderr
    assert "jam" in run("recommend", "--rate", "tea=1").stdout
    for quantity in (0, -1, "false"):
        assert (
            "would count as a like"
            in run("query", f"from recommend_for([{{title: 'tea', quantity: {quantity}}}])").stderr
        )


def test_a_log_of_all_that_was_shown_gives_the_lists_of_its_clicks():
    shown = pd.MultiIndex.from_product([range(40), range(30)], names=["user", "item"]).to_frame(index=False)
    shown["clicks"] = np.random.default_rng(0).poisson(3 / (shown["item"] + 4))
    lists = []
    for log in (shown, shown[shown.clicks > 0]):
        with recsys_sql.from_source(ratings=log) as data:
            lists.append(data.recommend(all=True, method="covisit"))
    assert len(lists[0]) == 400
    pd.testing.assert_frame_equal(*lists)


@pytest.mark.parametrize(("name", "users"), [("Customer Email", 2), ("email", 2), ("Kunde", 4)])
def test_orders_stand_in_for_users_only_with_a_word_on_it(run, name, users):
    ORDERS.rename(columns={"customer": name}).to_csv("orders.csv", index=False)
    told = run("build", "orders.csv", "--select", "popular").stderr
    assert f"by {users} users" in told
    assert ('Each "order_id" counts as a user' in told) == (users == 4)


@pytest.mark.parametrize(("date", "year"), [("240115", "1970"), ("2.02401E+13", "2611"), ("2024-01-15", None)])
def test_unlikely_times_get_a_notice(run, date, year):
    Path("orders.csv").write_text(f"user,item,date\nann,mug,{date}\n")
    told = run("from", "orders.csv", "recommend", "--all", "--method", "popular").stderr
    assert f"The times run from {year}" in told if year else "The times" not in told


def test_a_weight_is_not_taken_for_the_quantity_in_silence(run):
    Path("parcels.csv").write_text("user,item,weight\nann,mug,0.4\n")
    assert 'quantity "weight".' in run("from", "parcels.csv", "recommend", "--all", "--method", "popular").stderr


def test_add_counts_returns_apart(run):
    build(ORDERS)
    pd.concat([RETURNS.assign(sku="new"), ORDERS[:1]]).to_csv("today.csv", index=False)
    told = run("add", "today.csv").stderr.splitlines()
    assert told == ["Added 1 rating from 1 user.", "Returns and quantities of 0, which change no list: 2."]


def test_a_shopify_export_needs_no_option_and_the_build_names_its_columns(run):
    names = ["Name", "Email", "Lineitem sku", "Lineitem quantity", "Created at"]
    orders = pd.concat([ORDERS, RETURNS])
    orders.assign(date=orders.date + " 10:00:00 -0500").set_axis(names, axis=1).to_csv("orders.csv", index=False)
    told = run("build", "orders.csv", "--select", "popular").stderr
    played = 'user "Email", item "Lineitem sku", quantity "Lineitem quantity", time "Created at"'
    assert f"orders.csv: {played}. With no role: Name." in told
    assert "2 returned" in told
    run("report", "--output", "report.html")
    assert "Returns and quantities of 0, which are left out: 2." in Path("report.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("column", "twins"),
    [("customer", ["Bo", "bo"]), ("customer", ["007", "7"]), ("sku", ["7", "7.0"]), ("sku", ["TEA", "tea"])],
)
def test_ids_that_look_like_one_get_a_notice(run, column, twins):
    ORDERS.to_csv("orders.csv", index=False)
    assert "count apart" not in run("build", "orders.csv", "--select", "popular").stderr
    pd.concat([ORDERS, ORDERS[:2].assign(**{column: twins})]).to_csv("orders.csv", index=False)
    assert 'as "{}" and "{}" do'.format(*twins) in run("build", "orders.csv", "--select", "popular").stderr


@pytest.mark.parametrize(
    "reordering", [{"include_rated": True}, exhaustive({"boost": "price"}), exhaustive({"diversity": 0.5})], ids=str
)
def test_a_reordered_list_is_the_start_of_the_stored_one(reordering):
    random = np.random.default_rng(3)
    items = pd.DataFrame({"sku": range(200), "price": random.random(200), "genre": random.choice(list("abc"), 200)})
    orders = pd.DataFrame({"customer": random.integers(80, size=3000), "sku": (200 * random.random(3000) ** 2) // 1})
    recsys_sql.build(ratings=orders, items=items, select=["marts"], settings=reordering)
    with recsys_sql.connect() as file:
        for n in (3, 10):
            stored = file.query(f"from recommendations where rank <= {n} order by user_id, rank")
            pd.testing.assert_frame_equal(file.recommend(all=True, n=n, method="hybrid"), stored)


def test_the_reason_names_the_habit_that_decides_a_rank():
    rows = [(user, item, day) for user in range(9) for item in "abc" for day in range(1, 2 + 5 * (item == "a"))]
    orders = pd.DataFrame(rows, columns=["user", "item", "day"]).assign(order_id=range(len(rows)))
    with recsys_sql.from_source(ratings=orders) as shop:
        [first] = shop.recommend(0, method="popular", include_rated=True, n=1).itertuples()
    assert (first.item_id, first.reason) == ("a", "You chose it 6 times")


def test_add_says_when_a_word_for_nothing_becomes_an_id(caplog):
    caplog.set_level("INFO")
    build(ORDERS)
    with recsys_sql.connect() as file:
        file.add(pd.DataFrame({"user": ["NA", "bo"], "item": ["tea", "tea"]}))
    assert "which counts as an id: 1." in caplog.text
