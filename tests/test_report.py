"""The report, read as its reader would: by its words. All data here is synthetic."""

import csv
import hashlib
import math
import os
import re
import shutil
import subprocess
import sys
from datetime import datetime, timedelta
from html.parser import HTMLParser
from pathlib import Path

import duckdb
import pandas as pd
import pytest

import recsys_sql
from recsys_sql.errors import RecsysError
from recsys_sql.report.diagram import among
from recsys_sql.report.wording import percent

MARKUP = "</text></svg><img src=x onerror=alert(1)>"
TITLES = [MARKUP, "{{ 7 * 7 }} {% raw %}", r"$\frac{1}$ or $5", "=SUM(A1:A9)", "千と千尋 & <b>co</b>"]
GENRES = ["<i>Noir</i>", r"$\nope$", "{{ 6 * 6 }}"]
USER = "<u>o'hara</u>"
REJECT = "<script>document.title = 'ran'</script>"
N_ITEMS = 30


class Page(HTMLParser):
    """A page's elements, its words, and apart from those the words in its charts."""

    def __init__(self, html):
        super().__init__()
        self.html, self.elements, self.words, self.chart_words = html, [], [], []
        self.feed(html)
        self.text = " ".join(self.words)
        self.tags = {tag for tag, _ in self.elements}

    def handle_starttag(self, tag, attributes):
        self.elements.append((tag, dict(attributes)))

    def handle_data(self, data):
        if data.strip() and self.lasttag != "style":
            (self.chart_words if self.lasttag == "text" else self.words).append(data.strip())


def report(path, users=(), output="report.html"):
    with recsys_sql.connect(path) as file:
        return Page(file.report(output, users).read_text(encoding="utf-8"))


def write_csv(path, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)


@pytest.fixture(scope="module")
def ratings():
    """Two camps of users. Each likes its own dozen items, and the last six items are never rated."""
    rows = [
        (
            USER if user == 0 else f"u{user}",
            f"i{user % 2 * 12 + (user // 2 + step) % 12}",
            2 if (user + step) % 5 == 0 else 5,
            datetime(2020, 1, 1) + timedelta(days=user + 40 * step),
        )
        for user in range(41)
        for step in range(4 + user % 6)
    ]
    return pd.DataFrame(rows, columns=["user_id", "item_id", "rating", "timestamp"])


@pytest.fixture(scope="module")
def awkward_file(ratings, built, tmp_path_factory):
    """Markup wherever text can be, with one superseded row and one that is rejected."""
    folder = tmp_path_factory.mktemp("awkward")
    older = (USER, "i0", 1, datetime(2019, 12, 1))
    write_csv(folder / "ratings.csv", [ratings.columns, older, *ratings.values, ("u1", "i1", REJECT, older[3])])
    items = [(f"i{n}", TITLES[n % len(TITLES)], GENRES[n % len(GENRES)]) for n in range(N_ITEMS)]
    write_csv(folder / "movies.csv", [("item_id", "title", "genres"), *items])
    tags = [(USER, f"i{n}", ["<em>space</em> robots", "{{ cowboys }} horses"][n % 2]) for n in range(N_ITEMS)]
    write_csv(folder / "tags.csv", [("user_id", "item_id", "tag"), *tags])
    return built(
        "report-awkward",
        folder,
        select=["covisit", "rules", "topics"],
        settings={"default_method": "covisit"},
        skip_bad_rows=True,
    )


@pytest.fixture(scope="module")
def awkward(awkward_file, tmp_path_factory):
    return report(awkward_file, [USER, "u1"], tmp_path_factory.mktemp("page") / "report.html")


@pytest.fixture(scope="module")
def bare_file(ratings, built):
    """Pairs of ids and nothing else."""
    return built("report-bare", None, ratings=ratings[["user_id", "item_id"]], select=["covisit"])


@pytest.fixture(scope="module")
def bare(bare_file, tmp_path_factory):
    return report(bare_file, output=tmp_path_factory.mktemp("page") / "report.htm")


def with_results(path, *rows):
    """A copy of the file that holds these results: method, split, ndcg, hit rate, days after the build."""
    copy = shutil.copy(path, "results.duckdb")
    with duckdb.connect(copy) as con:
        con.executemany(
            """
            insert into recsys_meta.evaluation by name
            select
                $1 as method, $2 as split, $3 as ndcg, $3 - 0.01 as ndcg_low, $3 + 0.01 as ndcg_high,
                $4 as hit_rate, built_at + to_days($5) as evaluated_at,
                7 as k, 0 as diversity, 40 as n_users, 0.5 as recall, 0.5 as coverage
            from recsys_meta.build
            """,
            rows,
        )
    return copy


