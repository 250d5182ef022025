"""Some users' tastes and lists, from the macros an analyst would call."""

from collections.abc import Sequence
from typing import Any

from recsys_sql.engine import Connection, records, value
from recsys_sql.quoting import literal
from recsys_sql.report import charts
from recsys_sql.report.overview import Overview
from recsys_sql.report.parts import Card, Group, Noted, Section, Table
from recsys_sql.report.wording import percent
from recsys_sql.summary import counted

_TITLE = "What users would see"
_ROWS = 5


def section(con: Connection, data: Overview, users: Sequence[int | str]) -> Section:
    ids = list(dict.fromkeys(map(str, users or _typical(con))))
    if not ids:
        return Section(_TITLE, "There are no users to show yet.")
    who = "The users you chose" if users else "Typical users, from the less active to the more active"
    groups = [_user(con, data, user) for user in ids]
    return Section(_TITLE, f"{who}: their tastes, their lists, and why.", groups=groups)


def _typical(con: Connection) -> list[str]:
    """The users at the quartiles of activity."""
    sql = """
        select user_id::varchar from main.user_stats
        qualify row_number() over (order by n_ratings, user_id) in (
            ceil(count(*) over () * 0.25), ceil(count(*) over () * 0.5), ceil(count(*) over () * 0.75)
        )
        order by n_ratings, user_id
    """
    return [user for (user,) in con.execute(sql).fetchall()]


def _user(con: Connection, data: Overview, user: str) -> Group:
    n_ratings = value(con, f"select n_ratings from main.user_stats where user_id::varchar = {literal(user)}")
    picks = records(con, f"from main.recommend({literal(user)}, n := {_ROWS}) order by rank")
    cards = [_taste(con, data, user)]
    if picks:
        rows: list[list[str | Noted]] = [
            [Noted(_label(pick), _particulars(pick)), pick["reason"] or ""] for pick in picks
        ]
        listed = Card(f"Their top {len(picks)}", "", table=Table(["Item", "Why"], rows), wide=True)
        cards += [_breakdown(con, user, picks[0]), listed]
    else:
        cards.append(Card("Their list", "There is nothing left to recommend to this user."))
    return Group(f"User {user}, with {counted(n_ratings, data.noun)}", cards)


def _taste(con: Connection, data: Overview, user: str) -> Card:
    genres = records(con, f"from main.profile({literal(user)}) limit {_ROWS + 1}")
    if not genres:
        return Card("Their taste", "Their items have no genres, so there is no profile to draw.")
    top, shares = genres[0], [genre["share"] for genre in genres]
    example = "their favourite there is" if data.has_stars else "one of them is"
    example = f"{example} “{top['favourite']}”" if top["favourite"] else "they dislike all of those"
    return Card(
        "Their taste",
        f"{top['genre']} accounts for {percent(top['share'])} of their items; {example}.",
        charts.bars([genre["genre"] for genre in genres], shares, list(map(percent, shares))),
    )


def _breakdown(con: Connection, user: str, pick: dict[str, Any]) -> Card:
    title = f"Why “{_label(pick)}” comes first"
    asked = f"{literal(user)}, {literal(pick['item_id'])}, method := {literal(pick['method'])}, n := {_ROWS}"
    terms = con.execute(f"""
        select term::varchar, sum(contribution) as part from main.explain_score({asked})
        group by term having part <> 0 order by abs(part) desc, term
    """).fetchall()
    if not terms:
        return Card(title, pick["reason"] or "Its score has no parts to show.")
    score = sum(part for _, part in terms)
    takeaway = f"Its score of {_points(score)} has {counted(len(terms), 'part')}, led by “{terms[0][0]}”."
    if len(terms) == 1:
        takeaway = f"Its score of {_points(score)} comes from “{terms[0][0]}”."
    elif len(terms) > _ROWS + 1:
        terms[_ROWS:] = [(f"{len(terms) - _ROWS:,} others", sum(part for _, part in terms[_ROWS:]))]
    labels, parts = zip(*terms, strict=True)
    return Card(title, takeaway, charts.bars(labels, parts, list(map(_points, parts))))


def _label(pick: dict[str, Any]) -> str:
    return f"{pick['title']} ({pick['year']})" if pick["year"] else str(pick["title"])


def _particulars(pick: dict[str, Any]) -> str:
    """With the id, since products often share a name."""
    return " · ".join(filter(None, [(pick["genres"] or "").replace("|", ", "), f"item {pick['item_id']}"]))


def _points(score: float) -> str:
    return f"{score:,.0f}" if abs(score) >= 100 else f"{score:#.3g}"
