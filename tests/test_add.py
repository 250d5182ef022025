"""`add` changes a user's next list at once, and nothing else."""

import shutil
from pathlib import Path

import pandas as pd
import pytest

import recsys_sql
from recsys_sql import adding
from recsys_sql.errors import RecsysError

LIST = "select user_id, rank, item_id, score, method, reason from {} order by user_id, rank"
PURCHASES = pd.DataFrame({"user": [1, 1, 2, 2, 3, 3, 4], "item": [10, 20, 10, 20, 30, 40, 30]})


def rows(sql):
    with recsys_sql.connect() as file:
        return file.con.execute(sql).fetchall()


def mart(user):
    return rows(LIST.format(f"recommendations where user_id::varchar = '{user}'"))


def macro(user):
    return rows(LIST.format(f"recommend('{user}', n := 20)"))


def items(listed):
    return [row[2] for row in listed]


def add(*arguments, **options):
    with recsys_sql.connect() as file:
        file.add(*arguments, **options)


def saved(text):
    Path("new.csv").write_text(text)
    return "new.csv"


@pytest.fixture
def small(built):
    return Path(shutil.copy(built("covisit_marts", select=["covisit", "marts"]), "recsys.duckdb"))


@pytest.mark.parametrize("way", ["file", "DataFrame", "title", "id"])
def test_a_rated_item_leaves_the_list_in_the_command_the_macro_and_the_mart(small, run, way):
    best = items(mart(42))[0]
    [(title,)] = rows(f"select format('{{}} ({{}})', title, year) from items where item_id = {best}")
    if way == "DataFrame":
        add(pd.DataFrame({"user": [42], "item": [best], "rating": [5]}))
    else:
        arguments = {
            "file": [saved(f"userId,movieId,rating\n42,{best},5\n")],
            "title": ["--user", 42, "--rate", f"{title}=5"],
            "id": ["--user", 42, "--item", best, "--rating", 5],
        }
        assert run("add", *arguments[way]).stderr == "Added 1 rating from 1 user.\n"
    run("recommend", "--user", 42, "-n", 20, "--output", "list.csv")
    assert rows(f"select rating from ratings where user_id = 42 and item_id = {best}") == [(5,)]
    assert best not in items(mart(42))
    assert items(mart(42)) == items(macro(42)) == list(pd.read_csv("list.csv").item_id)


def test_the_default_method_follows_and_neither_fits_nor_other_lists_change(own_copy):
    others = LIST.format("recommendations where user_id not in (7, 42, 9001)")
    untouched = [others, "from item_stats", "from similar_items", "from ease.neighbours order by all"]
    before, old = [rows(sql) for sql in untouched], mart(42)
    add(saved(f"user,item,rating\n42,{items(old)[0]},1\n7,1,5\n9001,1,5\n9001,2,4.5\n"))
    assert mart(42) != old
    for user in (7, 42, 9001):
        assert len(mart(user)) == 20
        assert mart(user) == macro(user)
    assert [rows(sql) for sql in untouched] == before


def test_a_new_user_gets_the_list_of_a_newcomer_with_those_ratings(small):
    add(user=9001, rate=[{"item_id": 1, "rating": 5}])
    newcomer = rows(LIST.format("recommend_for([{item_id: 1, rating: 5}], n := 20)"))
    assert [row[1:] for row in mart(9001)] == [row[1:] for row in newcomer]
    assert rows("from user_stats where user_id = 9001") == [(9001, 1, 5.0)]


def test_a_changed_rating_replaces_the_old_one(small):
    [(item, count)] = rows("select min(item_id), count(*) from ratings where user_id = 42")
    for stars in (0.5, 2):
        add(user=42, rate=[{"item_id": item, "rating": stars}])
        assert rows(f"select rating from ratings where user_id = 42 and item_id = {item}") == [(stars,)]
    assert rows("select n_ratings from user_stats where user_id = 42") == [(count,)]
    assert mart(42) == macro(42)


def test_a_rating_older_than_the_one_in_the_file_is_said_not_to_count(small, run):
    [(item, stars)] = rows("select item_id, rating from ratings where user_id = 42 and rating > 1 limit 1")
    result = run("add", saved(f"user,item,rating,time\n42,{item},1,1980-01-01\n"))
    assert "which stands: 1." in result.stderr
    assert rows(f"select rating from ratings where user_id = 42 and item_id = {item}") == [(stars,)]


def test_a_new_item_is_kept_and_joins_the_catalogue_at_the_next_build(small, run):
    assert "Ratings of new items" in run("add", saved("user,item,rating\n42,9999,4\n")).stderr
    assert len(mart(42)) == 20
    assert mart(42) == macro(42)
    recsys_sql.build(select=["popular"])
    assert rows("select n_ratings from item_stats where item_id = 9999") == [(1,)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("user,item,rating\n42,1,4\n42,2,50\n", "rated 50, but the scale runs from 0.5 to 5"),
        ("user,item,rating\nann,1,-1\n", "rated -1"),
        ("user,item\n42,1\n", "has no rating"),
        ("user,item,rating\n42,1,4\n42,2,\n", "line 3"),
        ("user,item,rating\n", "no rows"),
    ],
)
def test_one_bad_rating_stops_them_all(small, run, text, message):
    before = small.read_bytes()
    result = run("add", saved(text))
    assert (result.exit_code, small.read_bytes()) == (1, before)
    assert message in result.stderr


