"""The library that the commands are a face on. Each question runs the macro an analyst would type.

Modules that only building needs are imported where they are used, to keep a query's start-up short.
"""

import logging
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, Self, TypeVar

from recsys_sql import storage
from recsys_sql.arguments import Entries, Id, entries, ids, listed, named, text
from recsys_sql.engine import Connection, Limits, Relation, plain_errors, value
from recsys_sql.errors import RecsysError, suggestion
from recsys_sql.notes import check_boost, check_listed_items, note_fallback, note_matches, note_no_score, unknown_users
from recsys_sql.quoting import literal
from recsys_sql.settings import CONFIG_FILE, OPTIONS, SAMPLE

if TYPE_CHECKING:
    from pandas import DataFrame

log = logging.getLogger(__name__)

DEFAULT_FILE = "recsys.duckdb"
_RESULT = "memory.main.result"

T = TypeVar("T")


def connect(
    path: str | Path = DEFAULT_FILE, *, memory_limit: str | None = None, threads: int | None = None
) -> "Recommender[DataFrame]":
    """Open a built file, read-only."""
    return Recommender(Path(path), lambda result: result.df(), Limits(memory_limit, threads))


def build(
    source: str | Path | None = None,
    *,
    db: str | Path = DEFAULT_FILE,
    select: Sequence[str] = (),
    preset: str | None = None,
    settings: Mapping[str, object] | None = None,
    models: str | Path | None = None,
    memory_limit: str | None = None,
    threads: int | None = None,
    **reading: Any,
) -> None:
    """Load the data and run the models; with no data named, run them on what the file holds.

    `reading` takes ratings, items and tags (a file, a DataFrame, or a table or query in `db`), columns,
    baskets, skip_bad_rows, date_format, decimal and encoding.
    """
    from recsys_sql import building
    from recsys_sql.inputs import Sources

    has_data = source is not None or any(reading.get(kind) is not None for kind in ("ratings", "items", "tags"))
    with plain_errors():
        plan = building.Plan.configured(listed(select), preset, settings or {}, Path(models) if models else None)
        building.build(Path(db), Sources(source, **reading) if has_data else None, plan, Limits(memory_limit, threads))


def holds_sample(path: Path) -> bool:
    """Whether the file's ratings are the sample's and no others, so that the demo may build over them."""
    with plain_errors(), closing(storage.read(path, Limits())) as con:
        ours = f"select userId::varchar, movieId::varchar from {literal(SAMPLE / 'ratings.csv')}"
        theirs = "select user_id::varchar, item_id::varchar from recsys_staging.events"
        return not value(con, f"select count(*) from ({theirs} except all {ours})")


