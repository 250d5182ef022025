"""The library that the commands are a face on.

Modules that only building needs are imported where they are used, to keep a query's start-up short.
"""

import logging
import tempfile
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from recsys_sql import storage
from recsys_sql.arguments import Entries, Id, entries, listed, named, text
from recsys_sql.engine import Connection, Limits, Relation, plain_errors, value
from recsys_sql.errors import RecsysError, suggestion
from recsys_sql.lookup import as_stored, unknown_users
from recsys_sql.notes import note_audience, note_no_score
from recsys_sql.questions import MANY_USERS, RESULT, Questions, T
from recsys_sql.quoting import literal
from recsys_sql.settings import OPTIONS, SAMPLE, Values

if TYPE_CHECKING:
    from pandas import DataFrame

    from recsys_sql.building import Plan
    from recsys_sql.mirror import Mirror
    from recsys_sql.unsaved import Unsaved

log = logging.getLogger(__name__)

DEFAULT_FILE = "recsys.duckdb"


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
        plan = building.Plan.configured(listed(select), preset, settings or {}, models)
        building.build(Path(db), Sources(source, **reading) if has_data else None, plan, Limits(memory_limit, threads))


def from_source(
    source: str | Path | None = None,
    *,
    preset: str | None = None,
    settings: Mapping[str, object] | None = None,
    models: str | Path | None = None,
    memory_limit: str | None = None,
    threads: int | None = None,
    **reading: Any,
) -> "Unsaved[DataFrame]":
    """Load data as `build` does, but into memory, to ask it for lists, rules or an evaluation. No file is made."""
    from recsys_sql.building import Plan
    from recsys_sql.inputs import Sources
    from recsys_sql.unsaved import Unsaved

    with plain_errors():
        plan = Plan.configured((), preset, settings or {}, models)
        return Unsaved(Sources(source, **reading), plan, lambda result: result.df(), Limits(memory_limit, threads))


def holds_sample(path: Path) -> bool:
    """Whether the file's ratings are the sample's and no others, so that the demo may build over them."""
    with plain_errors(), closing(storage.read(path, Limits())) as con:
        ours = f"select userId::varchar, movieId::varchar from {literal(SAMPLE / 'ratings.csv')}"
        theirs = "select user_id::varchar, item_id::varchar from recsys_staging.events"
        return not value(con, f"select count(*) from ({theirs} except all {ours})")


