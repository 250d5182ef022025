"""The data's health: how much there is, how it is spread, and what was left out."""

from itertools import pairwise
from math import ceil

import numpy as np

from recsys_sql.engine import Connection, records, value
from recsys_sql.report import charts
from recsys_sql.report.overview import Overview
from recsys_sql.report.parts import Card, Noted, Section, Table
from recsys_sql.report.wording import percent, shortened
from recsys_sql.summary import counted, row_counts

_BANDS = (1, 2, 5, 10, 20, 50, 100, 200, 500, 1000)
_PERIODS = {"hour": "%-d %b %Y, %H:00", "day": "%-d %b %Y", "month": "%b %Y", "year": "%Y"}
_MOST_PERIODS = 100
_MOST_RATING_VALUES = 12
_EXAMPLES = 5


def section(con: Connection, data: Overview) -> Section:
    if not data.n_ratings:
        return Section("The data", "The file holds no ratings yet.", _loading(con, wide=True))
    cards = [card(con, data) for card in (_long_tail, _per_user, _scale, _over_time)]
    drawn = [card for card in cards if card.chart]
    sentences = [
        f"Of all possible pairs of a user and an item, {percent(1 - data.density)} are blank.",
        "The recommender’s job is to guess which of those blanks people would like.",
        *(card.takeaway for card in cards if not card.chart),
    ]
    return Section("The data", " ".join(sentences), drawn + _loading(con, wide=len(drawn) % 2 == 0))


def _long_tail(con: Connection, data: Overview) -> Card:
    title = "Favourites and the long tail"
    counts = con.execute("select n_ratings from main.item_stats order by 1 desc").fetchnumpy()["n_ratings"]
    totals = np.cumsum([0, *counts])
    if not totals[-1]:
        return Card(title, "Items are counted at each build, and the last one had nothing to count.")
    ranks = np.linspace(0, len(counts), 201, dtype=int)
    top, unseen = ceil(len(counts) / 10), int(np.sum(counts == 0))
    x, y = top / len(counts), totals[top] / totals[-1]
    return Card(
        title,
        f"The most popular {percent(x)} of items ({top:,}) draw {percent(y)} of all {data.noun}s"
        + (f"; {counted(unseen, 'item')} drew none." if unseen else "."),
        charts.curve(
            [(rank / len(counts), totals[rank] / totals[-1]) for rank in ranks],
            (x, y),
            "Share of items, most popular first",
            f"Share of {data.noun}s",
        ),
    )


def _per_user(con: Connection, data: Overview) -> Card:
    counts = con.execute("select n_ratings from main.user_stats").fetchnumpy()["n_ratings"]
    labels = [f"{low}–{high - 1}" if high > low + 1 else str(low) for low, high in pairwise(_BANDS)]
    labels.append(f"{_BANDS[-1]}+")
    users = np.histogram(counts, [*_BANDS, np.inf])[0]
    used = slice(np.flatnonzero(users)[0], np.flatnonzero(users)[-1] + 1)
    labels = labels[used] if len(labels[used]) <= 7 else [label.replace("–", "–\n") for label in labels[used]]
    typical, few = int(np.quantile(counts, 0.5, method="lower")), float(np.mean(counts < 5))
    return Card(
        "How much we know about each user",
        f"The typical user has {counted(typical, data.noun)}, and "
        + (f"{percent(few)} of users have fewer than 5." if few else f"nobody has fewer than {counts.min():,}."),
        charts.columns(labels, users[used].tolist(), f"{data.noun.title()}s per user", "Users"),
    )