def test_headline_numbers_match_the_input(awkward, ratings):
    density = len(ratings) / (41 * N_ITEMS)
    assert f"users 41 items {N_ITEMS} ratings {len(ratings)} " in awkward.text
    assert f"pairs are known {density:.0%}" in awkward.text
    assert f"{1 - density:.0%} are blank" in awkward.text


def test_takeaways_match_arithmetic_in_pandas(awkward, ratings):
    per_user, months = ratings.user_id.value_counts(), ratings.timestamp.dt.strftime("%b %Y").value_counts()
    head = ratings.item_id.value_counts().head(3).sum() / len(ratings)
    assert f"10% of items (3) draw {head:.0%} of all ratings; 6 items drew none" in awkward.text
    assert f"has {per_user.median():.0f} ratings, and {(per_user < 5).mean():.0%} of users" in awkward.text
    assert f"is {ratings.rating.mean():.2f}, and {(ratings.rating == 5).mean():.0%} are 5 or" in awkward.text
    busiest = re.search(r"From Dec 2019 to .*? busiest month was (\w+ \d+), with (\d+)", awkward.text)
    assert months[busiest[1]] == int(busiest[2]) == months.max()


def test_every_row_read_is_accounted_for(awkward, ratings):
    lines = len(ratings) + 2
    assert f"Of {lines + 2 * N_ITEMS} rows read, 1 had to be rejected, and 1 gave way" in awkward.text
    assert f"ratings.csv ratings {lines} {lines - 1} 1" in awkward.text
    assert f"ratings.csv line {lines + 1}" in awkward.text


def test_the_top_rule_has_the_lift_counted_by_hand(awkward, ratings):
    baskets = ratings[ratings.rating == 5].groupby("user_id").item_id.agg(set)
    shown = re.search(r"are ([\d.]+) times as likely.*? (\d+)% \1× (\d+)", awkward.text)

    def holding(*items):
        return sum(set(items) <= basket for basket in baskets)

    ids = ratings.item_id.unique()
    rules = {
        (
            f"{holding(a, b) * len(baskets) / holding(a) / holding(b):.1f}",
            f"{100 * holding(a, b) / holding(a):.0f}",
            str(holding(a, b)),
        )
        for a in ids
        for b in ids
    }
    assert shown.groups() in rules


def test_chosen_users_get_the_lists_that_recommend_gives(awkward, awkward_file):
    with recsys_sql.connect(awkward_file) as file:
        picks = file.recommend(USER, n=5)
    shown = awkward.text.split(f"User {USER}, with 4 ratings")[1].split("User u1, with 5 ratings")[0]
    assert re.findall(r"· item (\w+)", shown) == list(picks.item_id)
    assert all(reason in shown for reason in picks.reason)
    assert float(re.search(r"Its score of ([\d.]+)", shown)[1]) == pytest.approx(picks.score[0], rel=0.01)


def test_typical_users_are_at_the_quartiles_of_activity(bare, ratings):
    counts = sorted(ratings.user_id.value_counts())
    expected = [str(counts[math.ceil(share * len(counts)) - 1]) for share in (0.25, 0.5, 0.75)]
    assert re.findall(r"User \S+, with (\d+) interactions", bare.text) == expected


def assert_stays_text(page):
    assert not page.tags & {"img", "script", "i", "u", "em"}
    assert not [name for _, attributes in page.elements for name in attributes if name.startswith("on")]
    for text in [*TITLES, *GENRES, USER, REJECT]:
        assert text in page.text
    assert set(GENRES) <= set(page.chart_words)
    assert any(words.startswith(("</text>", "{{ 7", r"$\frac")) for words in page.chart_words)


def test_markup_templates_maths_and_formulas_stay_text(awkward):
    assert_stays_text(awkward)


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium on PATH")
def test_markup_stays_text_in_a_browser(awkward, tmp_path):
    page = tmp_path / "report.html"
    page.write_text(awkward.html, encoding="utf-8")
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking"
    flags += " disable-component-update disable-sync dump-dom"
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        flags += " no-sandbox"  # Chromium will not start as root without it
    command = [
        "chromium",
        *(f"--{flag}" for flag in flags.split()),
        f"--user-data-dir={tmp_path / 'profile'}",
    ]
    shown = subprocess.run([*command, page.as_uri()], capture_output=True, check=True, timeout=60)
    assert_stays_text(Page(shown.stdout.decode()))


