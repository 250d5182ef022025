"""The questions that both a built file and plain data files answer. Each runs the macro an analyst would type.

Modules that only building needs are imported where they are used, to keep a query's start-up short.
"""

import logging
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import closing, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, Self, TypeVar

from recsys_sql import notes
from recsys_sql.arguments import Entries, Id, entries, entry, listed, named
from recsys_sql.engine import Connection, Relation, plain_errors, value
from recsys_sql.errors import RecsysError
from recsys_sql.lookup import as_stored, known_users, unknown_users
from recsys_sql.quoting import literal
from recsys_sql.settings import CONFIG_FILE, OPTIONS, Values

if TYPE_CHECKING:
    from recsys_sql.building import Plan
    from recsys_sql.mirror import Mirror

log = logging.getLogger(__name__)

RESULT = "memory.main.result"
MANY_USERS = 5000  # past this, batches are faster than one query, and take far less memory

T = TypeVar("T")


class Questions(ABC, Generic[T]):
    """`**options` are those of sql/options.toml: n, genre, min_year, diversity and so on."""

    con: Connection
    _deliver: Callable[[Relation], T]  # turns a result into what the caller gets

    def recommend(
        self,
        user: Id | None = None,
        *,
        users: Iterable[Id] | None = None,
        rate: Entries | None = None,
        all: bool = False,
        method: str | None = None,
        **options: Any,
    ) -> T:
        """A list for one user, for several, for a newcomer's ratings, or for all."""
        if [user is not None, users is not None, rate is not None, all].count(True) != 1:
            raise RecsysError("Say whom to recommend for: exactly one of --user, --users, --rate and --all.")
        with plain_errors():
            stored = self._stored(options) if all and method is None else None
            method = self._serving(method, "default_method")
            options = self._checked(options)
            shaping = named(method, **options)
            asked = as_stored(self.con, "user", user if users is None else users)
            if stored:
                lists = stored
            elif all or len(asked) > MANY_USERS:
                lists = self._gathered(asked, method, options)
            elif rate is not None:
                self._matched(typed := self._entries(rate))
                lists = self._compute(f"from {self._ready('recommend_for', method)}({literal(typed)}{shaping})")
            else:
                lists = self._compute(f"from {self._ready('recommend_many', method)}({literal(asked)}{shaping})")
            if asked or users is None:
                notes.note_fallback(self.con, lists, method, asked)
            if all or len(asked) > 1:
                notes.note_unlisted(self.con, lists, asked)
            return self._deliver(self.con.sql(f"from {lists}" if all else f"from {lists} order by user_id, rank"))

    def similar(
        self, title: Id | None = None, *, item: Id | None = None, method: str | None = None, **options: Any
    ) -> T:
        """The items most like one, named by title or id."""
        with plain_errors():
            method = self._serving(method, "similar_method")
            arguments = f"item_id := {self._item(title, item)}{self._shaping(method, options)}"
            self._compute(f"from {self._ready('similar_to', method)}({arguments})")
            notes.note_fallback(self.con, RESULT, method)
            return self._deliver(self.con.sql(f"from {RESULT}"))

    def rules(
        self,
        title: Id | None = None,
        *,
        item: Id | None = None,
        min_support: float | None = None,
        min_confidence: float | None = None,
        n: int | None = None,
    ) -> T:
        """Association rules, highest lift first; for an item, those with it in the antecedent.

        With a threshold they are mined afresh, so it may be lower than the build's.
        """
        thresholds = {"rules_min_support": min_support, "rules_min_confidence": min_confidence}
        with plain_errors():
            table = self._rules({name: least for name, least in thresholds.items() if least is not None})
            wanted = "true"
            if title is not None or item is not None:
                wanted = f"{self._item(title, item)} in (antecedent_id_1, antecedent_id_2, antecedent_id_3)"
            notes.note_no_rules(self.con, table, wanted)
        return self._answer(f"from {table} where {wanted} limit {literal(n and OPTIONS['n'].parse(n))}")

    def evaluate(
        self,
        methods: Sequence[str] = (),
        *,
        split: str = "latest",
        k: int = 10,
        seed: int = 0,
        folds: int = 1,
        diversity: float | Sequence[float] = (),
        settings: Mapping[str, object] | None = None,
    ) -> T:
        """Compare methods on held-out ratings. A built file keeps the results, unless `settings` are given."""
        from recsys_sql import evaluation

        with plain_errors():
            how, plan = evaluation.Split(split, seed, folds), self._plan(settings)
            self._ready("ratings")
            levels = [OPTIONS["diversity"].parse(level) for level in listed(diversity)]
            rows = evaluation.evaluate(self.con, plan, listed(methods), how, OPTIONS["n"].parse(k), levels)
            if not settings:
                self._keep(rows)
            evaluation.tabulate(self.con, rows, RESULT)
        return self._answer(f"select * exclude (evaluated_at) from {RESULT} order by ndcg desc nulls last, method")

    def tune(
        self,
        method: str | None = None,
        *,
        split: str = "latest",
        k: int = 10,
        seed: int = 0,
        config: str | Path = CONFIG_FILE,
    ) -> T:
        """Search the method's settings, write the best to `config`, and report before and after."""
        from recsys_sql import tuning
        from recsys_sql.evaluation import Split

        with plain_errors():
            built, method = self._plan(), self._serving(method, "default_method")
            self._ready("ratings")
            # What the next build would take from the config is measured too.
            unbuilt = built.settings.keys() - built.departures().keys()
            plan = self._plan({k: v for k, v in tuning.read_config(Path(config)).unwrap().items() if k in unbuilt})
            changes, rows = tuning.tune(self.con, plan, method, Split(split, seed), OPTIONS["n"].parse(k))
            tuning.write_config(Path(config), plan.departures() | changes)
        log.info("Wrote %s, with %d settings changed. The next build applies it.", config, len(changes))
        results = f"(select unnest({literal(rows)}, max_depth := 2))"
        return self._answer(f"select * replace (validation::double as validation, test::double as test) from {results}")

    def close(self) -> None:
        self.con.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @abstractmethod
    def _serving(self, method: str | None, setting: str) -> str:
        """The method named, else the one in `setting`, which the macros then serve."""

    @abstractmethod
    def _ready(self, model: str, method: str | None = None) -> str:
        """The name of a model in schema main, which can then be read, and if a macro, list by `method`."""

    @abstractmethod
    def _has(self, model: str) -> bool:
        """Whether a model can be read. The file of an earlier release may lack it."""

    @abstractmethod
    def _mirror(self, method: str) -> "Mirror | None":
        """A mirror that lists faster by `method`, if there is one."""

    @abstractmethod
    def _rules(self, thresholds: Values) -> str:
        """A table of the association rules under these settings."""

    @abstractmethod
    def _plan(self, settings: Mapping[str, object] | None = None) -> "Plan":
        """How the models are built, but for these settings."""

    @abstractmethod
    def _keep(self, results: Sequence[Values]) -> None:
        """Store an evaluation's results, if there is a place for them."""

    def _stored(self, options: Mapping[str, Any]) -> str | None:
        """Everyone's lists by the default method, in order, if they need no computing."""
        return None

    def _answer(self, sql: str) -> T:
        with plain_errors():
            result = self.con.sql(sql)
            return self._deliver(
                self.con.sql("select null as result limit 0") if result is None else result.materialize()
            )

    def _compute(self, sql: str) -> str:
        self.con.execute(f"create or replace table {RESULT} as {sql}")
        return RESULT

    def _gathered(self, asked: Sequence[str], method: str, options: Values) -> str:
        """A table of the lists of those `asked`, or else of everyone, made in batches."""
        from recsys_sql.batches import gathered
        from recsys_sql.meta import recorded_folder

        alike = named(method, include_rated=options.get("include_rated")).removeprefix(", ")
        twins = f"from recsys_staging.twins({alike})" if self._has("twins") else None
        macro = self._ready("recommend_many", method)
        users = known_users(asked)
        is_ours = not (recorded_folder(self.con) or options.get("item_filter"))
        are_many = not asked or value(self.con, f"select {len(asked)} > count(*) / 4 from main.user_stats")
        mirror = self._mirror(method) if is_ours and are_many else None
        sql = f"from {macro}(getvariable('batch'){named(method, **mirror.coded(options) if mirror else options)})"
        with closing(mirror) if mirror else nullcontext():
            lists = gathered(self.con, sql, users, is_ours=is_ours, twins=twins, mirror=mirror)
        if asked and (unknown := unknown_users(self.con, asked)):
            self.con.execute(f"insert into {lists} from {macro}({literal(unknown)}{named(method, **options)})")
        return lists

    def _shaping(self, method: str | None, options: Mapping[str, Any]) -> str:
        return named(method, **self._checked(options))

    def _checked(self, options: Mapping[str, Any]) -> Values:
        """The options, with ids as the data spells them."""
        options = dict(options)
        for name, option in OPTIONS.items():
            if option.type == "ids" and options.get(name) is not None:
                options[name] = as_stored(self.con, "item", options[name])
                notes.check_listed_items(self.con, name, options[name])
        if isinstance(boost := options.get("boost"), str) and boost:
            notes.check_boost(self.con, boost)
        if options.get("boost_weight") is not None and not (boost or self._plan().settings["boost"]):
            log.warning("--boost-weight changes nothing without --boost COLUMN.")
        if isinstance(condition := options.get("item_filter"), str):
            notes.check_item_filter(self.con, condition)
        if options.get("min_year") or options.get("max_year"):
            notes.note_no_years(self.con)
        return options

    def _item(self, title: Id | None, item: Id | None) -> str:
        """The id of the item named, as SQL. A number in the title's place is an id."""
        if (title is None) == (item is None):
            raise RecsysError("Name one item: either by its title or with --item ID.")
        return literal(self._matched(self._entries([entry(title) if item is None else {"item_id": item}]))[0])

    def _entries(self, rate: Entries) -> list[dict[str, str | None]]:
        typed = entries(rate)
        by_id = [row for row in typed if row.get("item_id") is not None]
        for row, item_id in zip(by_id, as_stored(self.con, "item", [row["item_id"] for row in by_id]), strict=True):
            row["item_id"] = item_id
        return typed

    def _matched(self, typed: Sequence[Mapping[str, object]]) -> list[object]:
        with plain_errors():
            self._ready("match_ratings")
            return notes.note_matches(self.con, typed)
