"""Titles, genres, scales and times, on data small enough to check by eye."""

import json

import pandas as pd
import pytest
from cases import exhaustive

import recsys_sql
from recsys_sql import RecsysError
from recsys_sql.settings import SAMPLE

TITLES = {
    "Matrix, The (1999)": ("The Matrix", 1999, ["matrix", "Matrix, The", "the matrix (1999)"]),
    "Runaway Brain (1995) ": ("Runaway Brain", 1995, []),
    "(500) Days of Summer (2009)": ("(500) Days of Summer", 2009, ["500 days of summer"]),
    "1984 (Nineteen Eighty-Four) (1984)": (
        "1984 (Nineteen Eighty-Four)",
        1984,
        ["1984", "nineteen eighty four"],
    ),
    "Amelie (Fabuleux destin d'Amélie Poulain, Le) (2001)": (
        "Amelie (Fabuleux destin d'Amélie Poulain, Le)",
        2001,
        ["Amélie"],
    ),
    "I, Robot (2004)": ("I, Robot", 2004, []),
    "Death Note: Desu nôto (2006–2007)": ("Death Note: Desu nôto", 2006, []),
    "Babylon 5": ("Babylon 5", None, []),
    "Seven (a.k.a. Se7en) (1995)": ("Seven (a.k.a. Se7en)", 1995, ["Se7en"]),
    "Live, Work, Die": ("Live, Work, Die", None, []),
    "Blechtrommel, Die (1979)": ("Die Blechtrommel", 1979, []),
    "Die Hard (1988)": ("Die Hard", 1988, []),
    "$ (Dollars) (1971)": ("$ (Dollars)", 1971, ["$"]),
    "{{ 7 * 7 }}'); drop table items; -- (2020)": ("{{ 7 * 7 }}'); drop table items; --", 2020, []),
    "千と千尋の神隠し (2001)": ("千と千尋の神隠し", 2001, []),
}


def build(ratings, items=None, **arguments):
    recsys_sql.build(ratings=pd.DataFrame(ratings), items=items, **{"select": ["popular"]} | arguments)
    return recsys_sql.connect()


@pytest.fixture(scope="module")
def titled(built):
    items = pd.DataFrame({"item_id": range(len(TITLES)), "title": list(TITLES)})
    ratings = pd.DataFrame({"user_id": [1, 2], "item_id": [0, 1], "rating": [5, 1]})
    with recsys_sql.connect(built("titled", None, ratings=ratings, items=items, select=["popular"])) as file:
        yield file


@pytest.mark.parametrize(("item", "stored"), list(enumerate(TITLES)))
def test_a_title_is_cleaned_and_found_by_what_people_type(titled, item, stored):
    title, year, spellings = TITLES[stored]
    assert titled.con.execute(f"select title, year from items where item_id = {item}").fetchall() == [(title, year)]
    for typed in (stored, title, *spellings):
        assert titled.con.execute("select item_id from match_ratings([{title: ?}])", [typed]).fetchall() == [(item,)]
        assert titled.search(typed).item_id[0] == item


def test_remakes_stay_separate_items(sample):
    assert sample.search("Titanic").year.tolist() == [1997, 1953]
    assert 212 in sample.recommend(rate={"Titanic (1997)": 5}, n=400).item_id.values


def test_one_error_lists_every_bad_entry_whatever_the_method(sample):
    entries = {"Titanic": 4, "Fast2Furious": 3, "Alien": 6, "Up": 4, "up": 2}
    for options in ({}, {"method": "popular", "include_rated": True}):
        with pytest.raises(RecsysError) as caught:
            sample.recommend(rate=entries, **options)
        ambiguous, unknown, off_scale, twice = str(caught.value).splitlines()
        assert "Titanic (1997) [id 211], Titanic (1953) [id 212]" in ambiguous
        assert "2 Fast 2 Furious" in unknown
        assert "0.5 to 5" in off_scale
        assert "more than once" in twice