def _scale(con: Connection, data: Overview) -> Card:
    title = "How people rate"
    if not data.has_stars:
        return Card(title, "This data has no stars, so each purchase or click counts as a like.")
    sql = "select rating, count(*) as n from main.ratings where rating is not null group by 1 order by 1"
    ratings, counts = con.execute(sql).fetchnumpy().values()
    liked_from = value(con, "select liked_from from recsys_staging.facts")
    mean, liked = np.average(ratings, weights=counts), np.average(ratings >= liked_from, weights=counts)
    least_like = next((rating for rating in ratings if rating >= liked_from), liked_from)
    labels = [f"{rating:g}" for rating in ratings]
    if len(labels) > _MOST_RATING_VALUES:
        counts, edges = np.histogram(ratings, 10, weights=counts)
        labels = [f"{low:.3g}–\n{high:.3g}" for low, high in pairwise(edges)]
    return Card(
        title,
        f"The average rating is {mean:.2f}, and {percent(liked)} are {least_like:g} or more, which counts as a like.",
        charts.columns(labels, list(map(int, counts)), "Rating", "Ratings"),
    )


def _over_time(con: Connection, data: Overview) -> Card:
    """Of every row, since each user's latest for an item would pile repeat purchases up at the end."""
    title = "Activity over time"
    span = "(select min(rated_at) as first, max(rated_at) as last from recsys_staging.events)"
    lengths = ", ".join(f"date_diff('{period}', first, last) as {period}" for period in _PERIODS)
    if not data.has_times or (length := records(con, f"select {lengths} from {span}")[0])["day"] is None:
        return Card(title, "This data has no times, so recent tastes cannot be told from old ones.")
    period = next((period for period in _PERIODS if length[period] <= _MOST_PERIODS), "year")
    rows = con.execute(f"""
        with counts as (
            select date_trunc('{period}', rated_at)::timestamp as start, count(*) as n
            from (
                from recsys_staging.events where line < 1000000000000
                union all
                from (from recsys_staging.events where line >= 1000000000000)
                anti join recsys_raw.ratings using (user_id, item_id, rated_at)  -- added, and later loaded too
            )
            group by 1
        ),
        calendar as (
            select unnest(generate_series(min(start), max(start), interval 1 {period})) as start from counts
        )
        select strftime(start, '{_PERIODS[period]}'), coalesce(n, 0)
        from calendar left join counts using (start)
        order by start
    """).fetchall()
    labels, counts = zip(*rows, strict=True)
    busiest, most = max(rows, key=lambda row: row[1])
    return Card(
        title,
        f"From {labels[0]} to {labels[-1]}, the busiest {period} was {busiest}, "
        f"with {counted(most, data.noun)}{', counting repeats' * (sum(counts) > data.n_ratings)}.",
        charts.columns(labels, counts, period.title(), f"{data.noun.title()}s"),
    )


def _loading(con: Connection, wide: bool) -> list[Card]:
    sources = con.execute("""
        select source, kind, sum(rows_read), sum(rows_loaded), sum(rows_rejected)
        from recsys_raw.sources group by all order by min(loaded_at), source
    """).fetchall()
    read, rejected = (sum(source[column] for source in sources) for column in (2, 4))
    rows = row_counts(con)
    loaded = Card(
        "What was loaded",
        f"Of {counted(read, 'row')} read, {f'{rejected:,}' if rejected else 'none'} had to be rejected"
        + f", and {rows.superseded:,} gave way to a later row for the same user and item" * bool(rows.superseded)
        + "."
        + f" Returns and quantities of 0, which are left out: {rows.returns:,}." * bool(rows.returns),
        table=Table(
            ["Source", "Read", "Loaded", "Rejected"],
            [[Noted(source, kind), *(f"{n:,}" for n in counts)] for source, kind, *counts in sources],
            numbers=3,
        ),
        wide=wide,
    )
    rejects = con.execute(f"""
        select file, line, reason, coalesce(text, '') from recsys_raw.rejects
        order by row_number() over (partition by file, reason order by line), file, line
        limit {_EXAMPLES}
    """).fetchall()
    examples = Card(
        "Rejected rows",
        f"Shown here: {len(rejects)} of {rejected:,}. The table recsys_raw.rejects has them all.",
        table=Table(
            ["Where", "Why", "The row"],
            [
                [Noted(file, f"line {line}"), shortened(reason, 200), shortened(text, 200)]
                for file, line, reason, text in rejects
            ],
        ),
        wide=True,
    )
    return [loaded, examples] if rejects else [loaded]