class Recommender(Generic[T]):
    """A built file. `**options` are those of sql/options.toml: n, genre, min_year, diversity and so on."""

    def __init__(self, path: Path, deliver: Callable[[Relation], T], limits: Limits, *, built: bool = True) -> None:
        """`deliver` turns a result into what the caller gets. A file that is not `built` answers only `query`."""
        self.path, self._deliver, self._limits = path, deliver, limits
        with plain_errors():
            self.con: Connection = storage.read(path, limits, built=built)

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
        shaping = self._shaping(method, options)
        with plain_errors():
            asked = ids(user if users is None else users)
            if all:
                from recsys_sql.batches import in_batches

                lists = in_batches(self.con, f"from main.recommend_many(getvariable('batch'){shaping})", "users")
            elif rate is not None:
                note_matches(self.con, entries(rate))
                lists = self._compute(f"from main.recommend_for({literal(entries(rate))}{shaping})")
            else:
                lists = self._compute(f"from main.recommend_many({literal(asked)}{shaping})")
            note_fallback(self.con, lists, method or self._setting("default_method"), asked)
            return self._deliver(self.con.sql(f"from {lists} order by user_id, rank"))

    def similar(
        self, title: Id | None = None, *, item: Id | None = None, method: str | None = None, **options: Any
    ) -> T:
        """The items most like one, named by title or id."""
        with plain_errors():
            self._compute(f"from main.similar_to(item_id := {self._item(title, item)}{self._shaping(method, options)})")
            note_fallback(self.con, _RESULT, method or self._setting("similar_method"))
            return self._deliver(self.con.sql(f"from {_RESULT}"))

    def search(self, words: str, n: int = 10) -> T:
        """Items whose titles resemble the words."""
        return self.query(f"from main.search({literal(words)}{named(n=n)})")

    def profile(self, user: Id) -> T:
        """A user's taste by genre."""
        return self.query(f"from main.profile({self._user(user)})")

    def explain(
        self,
        user: Id,
        title: Id | None = None,
        *,
        item: Id | None = None,
        method: str | None = None,
        **options: Any,
    ) -> T:
        """The terms that add up to a user's score for an item."""
        with plain_errors():
            shaping = self._shaping(method, options)
            self._compute(f"from main.explain_score({literal(text(user))}, {self._item(title, item)}{shaping})")
            if not value(self.con, f"select count(*) from {_RESULT}"):
                note_no_score(self.con, text(user))
            return self._deliver(self.con.sql(f"from {_RESULT}"))

    def audience(self, title: Id | None = None, *, item: Id | None = None, method: str | None = None, n: int = 10) -> T:
        """The users to tell about an item."""
        return self.query(f"from main.audience({self._item(title, item)}{named(method, n=n)})")

    def similar_users(self, user: Id, n: int = 10) -> T:
        """The users most like one."""
        self._require("user_based")
        return self.query(f"from main.similar_users({self._user(user)}{named(n=n)})")

    def predict(
        self,
        user: Id | None = None,
        title: Id | None = None,
        *,
        item: Id | None = None,
        rate: Entries | None = None,
    ) -> T:
        """The rating that a user, or a newcomer with these ratings, would give an item."""
        self._require("predict")
        if (user is None) == (rate is None):
            raise RecsysError("Say whose rating to predict: either --user or --rate.")
        if rate is not None:
            return self.query(f"from main.predict_for({literal(entries(rate))}, {self._item(title, item)})")
        if unknown_users(self.con, [text(user)]):
            log.warning("User %s has no ratings, so this is what an average user would give.", user)
        return self.query(f"from main.predict({literal(text(user))}, {self._item(title, item)})")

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
        table = "main.association_rules"
        if given := {name: least for name, least in thresholds.items() if least is not None}:
            from recsys_sql.building import Plan
            from recsys_sql.scratch import mine_rules

            with plain_errors():
                for notice in mine_rules(self.con, Plan.recorded(self.con, given), table := "memory.main.mined"):
                    log.warning(notice)
        else:
            self._require("rules")
        wanted = "true"
        if title is not None or item is not None:
            wanted = f"{self._item(title, item)} in (antecedent_id_1, antecedent_id_2, antecedent_id_3)"
        return self.query(f"from {table} where {wanted} limit {literal(n and OPTIONS['n'].parse(n))}")

    def query(self, sql: str) -> T:
        """Any SQL, read-only."""
        with plain_errors():
            result = self.con.sql(sql)
            return self._deliver(
                self.con.sql("select null as result limit 0") if result is None else result.materialize()
            )

    def models(self) -> T:
        """Every model, what it holds and what feeds it."""
        return self.query("select name, kind, description, depends_on from recsys_meta.models")

    def settings(self) -> T:
        """Every setting, with its value in this file, its default and its meaning."""
        return self.query("from recsys_meta.settings")

    def compile(self, model: str) -> str:
        """A model's SQL, as it was rendered for this file."""
        models = dict(self.con.execute("select name, sql from recsys_meta.models").fetchall())
        if model not in models:
            hint = suggestion(model, models)
            raise RecsysError(f'{self.path} has no model "{model}". {hint}`recsys-sql models` lists them.')
        return str(models[model])

    def compile_for_spark(self, model: str | None = None) -> str:
        """Spark's statements up to a model, or for the whole batch job, with this file's settings and facts."""
        from recsys_sql.spark.session import require

        require("sqlglot")
        from recsys_sql.spark.listing import listing

        with plain_errors():
            return listing(self.con, model)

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
        """Compare methods on held-out ratings. Unless `settings` depart from the file's, keep the results in it."""
        from recsys_sql import evaluation
        from recsys_sql.building import Plan

        with plain_errors():
            plan, how = Plan.recorded(self.con, settings), evaluation.Split(split, seed, folds)
            levels = [OPTIONS["diversity"].parse(level) for level in listed(diversity)]
            rows = evaluation.evaluate(self.con, plan, listed(methods), how, OPTIONS["n"].parse(k), levels)
            if not settings:
                try:
                    with self._reopened(), storage.rewrite(self.path, self._limits) as con:
                        evaluation.keep(con, rows)
                except (RecsysError, OSError) as error:
                    log.warning("The results were not kept in the file: %s", error)
            evaluation.tabulate(self.con, rows, _RESULT)
        return self.query(f"select * exclude (evaluated_at) from {_RESULT} order by ndcg desc nulls last, method")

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
        from recsys_sql.building import Plan
        from recsys_sql.evaluation import Split

        with plain_errors():
            plan = Plan.recorded(self.con)
            method = method or self._setting("default_method")
            changes, rows = tuning.tune(self.con, plan, method, Split(split, seed), OPTIONS["n"].parse(k))
            tuning.write_config(Path(config), plan.departures() | changes)
        log.info("Wrote %s, with %d settings changed. `recsys-sql build` applies it.", config, len(changes))
        return self.query(f"select unnest({literal(rows)}, max_depth := 2)")

    def add(self, ratings: Any = None, *, user: Id | None = None, rate: Entries | None = None, **reading: Any) -> None:
        """Take new or changed ratings: from a file or DataFrame, or one user's entries."""
        from recsys_sql import building
        from recsys_sql.inputs import Sources

        if (ratings is None) == (rate is None) or (rate is None) != (user is None):
            raise RecsysError("Say what to add: either a file, or --user with their ratings.")
        with plain_errors(), tempfile.TemporaryDirectory() as folder:
            if rate is not None:
                if any(entry.get("rating") is None for entry in entries(rate)) and value(
                    self.con, "select has_stars from recsys_staging.facts"
                ):
                    raise RecsysError('This data has stars, so give each item a rating, as in "The Matrix=5".')
                ratings = Path(folder, "typed.parquet")
                typed = f"select {literal(text(user))} as user_id, * from main.match_ratings({literal(entries(rate))})"
                self.con.sql(typed).write_parquet(str(ratings))
            with self._reopened():
                building.add(self.path, Sources(ratings=ratings, **reading), self._limits)

    def build(self, source: str | Path | None = None, **arguments: Any) -> None:
        """As `recsys_sql.build`, into this file."""
        with self._reopened():
            build(source, db=self.path, **vars(self._limits) | arguments)

    def report(self, output: str | Path = "report.html", users: Sequence[Id] = ()) -> Path:
        """Write one self-contained HTML page about the data, the methods and some users' lists."""
        from recsys_sql.report import write_report

        with plain_errors():
            for user in listed(users):
                self._user(user)
            return write_report(self.con, self.path.name, Path(output), listed(users))

    def close(self) -> None:
        self.con.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @contextmanager
    def _reopened(self) -> Iterator[None]:
        """A connection keeps the old data when the file is replaced under it."""
        self.close()
        try:
            yield
        finally:
            self.con = storage.read(self.path, self._limits)

    def _compute(self, sql: str) -> str:
        self.con.execute(f"create or replace table {_RESULT} as {sql}")
        return _RESULT

    def _shaping(self, method: str | None, options: Mapping[str, Any]) -> str:
        for name, option in OPTIONS.items():
            if option.type == "ids" and options.get(name) is not None:
                check_listed_items(self.con, name, ids(options[name]))
        if isinstance(boost := options.get("boost"), str) and boost:
            check_boost(self.con, boost)
        return named(method, **options)

    def _setting(self, name: str) -> str:
        return str(value(self.con, f"select {name} from recsys_meta.build"))

    def _require(self, method: str) -> None:
        """Raises the file's own word on why it lacks a method."""
        if not value(self.con, f"select count(*) from recsys_meta.methods where method = {literal(method)}"):
            self.query(f"from main.recommend(null, method := {literal(method)})")

    def _item(self, title: Id | None, item: Id | None) -> str:
        """The id of the item named, as SQL. A number in the title's place is an id."""
        if (title is None) == (item is None):
            raise RecsysError("Name one item: either by its title or with --item ID.")
        entry = entries([{"title": title} if isinstance(title, str) else {"item_id": title if item is None else item}])
        with plain_errors():
            return literal(note_matches(self.con, entry)[0])

    def _user(self, user: Id) -> str:
        if unknown_users(self.con, [text(user)]):
            raise RecsysError(f"User {user} has no ratings in {self.path}. The users are in user_stats.")
        return literal(text(user))