def test_the_catalogues_own_year_wins_and_another_stays_in_the_title():
    titles = ["Dune (1965)", "Tax Guide (2024)", "Tax Guide (2025)", "Dune (1984)"]
    items = pd.DataFrame({"item_id": [1, 2, 3, 4], "title": titles, "year": [1965, 2023, 2024, 1985]})
    with build({"user_id": [1], "item_id": [1]}, items) as file:
        assert file.query("from items").title.tolist() == ["Dune", *titles[1:]]
        assert file.query("from items").year.tolist() == [1965, 2023, 2024, 1985]
        with pytest.raises(RecsysError, match=r"2 items: Dune \(1965\) \[id 1], Dune \(1984\) \[id 4]"):
            file.similar("Dune")
        for typed, item in [*zip(titles, [1, 2, 3, 4], strict=True), ("Tax Guide (2025) (2024)", 3)]:
            assert file.con.execute("select item_id from match_ratings([{title: ?}])", [typed]).fetchall() == [(item,)]


@pytest.mark.parametrize("separator", ["|", ", ", ";"])
def test_genres_are_split_and_spelled_one_way(separator):
    genres = [
        f"Sci-Fi{separator}Drama",
        f"drama{separator}DRAMA{separator}Sci-Fi",
        "Drama",
        "(no genres listed)",
    ]
    with build({"user_id": [1], "item_id": [1]}, pd.DataFrame({"item_id": [1, 2, 3, 4], "genres": genres})) as file:
        assert file.con.execute("select genres, primary_genre from items").fetchall() == [
            ("Sci-Fi|Drama", "Sci-Fi"),
            ("Drama|Sci-Fi", "Drama"),
            ("Drama", "Drama"),
            (None, None),
        ]
        flags = file.query("from item_genre_flags").set_index("item_id")
        assert flags.to_dict("list") == {"Drama": [1, 1, 1, 0], "Sci-Fi": [1, 1, 0, 0]}


def test_lists_of_genres_as_warehouses_and_r_save_them():
    both = ["War", "Science Fiction"]
    lists = [json.dumps(both, indent=2), json.dumps([{"name": name} for name in both], indent=2)]
    lists += ['{War,"Science Fiction"}', 'c("War", "Science Fiction")', "['War' 'Science Fiction']"]
    empty = ["{}", "[]", "character(0)", "NA", "\\N"]
    items = pd.DataFrame({"item": range(11), "genres": [*lists, *empty, json.dumps(["Comédie", "AC\\DC"])]})
    with build({"user": [1], "item": [1]}, items) as file:
        genres = file.query("from items").genres.fillna("").tolist()
    assert genres == ["War|Science Fiction"] * 5 + [""] * 5 + ["Comédie|AC\\DC"]


@pytest.mark.parametrize(("stray", "counted"), [(-9, 1), (99, 5)])
def test_a_code_for_no_answer_leaves_the_scale_and_counts_as_its_end(stray, counted, caplog):
    caplog.set_level("INFO")
    with build({"user": range(2001), "item": [2] + [1] * 2000, "rating": [stray] + [1, 3, 4, 5] * 500}) as file:
        assert file.query("select lowest, highest from recsys_staging.facts").values.tolist() == [[1, 5]]
        assert file.query("from item_stats").mean_rating.tolist() == [3.25, counted]
    assert f"{stray}" in next(line for line in caplog.messages if " lie " in line)


@pytest.mark.parametrize("scale", [[-10, 1, 2, 3], [-9, 0, 9], [-1, 1], [-9, -4, 1, 5], [-9, -8]], ids=str)
def test_a_scale_may_reach_below_zero(scale):
    with recsys_sql.from_source(ratings=pd.DataFrame({"user": scale, "item": 1, "rating": scale})) as data:
        assert data.con.execute("select lowest from recsys_staging.facts").fetchall() == [(scale[0],)]


@pytest.mark.parametrize(("scale", "stray"), [([-1, 1], []), ([-2, 0, 2], []), ([1, 3, 5], [50])], ids=str)
def test_a_code_for_no_answer_is_known_beside_any_scale(scale, stray):
    values = [-9] * 50 + scale * 1000 + stray
    with recsys_sql.from_source(
        ratings=pd.DataFrame({"user": range(len(values)), "item": 1, "rating": values})
    ) as data:
        assert data.con.execute("select min(rating), max(rating) from ratings").fetchall() == [(scale[0], scale[-1])]


def test_the_latest_of_two_ratings_counts_and_gets_its_date():
    times = ["2020-03-04 10:00:00", "2019-01-01 10:00:00"]
    with build({"user_id": [1, 1], "item_id": [7, 7], "rating": [2, 5], "timestamp": times}) as file:
        rows = file.query("select rating, rating_year, rating_month, rating_day from ratings")
        assert rows.values.tolist() == [[2, 2020, 3, 4]]


