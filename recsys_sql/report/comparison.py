"""The methods compared on held-out ratings: the file's results, or fresh ones that are not kept."""

import json
import logging
from dataclasses import dataclass, field
from typing import Any, Self

from recsys_sql import evaluation
from recsys_sql.building import Plan
from recsys_sql.engine import Connection, plain_errors, records, value
from recsys_sql.errors import RecsysError
from recsys_sql.report import charts
from recsys_sql.report.overview import Overview
from recsys_sql.report.parts import Card, Noted, Section, Table
from recsys_sql.report.wording import joined, percent
from recsys_sql.summary import counted

log = logging.getLogger(__name__)

Row = dict[str, Any]

_TITLE = "The methods compared"
_BASELINE = "popular"
_FRESH = "memory.main.report_evaluation"
_HIDDEN = {
    "latest": "the latest fifth of each user’s {}s",
    "time": "the latest fifth of all {}s",
    "random": "a random part of the {}s",
}


@dataclass(frozen=True)
class Results:
    lists: dict[str, Row] = field(default_factory=dict)
    """By method, best first, all from the same split and length of list."""
    predictions: Row | None = None
    warning: str = ""

    @classmethod
    def of(cls, con: Connection, data: Overview) -> Self:
        table, warning = "main.evaluation", ""
        if not (rows := _comparable(con, table)):
            log.info("Comparing the methods for the report. `recsys-sql evaluate` would keep the results.")
            try:
                with plain_errors():
                    fresh = evaluation.evaluate(con, Plan.recorded(con), (), evaluation.Split(), 10, ())
            except RecsysError as error:
                return cls(warning=str(error))
            evaluation.tabulate(con, fresh, table := _FRESH)
            rows = _comparable(con, table)
        elif old := [row for row in rows if row["evaluated_at"] < data.changed_at]:
            which = "These results" if old == rows else f"The results for {joined([r['method'] for r in old])}"
            warning = (
                f"{which} predate the latest build or add, so they may no longer hold. "
                "To measure again, run recsys-sql evaluate."
            )
        errors = records(con, f"from {table} where mae is not null order by evaluated_at desc limit 1")
        return cls({row["method"]: row for row in rows}, errors[0] if errors else None, warning)

    def headlines(self, data: Overview) -> dict[str, str]:
        row = self.lists.get(data.default_method)
        return {f"get a hit in their top {row['k']}": percent(row["hit_rate"])} if row else {}

    def verdict(self, data: Overview) -> str:
        if not (row := self.lists.get(data.default_method)):
            return ""
        baseline = self.lists.get(_BASELINE, row)
        best = next(iter(self.lists.values()))
        when = " before the latest build or add" if row["evaluated_at"] < data.changed_at else ""
        verdict = (
            f"In a test on hidden likes{when}, the method in use ({row['method']}) found at least one "
            f"in its top {row['k']} for {percent(row['hit_rate'])} of the users tested."
        )
        if baseline is not row:
            verdict += f" Simply listing the most popular items did so for {percent(baseline['hit_rate'])}."
        if row["ndcg"] + _margin(row) < best["ndcg"] - _margin(best):
            verdict += f" Another method, {best['method']}, scored clearly better."
        if row["split"] == "time":
            verdict += " The test was a cut in time, so it counts users too new for a list of their own."
        return verdict


def section(results: Results, data: Overview) -> Section:
    if not (rows := list(results.lists.values())):
        return Section(_TITLE, "The methods could not be compared on this data.", warning=results.warning)
    best = rows[0]
    hidden = _HIDDEN[best["split"] if data.has_times else "random"].format(data.noun)
    in_use = [place for place, row in enumerate(rows) if row["method"] == data.default_method]
    cards = [_quality(rows, in_use), _reach(rows, in_use), _details(rows, data)]
    if errors := results.predictions:
        off_by = f"A predicted rating is off by {errors['mae']:.2f} on average (RMSE {errors['rmse']:.2f})."
        cards.append(Card("Predicting ratings", off_by, wide=True))
    return Section(
        _TITLE,
        f"We hid {hidden}, let each method learn from the rest, and "
        f"checked its top {best['k']} for {counted(best['n_users'], 'user')} against the hidden likes."
        + " Users who came only after the cut get a method’s fallback, not its own list." * (best["split"] == "time")
        + " The dark bar is the method in use." * bool(in_use)
        + " Thin lines are 95% margins of error.",
        cards,
        warning=results.warning,
    )


def _comparable(con: Connection, table: str) -> list[Row]:
    """The test that most of the file's methods took, each at the diversity nearest the file's own."""
    diversity = json.loads(value(con, "select value from recsys_meta.settings where name = 'diversity'"))
    sql = f"""
        with results as (
            from {table} semi join recsys_meta.methods using (method)
            where ndcg is not null
            qualify row_number() over (
                partition by method, split, k order by abs(diversity - {float(diversity)})
            ) = 1
        ),
        fullest as (
            select split, k from results group by all
            order by count(*) desc, max(evaluated_at) desc, split, k limit 1
        )
        from results semi join fullest using (split, k)
        order by ndcg desc, method
    """
    return records(con, sql)


def _quality(rows: list[Row], in_use: list[int]) -> Card:
    best, *others = rows
    takeaway = f"The best method is {best['method']}"
    if baseline := next((row["ndcg"] for row in others if row["method"] == _BASELINE), None):
        takeaway += f", scoring {best['ndcg'] / baseline:.2f} times what {_BASELINE} does"
    if close := [row["method"] for row in others if row["ndcg"] >= best["ndcg"] - _margin(best)]:
        who = joined(close) if len(close) <= 3 else f"{len(close)} others"
        takeaway += f"; {who} {'is' if len(close) == 1 else 'are'} within its margin of error"
    if not others:
        takeaway = f"Only {best['method']} was measured, and it scores {best['ndcg']:.3f} out of 1"
    elif not best["ndcg"]:
        takeaway = "No method found any of the hidden likes"
    scores = [row["ndcg"] for row in rows]
    notes = [f"{score:.3f}" for score in scores]
    chart = charts.bars([row["method"] for row in rows], scores, notes, in_use, list(map(_margin, rows)))
    return Card("How good the lists are", f"{takeaway}.", chart)


def _reach(rows: list[Row], in_use: list[int]) -> Card:
    shares, widest = [row["coverage"] for row in rows], max(rows, key=lambda row: row["coverage"])
    return Card(
        "How much of the catalogue gets shown",
        f"Across the lists in the test, {rows[0]['method']} shows {percent(shares[0])} of all items"
        + ("." if widest is rows[0] else f"; {widest['method']} shows the most, {percent(widest['coverage'])}."),
        charts.bars([row["method"] for row in rows], shares, list(map(percent, shares)), in_use),
    )


def _details(rows: list[Row], data: Overview) -> Card:
    cells: list[list[str | Noted]] = [
        [
            Noted(row["method"], "in use" * (row["method"] == data.default_method)),
            data.methods[row["method"]],
            f"{row['ndcg']:.3f}",
            percent(row["hit_rate"]),
            percent(row["recall"]),
        ]
        for row in rows
    ]
    return Card(
        "What each method does",
        "The score (NDCG) is 1 when the hidden likes fill the top of every list, and 0 when none is listed.",
        table=Table(["Method", "What it lists", "Score", "Users with a hit", "Likes found"], cells, numbers=3),
        wide=True,
    )


def _margin(row: Row) -> float:
    """Half the 95% interval. One user gives none."""
    return float(row["ndcg_high"] - row["ndcg"]) if row["n_users"] > 1 else 0.0