def test_nothing_outside_the_page_is_referenced(awkward):
    targets = [
        target
        for _, attributes in awkward.elements
        for name, target in attributes.items()
        if name.endswith(("href", "src", "srcset"))
    ] + re.findall(r"url\((.*?)\)", awkward.html)
    ids = {f"#{attributes.get('id')}" for _, attributes in awkward.elements}
    assert targets
    assert set(targets) <= ids
    assert not awkward.tags & {"link", "script", "iframe", "object", "embed", "image", "base"}
    assert not re.search(r"@import|@font-face|https?:", re.sub(r'xmlns(:\w+)?="[^"]*"', "", awkward.html))


def test_topics_and_every_model_are_listed(awkward, awkward_file):
    with recsys_sql.connect(awkward_file) as file:
        assert set(file.models().name) <= set(awkward.words)
        assert file.query("from topics.words order by factor").topic[0] in awkward.words
    assert {"events", "4 methods", "neighbours"} <= set(awkward.chart_words)


def test_the_graph_keeps_paths_through_hidden_models_and_drops_shortcuts():
    graph = {"a": set(), "hidden": {"a"}, "b": {"hidden"}, "c": {"a", "b"}}
    assert among(graph, "abc") == {"a": set(), "b": {"a"}, "c": {"b"}}


@pytest.mark.parametrize("lack", ["no stars", "no times", "no genres", "without rules", "no topics"])
def test_what_the_file_lacks_is_said_in_a_sentence(bare, lack):
    assert lack in bare.text
    assert not re.search(r"\b(None|nan)\b", bare.text)


def test_missing_results_are_measured_without_changing_the_file(bare_file, run):
    path = Path(shutil.copy(bare_file, "recsys.duckdb"))
    before = hashlib.sha256(path.read_bytes()).digest()
    result = run("report", "--user", "u1")
    assert "Comparing the methods" in result.stderr
    assert hashlib.sha256(path.read_bytes()).digest() == before
    with recsys_sql.connect(path) as file:
        measured = file.evaluate()
    text = Page(Path("report.html").read_text(encoding="utf-8")).text
    assert [f"{ndcg:.3f}" in text for ndcg in measured.ndcg] == [True, True]


def test_stored_results_are_compared_only_within_one_split(bare_file):
    rows = [
        ("covisit", "time", 0.1, 0.2, 1),
        ("popular", "time", 0.3, 0.6, 1),
        ("covisit", "random", 0.9, 1, 2),
    ]
    text = report(with_results(bare_file, *rows), ["u1"]).text
    assert "(covisit) found at least one in its top 7 for 20% of the users tested" in text
    assert "did so for 60%. Another method, popular, scored clearly better. The test was a cut in time" in text
    assert "0.900" not in text
    assert "predate" not in text


def test_results_older_than_the_build_are_said_to_be(bare_file):
    rows = [("covisit", "time", 0.3, 0.6, -1), ("popular", "time", 0.12, 0.2, 1)]
    text = report(with_results(bare_file, *rows), ["u1"]).text
    assert "The results for covisit predate the latest build" in text
    assert "scoring 2.50 times what popular does" in text


def test_so_are_results_older_than_an_add(bare_file):
    path = with_results(bare_file, ("covisit", "time", 0.3, 0.6, 1))
    with duckdb.connect(path) as con:
        con.execute("insert into recsys_raw.sources values ('added', 'later.csv', 0, 0, 0, '2999-01-01')")
    assert "These results predate the latest build or add" in report(path, ["u1"]).text


def test_one_rating_is_enough_for_a_report():
    recsys_sql.build(ratings=pd.DataFrame({"user_id": [1], "item_id": [1], "rating": [4]}), select=["popular"])
    text = report("recsys.duckdb").text
    assert "too little data to evaluate" in text
    assert "nothing left to recommend" in text


@pytest.mark.parametrize(
    ("output", "complaint"),
    [
        ("ratings.csv", r"\.html or \.htm"),
        ("report", r"\.html or \.htm"),
        ("absent/a.html", "does not exist"),
    ],
)
def test_a_bad_output_is_refused_and_nothing_is_written(bare_file, output, complaint):
    with pytest.raises(RecsysError, match=complaint):
        report(bare_file, output=output)
    assert not Path(output).exists()


def test_the_database_is_never_the_output(bare_file):
    shutil.copy(bare_file, "data.html")
    with pytest.raises(RecsysError, match="the database itself"):
        report("data.html", output="data.html")


def test_other_commands_do_not_load_the_chart_library():
    code = "import sys, recsys_sql.cli; print('matplotlib' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"


@pytest.mark.parametrize(
    ("share", "said"),
    [(0, "0%"), (0.00036, "0.036%"), (0.017, "1.7%"), (0.917, "92%"), (0.9996, "99.96%"), (1, "100%")],
)
def test_a_small_share_never_reads_as_none_nor_a_large_one_as_all(share, said):
    assert percent(share) == said