def test_events_within_a_millisecond_keep_their_order():
    times = pd.date_range("2024-01-01", periods=30, freq="us")
    with build({"user_id": [1] * 30, "item_id": range(30), "timestamp": times}) as file:
        assert file.query("from recsys_staging.timelines order by age desc").item_id.tolist() == [*range(30)]


def test_equal_times_favour_neither_low_ids_nor_high():
    ratings = {
        "user_id": [1] * 200 + [2],
        "item_id": [*range(200), 0],
        "timestamp": [10**9] * 200 + [10**9 + 1],
    }
    with build(ratings) as file:
        timeline = file.query("from recsys_staging.timelines where user_id = 1")
        assert abs(timeline.age.corr(timeline.item_id)) < 0.1


@pytest.mark.parametrize(
    ("values", "has_stars", "highest"),
    [
        ([1, 2, 3, 4, 5, 4, 4], True, 5),
        ([0, 0, 0, 0, 0, 0, 7, 8, 9, 10], True, 10),
        ([0, 1, 1], True, 1),
        ([3, 4, 5, 4] * 500 + [50], True, 5),
        ([1] * 30 + [2, 2, 3, 8, 40], False, None),
        ([1, 1, 1], False, None),
    ],
)
def test_stars_are_told_from_counts(values, has_stars, highest):
    with build({"user_id": range(len(values)), "item_id": 1, "rating": values}) as file:
        [facts] = file.query("from recsys_staging.facts").itertuples()
        assert facts.has_stars == has_stars
        assert not has_stars or facts.highest == highest


@pytest.mark.parametrize("rescale", [exhaustive(lambda r: r * 20), lambda r: (r - 0.5) / 4.5 * 9])
def test_the_scale_does_not_change_the_lists(sample, rescale):
    ratings = pd.read_csv(SAMPLE / "ratings.csv").assign(rating=lambda frame: rescale(frame.rating).round(6))
    methods = ["hybrid", "user_based", "item_based"]
    with build(ratings, SAMPLE / "movies.csv", select=methods) as rescaled:
        for method in methods:
            ours, theirs = (file.recommend(users=range(560, 601), method=method) for file in (sample, rescaled))
            assert (ours.item_id == theirs.item_id).mean() > 0.99


def test_an_id_is_never_matched_loosely():
    with build({"user_id": ["042", "42", "x"], "item_id": ["007", "7", "7"]}) as file:
        assert file.recommend(42).item_id.tolist() == ["007"]
        assert file.recommend("042").item_id.tolist() == ["7"]
    with build({"user_id": [42, 1], "item_id": [7, 8]}) as file:
        assert len(file.recommend(42)) == 1
        assert len(file.recommend("042")) == 2


@pytest.mark.parametrize(
    "ratings",
    [
        {"user": ["ann"], "item": ["tea"]},
        {"user": [1, 1, 2, 2, 3], "item": [1, 2, 1, 3, 1], "rating": [5, 4, 5, 2, 3], "timestamp": 10**9},
        exhaustive({"user": [1, 1, 2, 2, 3], "item": list("abacb"), "plays": [90, 1, 3, 1, 7]}),
        exhaustive({"order_id": [1, 1, 2, 2, 3], "user": [1, 1, 1, 1, 2], "item": list("abcda")}),
    ],
)
def test_every_method_answers_or_names_the_input_it_lacks(ratings, sample):
    with build(ratings, select=[]) as file:
        unrated = file.query("select (select count(*) from user_stats, items) - count(*) from ratings")
        served = file.query("from recsys_meta.methods").method.tolist()
        assert {"hybrid", "covisit", "ease", "rules", "latent", "user_based", "item_based"} <= set(served)
        for method in sample.query("from recsys_meta.methods").method:
            if method not in served:
                with pytest.raises(RecsysError, match=f"{method} needs .*which this data lacks"):
                    file.recommend(all=True, method=method)
            else:
                assert len(file.recommend(all=True, method=method)) == unrated.iloc[0, 0]