@pytest.mark.parametrize(
    "typed", [("--rate", "The Matrix=11"), ("--rate", "The Matrix"), ("--item", 1), ("--rating", 4)]
)
def test_a_typed_rating_needs_an_item_and_stars_on_the_scale(small, run, typed):
    assert run("add", "--user", 42, *typed).exit_code == 1
    assert rows("from recsys_raw.added") == []


def test_skipped_rows_are_counted(small, run):
    result = run("add", saved("user,item,rating\n42,1,4\n42,2,good\n"), "--skip-bad-rows")
    assert "new.csv: 2 rows read, 1 loaded, 1 rejected" in result.stderr


def test_text_ids_arriving_among_integers_stay_as_written(small):
    old = rows("select item_id::varchar, rating from ratings where user_id = 42 order by all")
    add(saved("user,item,rating\n09042,1,5\nann,tt01,4\n"))
    assert rows("select item_id, rating from ratings where user_id = '42' order by all") == old
    new = rows("select user_id, item_id from ratings where user_id in ('09042', 'ann') order by all")
    assert new == [("09042", "1"), ("ann", "tt01")]
    assert mart("09042") == macro("09042") != mart("9042")
    assert mart("09042") != mart("42") != []
    assert rows("select selected from recsys_meta.build") == [("covisit,marts",)]


def test_purchases_without_stars_or_times_take_more_and_stay_starless():
    recsys_sql.build(ratings=PURCHASES, select=["covisit", "marts"])
    add(saved("user,item\n5,10\n"))
    add(user=6, rate=[{"item_id": 30}])
    add(user=4, rate=[{"item_id": 10, "rating": 5}])
    assert (items(mart(5))[0], items(mart(6))[0]) == (20, 40)
    assert sorted(items(mart(4))) == [20, 40]
    recsys_sql.build(select=["popular"])
    assert rows("select has_stars, has_times from recsys_staging.facts") == [(False, False)]


def test_without_times_the_rating_added_last_stands():
    recsys_sql.build(ratings=PURCHASES.assign(rating=[5, 4, 3, 2, 1, 5, 4]), select=["popular"])
    add(saved("user,item,rating\n1,10,2\n1,10,3\n"))
    assert rows("select rating, rated_at from ratings where user_id = 1 and item_id = 10") == [(3, None)]


def test_a_textbook_build_without_marts_follows_too():
    recsys_sql.build(recsys_sql.settings.SAMPLE, select=["content"], preset="textbook")
    best = items(macro(42))[0]
    add(user=42, rate=[{"item_id": best, "rating": 5}])
    followed = macro(42)
    recsys_sql.build(select=["content"], preset="textbook")
    assert best not in items(followed)
    assert [row[3] for row in followed] == [row[3] for row in macro(42)]


def test_there_is_nothing_to_add_to_before_a_build():
    with pytest.raises(RecsysError, match="no database"):
        add(saved("user,item\n1,1\n"))
    assert not Path("recsys.duckdb").exists()


@pytest.mark.exhaustive
def test_a_large_file_merges_row_groups_now_and_then(small, monkeypatch):
    monkeypatch.setattr(adding, "_BYTES_PER_UNMERGED_ADD", small.stat().st_size // 4)
    counts = []
    for user in range(1001, 1009):
        add(user=user, rate={"Alien": 5})
        counts += rows("select count(distinct row_group_id) from pragma_storage_info('recommendations')")[0]
    assert counts[0] < counts[2]
    assert min(counts[3:]) <= counts[0]
    assert all(items(mart(user)) == items(macro(user)) for user in (42, 1001, 1004))


def test_everyones_lists_are_read_from_the_mart_where_they_would_be_the_same(own_copy, monkeypatch):
    add(pd.DataFrame({"user": [7, 9001], "item": [40, 1], "rating": [5, 4]}))
    with recsys_sql.connect() as file:
        longer = file.recommend(all=True, n=21)
        assert longer["rank"].max() == 21
        varied = (file.recommend(all=True, diversity=0.5, method=method) for method in (None, "hybrid"))
        pd.testing.assert_frame_equal(*varied)
        monkeypatch.delattr("recsys_sql.batches.gathered")
        for n in (3, 10):
            pd.testing.assert_frame_equal(
                file.recommend(all=True, n=n), longer.query(f"rank <= {n}").reset_index(drop=True)
            )


def test_add_tells_of_ratings_that_are_older_than_those_that_stand(run):
    Path("old.csv").write_text("user,item,rating,date\n1,1,5,2024-02-01\n1,2,5,2024-02-01\n1,3,1,2024-02-01\n")
    Path("new.csv").write_text("user,item,rating,date\n1,1,2,2024-01-01\n1,2,5,2024-01-01\n1,3,4,2024-03-01\n")
    run("build", "old.csv", "--select", "popular")
    assert "Older than the same user's rating of the item, which stands: 1." in run("add", "new.csv").stderr
