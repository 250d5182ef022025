"""Judges methods by the same build, run in a scratch database that holds only the training rows."""

import logging
from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from statistics import fmean

from recsys_sql import meta
from recsys_sql.batches import gathered, in_batches, side_by_side
from recsys_sql.builder import Builder
from recsys_sql.building import Plan
from recsys_sql.engine import Connection, database, records, value
from recsys_sql.errors import RecsysError
from recsys_sql.inputs import raw
from recsys_sql.quoting import literal
from recsys_sql.scratch import file_builder, scratch_builder
from recsys_sql.settings import Values

log = logging.getLogger(__name__)

SPLITS = ("latest", "time", "random")
HELD_OUT = "recsys_raw.held_out"  # in a trial's database
_FEW_RATINGS = 250_000  # in more, one query keeps all threads busy

Question = tuple[str, float | None]  # a method and a level of diversity


@dataclass(frozen=True)
class Split:
    """Holds out a fifth: of each user's latest ratings, of all the latest, or at random (with folds, each in turn)."""

    kind: str = "latest"
    seed: int = 0
    folds: int = 1
    fold: int = 0

    def __post_init__(self) -> None:
        if self.kind not in SPLITS:
            raise RecsysError(f'There is no split "{self.kind}". Choose from {", ".join(SPLITS)}.')
        if self.folds < 1 or (self.folds > 1 and self.kind != "random"):
            raise RecsysError("Folds need --split random, and there must be at least one.")

    def sql(self, builder: Builder, **swaps: str) -> str:
        """The ratings to hold out."""
        if self.kind == "time" and not builder.fact("has_times"):
            raise RecsysError("A cut in time needs times, which this data lacks. Use --split random.")
        share = 1 / self.folds if self.folds > 1 else 0.2
        return builder.sql("split", split=self.kind, seed=int(self.seed), fold=self.fold, test_share=share, **swaps)


class Trial:
    """Models fitted on the training rows, to be judged on the held-out ones."""

    def __init__(self, builder: Builder) -> None:
        self.builder = builder

    def lists(self, method: str, k: int, diversity: float | None = None) -> Values:
        builder = self._serving(method)
        builder.need(f"{method}.recommendations_for")
        level = builder.var("diversity") if diversity is None else diversity
        asked = f"method := {literal(method)}, n := {int(k)}, diversity := {level}"
        sql = f"from {builder.need('bare_lists').relation}(getvariable('batch'), {asked})"
        judged = f"select user_id from ({builder.sql('judged_users', held_out=HELD_OUT)})"
        known, newcomers = (f"{judged} {join} join main.user_stats using (user_id)" for join in ("semi", "anti"))
        lists = gathered(builder.con, sql, known, mirror=builder.mirror.if_fit(method))
        in_batches(builder.con, lists, sql, "users", newcomers)
        [metrics] = records(builder.con, builder.sql("list_metrics", lists=lists, held_out=HELD_OUT, n=int(k)))
        return {"k": k, "diversity": level, **metrics}

    def ratings(self) -> Values:
        builder = self._serving("predict")
        return records(builder.con, builder.sql("rating_metrics", held_out=HELD_OUT))[0]

    def note_newcomers(self, split: Split) -> None:
        """Say so if a cut in time leaves most of those judged unknown to the models."""
        if split.kind != "time":
            return
        [(judged, known)] = self.builder.con.execute(f"""
            select count(*), count(stats.user_id)
            from ({self.builder.sql("judged_users", held_out=HELD_OUT)})
            left join {self.builder.need("user_stats").relation} as stats using (user_id)
        """).fetchall()
        if known < judged / 2:
            log.warning(
                f"{judged - known:,} of the {judged:,} users judged have no earlier ratings, and get each method's "
                "fallback. To compare the methods' own lists, use --split latest."
            )

    def _serving(self, method: str) -> Builder:
        self.builder.serve(method)
        self.builder.need("user_stats")
        return self.builder