@pytest.mark.parametrize(
    ("catalogue", "prices"),
    [("item;price\n1;1.299,00\n2;9,5\n", [1299, 9.5]), ('item,price\n1,"1,299.00"\n2,9.5\n', [1299, 9.5])],
)
def test_a_price_with_a_thousands_mark_is_a_number(tmp_path, catalogue, prices):
    (tmp_path / "items.csv").write_text(catalogue)
    with build({"user": [1], "item": [1]}, "items.csv") as file:
        assert file.query("select price from items").price.tolist() == prices


@pytest.mark.parametrize("write", [repr, json.dumps, lambda names: repr([{"id": 7, "name": n} for n in names])])
def test_genres_saved_as_lists_are_read_as_lists(write):
    genres = [["Children's", "Toys, Games"], ["Drama"], []]
    items = pd.DataFrame({"item_id": [1, 2, 3], "genres": map(write, genres)})
    with build({"user_id": [1], "item_id": [1]}, items) as file:
        assert file.con.execute("select genres from items").fetchall() == [
            ("Children's|Toys, Games",),
            ("Drama",),
            (None,),
        ]


def test_a_title_is_found_before_those_that_only_fold_to_it():
    titles = ["C", "バン", "C++", "パン", "Straße", "Ο Θίασος"]
    items = pd.DataFrame({"item_id": range(1, 7), "title": titles})
    with build({"user_id": [1, 1], "item_id": [1, 2]}, items) as file:
        assert [file.search(title, n=1).title[0] for title in titles] == titles
        shouted = file.query("from match_ratings([{title: 'STRASSE'}, {title: 'Ο ΘΊΑΣΟΣ'}])")
        assert sorted(shouted.item_id) == [5, 6]


def test_search_prefers_a_title_that_has_the_punctuation_typed():
    items = pd.DataFrame({"item": [1, 2], "title": ["Galaxy S24", "Galaxy S24+"]})
    recsys_sql.build(ratings=pd.DataFrame({"user": [1], "item": [1]}), items=items, select=["popular"])
    with recsys_sql.connect() as file:
        assert [file.search(typed).item_id[0] for typed in ("s24", "s24+")] == [1, 2]


def test_a_year_of_zero_is_no_year():
    items = pd.DataFrame({"item": [1, 2, 3], "title": ["Emma", "Dune (1965)", "Ulysses"], "year": [0, 0, 1922]})
    recsys_sql.build(ratings=pd.DataFrame({"user": [1], "item": [1]}), items=items, select=["popular"])
    with recsys_sql.connect() as file:
        assert file.con.execute("select year from items order by item_id").fetchall() == [(None,), (1965,), (1922,)]


@pytest.mark.parametrize(("zeros", "is_told"), [(10, True), (1, False)])
def test_many_ratings_of_zero_get_a_notice(run, zeros, is_told):
    ratings = [0] * zeros + [6, 7, 8, 9, 10] * 3
    pd.DataFrame({"user": range(len(ratings)), "item": 1, "rating": ratings}).to_csv("books.csv", index=False)
    assert (f"{zeros} ratings are 0" in run("build", "books.csv", "--select", "popular").stderr) == is_told


@pytest.mark.exhaustive
def test_further_columns_may_have_any_name_that_the_models_use(sample):
    names = sample.query("select distinct lower(column_name) as name from duckdb_columns() where not internal").name
    ratings, items = (pd.read_csv(SAMPLE / f"{name}.csv") for name in ("ratings", "movies"))
    unmapped = dict.fromkeys(["quantity", "basket", "review", "year", "description"], "")
    columns = {"user": "userId", "item": "movieId", "time": "timestamp"} | unmapped

    def lists(*more):
        frames = (frame.join(pd.DataFrame("x", frame.index, sorted({*more} - {*frame}))) for frame in (ratings, items))
        recsys_sql.build(**dict(zip(["ratings", "items"], frames, strict=True)), columns=columns, select=["hybrid"])
        with recsys_sql.connect() as file:
            return file.recommend(users=[42, 597], diversity=0.5), *map(file.query, ("from ratings", "from items"))

    (plain, *_), (crowded, *tables) = lists(), lists(*names)
    pd.testing.assert_frame_equal(crowded, plain)
    for table, own in zip(tables, (ratings, items), strict=True):
        for name in {*names} - {*own}:
            assert (table.get(f"source_{name}", table.get(name)) == "x").all(), name