class Recommender(Questions[T]):
    """A built file."""

    def __init__(
        self, path: Path, deliver: Callable[[Relation], T], limits: Limits, *, built: bool = True, lazy: bool = False
    ) -> None:
        """A file that is not `built` answers only `query`. A `lazy` one is not opened before it is asked something."""
        self.path, self._deliver, self._limits = path.absolute(), deliver, limits
        if not lazy:
            with plain_errors():
                self.con = storage.read(path, limits, built=built)

    @cached_property
    def con(self) -> Connection:  # type: ignore[override]
        """After a write, the file is opened again only if it is asked more."""
        with plain_errors():
            return storage.read(self.path, self._limits)

    def close(self) -> None:
        if "con" in vars(self):
            self.con.close()

    def search(self, words: str, n: int = 10) -> T:
        """Items whose titles resemble the words."""
        return self.query(f"from main.search({literal(words)}{named(n=n)})")

    def profile(self, user: Id) -> T:
        """A user's taste by genre."""
        if not value(self.con, "select count(*) from main.item_genres"):
            log.warning("No item has a genre, so there is no taste to show. Build with a catalogue: --items FILE.")
        return self.query(f"from main.profile({literal(self._known(user))})")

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
            user, shaping, item_id = self._user(user), self._shaping(method, options), self._item(title, item)
            self._compute(f"from main.explain_score({literal(user)}, {item_id}{shaping})")
            if not value(self.con, f"select count(*) from {RESULT}"):
                note_no_score(self.con, user, item_id, include_rated=self._option("include_rated", options))
            return self._deliver(self.con.sql(f"from {RESULT}"))

    def audience(self, title: Id | None = None, *, item: Id | None = None, method: str | None = None, n: int = 10) -> T:
        """The users to tell about an item."""
        with plain_errors():
            item_id = self._item(title, item)
            arguments = item_id + named(method, n=n)
            if self._scores_in_batches():
                from recsys_sql.batches import gathered, in_range

                scores = in_range(f"from recsys_staging.item_scores({item_id}{named(method)})", "user_id")
                arguments += f", scores := {literal(gathered(self.con, scores, first=256, largest=100_000))}"
            self._compute(f"from main.audience({arguments})")
            note_audience(self.con, RESULT)
        return self.query(f"from {RESULT}")

    def similar_users(self, user: Id, n: int = 10) -> T:
        """The users most like one."""
        self._require("user_based")
        with plain_errors():
            self._compute(f"from main.similar_users({literal(self._known(user))}{named(n=n)})")
            if not value(self.con, f"select count(*) from {RESULT}"):
                log.warning("No user is alike enough. See the settings of user_based, and common_item_ratings.")
        return self.query(f"from {RESULT}")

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
            return self.query(f"from main.predict_for({literal(self._entries(rate))}, {self._item(title, item)})")
        if unknown_users(self.con, [user := self._user(user)]):
            log.warning("User %s has no ratings, so this is what an average user would give.", user)
        return self.query(f"from main.predict({literal(user)}, {self._item(title, item)})")

    def query(self, sql: str) -> T:
        """Any SQL, read-only."""
        return self._answer(sql)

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
            raise RecsysError(f'{self.path.name} has no model "{model}". {hint}`recsys-sql models` lists them.')
        return str(models[model])

    def compile_for_spark(self, model: str | None = None) -> str:
        """Spark's statements up to a model, or for the whole batch job, with this file's settings and facts."""
        from recsys_sql.spark.session import require

        require("sqlglot")
        from recsys_sql.spark.listing import listing

        with plain_errors():
            return listing(self.con, model)

    def add(self, ratings: Any = None, *, user: Id | None = None, rate: Entries | None = None, **reading: Any) -> None:
        """Take new or changed ratings: from a file or DataFrame, or one user's entries."""
        from recsys_sql import adding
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
                matched = f"main.match_ratings({literal(self._entries(rate))})"
                typed = f"select {literal(self._user(user))} as user_id, * from {matched}"
                self.con.sql(typed).write_parquet(str(ratings))
                reading["columns"] = {"user": "user_id", "item": "item_id", "rating": "rating", "time": "rated_at"}
            self._let_go()
            adding.add(self.path, Sources(ratings=ratings, **reading), self._limits)

    def build(self, source: str | Path | None = None, **arguments: Any) -> None:
        """As `recsys_sql.build`, into this file."""
        self._let_go()
        build(source, db=self.path, **vars(self._limits) | arguments)

    def report(self, output: str | Path = "report.html", users: Sequence[Id] = ()) -> Path:
        """Write one self-contained HTML page about the data, the methods and some users' lists."""
        from recsys_sql.report import write_report

        with plain_errors():
            return write_report(self.con, self.path.name, Path(output), list(map(self._known, listed(users))))

    def _serving(self, method: str | None, setting: str) -> str:
        return method or str(value(self.con, f"select {setting} from recsys_meta.build"))

    def _ready(self, model: str, method: str | None = None) -> str:
        return f"main.{model}"

    def _has(self, model: str) -> bool:
        return bool(value(self.con, f"select count(*) from recsys_meta.models where name = {literal(model)}"))

    def _option(self, name: str, options: Mapping[str, Any]) -> Any:
        """As given, or else as the file was built."""
        from recsys_sql import meta

        return (
            meta.recorded_settings(self.con)[name] if options.get(name) is None else OPTIONS[name].parse(options[name])
        )

    def _stored(self, options: Mapping[str, Any]) -> str | None:
        """A short list by the hybrid is the start of a longer one, unless it is reordered."""
        from recsys_sql import meta

        settings = meta.recorded_settings(self.con)
        given = {name: option for name, option in options.items() if option is not None}
        n = OPTIONS["n"].parse(given.pop("n", settings["n"]))
        is_reordered = settings["diversity"] or settings["boost"] or settings["include_rated"]
        is_start = n <= settings["mart_size"] and self._serving(None, "default_method") == "hybrid" and not is_reordered
        if given or not is_start or not meta.holds(self.con, "main.recommendations"):
            return None
        return f"(from main.recommendations where rank <= {n} order by user_id, rank)"

    def _mirror(self, method: str) -> "Mirror | None":
        from recsys_sql import mirror

        if not mirror.pays(self.con):
            return None
        from recsys_sql.scratch import file_mirror

        return file_mirror(self.con, method)

    def _rules(self, thresholds: Values) -> str:
        if not thresholds:
            self._require("rules")
            return "main.association_rules"
        from recsys_sql.scratch import adopt_staging, mined_rules, scratch_builder

        with scratch_builder(self.con, self._plan(thresholds)) as builder:
            builder.con.execute(f"create or replace table {RESULT} as from {mined_rules(adopt_staging(builder))}")
        return RESULT

    def _plan(self, settings: Mapping[str, object] | None = None) -> "Plan":
        from recsys_sql.building import Plan

        return Plan.recorded(self.con, settings)

    def _keep(self, results: Sequence[Values]) -> None:
        from recsys_sql import evaluation

        last_build = "select (built_at, (select min(loaded_at) from recsys_raw.sources)) from recsys_meta.build"
        evaluated = value(self.con, last_build)
        self._let_go()
        try:
            with storage.rewrite(self.path, self._limits) as con:
                if value(con, last_build) != evaluated:
                    raise RecsysError("it has been built again since it was opened.")
                evaluation.keep(con, results)
        except (RecsysError, OSError) as error:
            log.warning("The results were not kept in the file: %s", error)

    def _let_go(self) -> None:
        """A connection keeps the old data when the file is replaced under it."""
        self.close()
        vars(self).pop("con", None)

    def _scores_in_batches(self) -> bool:
        """Whether there are users enough for it, and a file whose audience() is made for it."""
        able = "select count(*) from recsys_meta.models where name = 'audience' and depends_on like '%item_scores%'"
        return bool(value(self.con, f"select count(*) > {MANY_USERS} and ({able}) = 1 from main.user_stats"))

    def _require(self, method: str) -> None:
        """Raises the file's own word on why it lacks a method."""
        if not value(self.con, f"select count(*) from recsys_meta.methods where method = {literal(method)}"):
            self.query(f"from main.recommend(null, method := {literal(method)})")

    def _user(self, user: Id | None) -> str:
        return as_stored(self.con, "user", text(user))[0]

    def _known(self, user: Id) -> str:
        if unknown_users(self.con, [user := self._user(user)]):
            raise RecsysError(f"User {user} has no ratings in {self.path.name}. The users are in user_stats.")
        return user