@contextmanager
def trial(source: Builder, split: Split, **swaps: str) -> Iterator[Trial]:
    """A split of the ratings that `source` reads. For a validation, that is the builder of another trial."""
    con = source.con
    if source.var("include_rated") and (split.kind == "random" or not source.fact("has_times")):
        log.warning("Repeats can be held out only by time, so include_rated is off here.")
        source.change({"include_rated": False})
    scratch = f"{database(con)}_fold_{split.fold}"
    # Training has times and baskets just if the source uses them, however few are left.
    with scratch_builder(con, Plan(source.project, source.settings | {"least_filled": 0.0}), scratch) as builder:
        con.execute(f"""
            create or replace temp table hidden as {split.sql(source, **swaps)};
            create schema {scratch}.recsys_raw;
            create table {scratch}.{HELD_OUT} as from hidden
        """)
        if not value(con, "select count(*) from hidden where is_hit"):
            advice = " Try fewer --folds." * (split.folds > 1)
            advice += " If over a fifth of the rows share the last time, use --split latest." * (split.kind == "time")
            advice += " It takes users with several ratings." * (split.kind == "latest")
            raise RecsysError(f"There is too little data to evaluate: no like could be held out.{advice}")
        [filled] = records(con, f"select count(columns('^(quantity|basket_id|review)$')) from ({source.sql('events')})")
        absent = [column for column, count in filled.items() if not count]
        before = partial(source.sql, held_out="hidden", split=split.kind)
        raw.create(con, f"{scratch}.recsys_raw.ratings", before("training_ratings"), absent)
        others = {
            "tags": before("training_tags"),
            "items": "from recsys_raw.items",
            "added": before("training_ratings", added=True),
        }
        for table, sql in others.items():
            con.execute(f"create table {scratch}.recsys_raw.{table} as {sql}")
        con.execute("drop table hidden")
        yield Trial(builder)


def evaluate(
    con: Connection, plan: Plan, methods: Sequence[str], split: Split, k: int, diversities: Sequence[float | None]
) -> list[Values]:
    """A row of metrics for each method and diversity; with folds, their means."""
    once = {}
    if split.folds > 1:  # every fold is cut from the same order
        once = {"shuffled": "memory.main.shuffled"}
        order = file_builder(con, plan).sql("shuffled", seed=int(split.seed))
        con.execute(f"create or replace table {once['shuffled']} as {order}")

    def judge(cursor: Connection, fold: int) -> Generator[tuple[Question, Values], None, None]:
        with trial(file_builder(cursor, plan), replace(split, fold=fold), **once) as fitted:
            fitted.note_newcomers(split)
            for method in methods or _possible(plan, fitted.builder):
                log.info("Evaluating %s%s", method, f", fold {fold + 1}" if split.folds > 1 else "")
                if method == "predict":
                    yield (method, None), fitted.ratings()
                else:
                    yield from (((method, level), fitted.lists(method, k, level)) for level in diversities or [None])

    if once and value(con, f"select count(*) < {_FEW_RATINGS} from {once['shuffled']}"):
        judged = side_by_side(con, judge, split.folds)
    else:
        judged = [row for fold in range(split.folds) for row in judge(con, fold)]
    results: dict[Question, list[Values]] = {}
    for question, metrics in judged:
        results.setdefault(question, []).append(metrics)
    return [{"method": method, "split": split.kind, **_mean(folds)} for (method, _), folds in results.items()]


def tabulate(con: Connection, rows: Sequence[Values], table: str) -> None:
    con.execute(f"create or replace table {table} as from recsys_meta.evaluation limit 0")
    for row in rows:
        con.execute(f"insert into {table} by name select unnest({literal(row)}), {meta.NOW} as evaluated_at")


def keep(con: Connection, rows: Sequence[Values]) -> None:
    """Put results in the file, in place of earlier ones for the same question."""
    tabulate(con, rows, "memory.main.latest")
    con.execute("""
        delete from recsys_meta.evaluation as old using memory.main.latest as new
        where (old.method, old.split, old.k, old.diversity)
            is not distinct from (new.method, new.split, new.k, new.diversity);
        insert into recsys_meta.evaluation from memory.main.latest
    """)


def _possible(plan: Plan, builder: Builder) -> list[str]:
    """The methods that the plan builds, less any whose input was all held out."""
    return builder.roster.with_fallbacks([name for name in plan.wanted if builder.roster.is_possible(name)])


def _mean(folds: Sequence[Values]) -> Values:
    return {name: None if first is None else fmean(fold[name] for fold in folds) for name, first in folds[0].items()}
