"""Builds models on demand: rendering one builds whatever it refs, which is all the ordering there is."""

import logging
import re
import runpy
import traceback
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import cache, cached_property, partial
from threading import Lock
from typing import TYPE_CHECKING, Any

import duckdb

from recsys_sql.batches import EVERYONE, in_batches, in_slices, no_rows
from recsys_sql.engine import Connection, database, plain_message, records, reuse_memory, threads
from recsys_sql.errors import RecsysError
from recsys_sql.mirror import Mirror
from recsys_sql.project import Model, Project
from recsys_sql.rendering import ModelError, Renderer
from recsys_sql.roster import Roster
from recsys_sql.settings import Values

if TYPE_CHECKING:
    from recsys_sql.fitting import Inputs, Table

log = logging.getLogger(__name__)

KINDS = ("view", "table", "macro", "ephemeral")
_MANY_RATINGS = 300_000  # from here on a table may take long enough to be announced
_LOADING = Lock()  # runpy changes sys.modules while it runs


@dataclass
class Built:
    model: Model
    kind: str = "table"
    relation: str = ""
    body: str = ""
    sql: str = ""
    config: Values = field(default_factory=dict)
    parents: set[str] = field(default_factory=set)
    settings_read: set[str] = field(default_factory=set)

    @property
    def names_methods(self) -> bool:
        return self.kind == "macro" and not self.model.method

    def definition(self, sql: str) -> str:
        """What follows CREATE."""
        head = f"({self.config.get('parameters', '')}) as table" if self.kind == "macro" else " as"
        return f"{self.kind} {self.relation}{head}\n{sql}"


class BaseBuilder(ABC):
    """All of building that is alike on every engine. An engine supplies the three abstract methods."""

    engine: str

    def __init__(self, project: Project, settings: Values) -> None:
        self.project, self.settings = project, dict(settings)
        self.built: dict[str, Built] = {}
        self._under_way: list[Built] = []
        self.roster = Roster(project, self.var, self._holds)
        self._answers = cache(self.records)
        context = {"var": self.var, "fact": self.fact, "run_query": self._answers, "engine": self.engine}
        context["naming_users"] = partial(project.naming_users, self.var)
        self._renderer = Renderer(project, self.need, context | self.roster.for_templates())

    @abstractmethod
    def records(self, sql: str) -> list[Values]:
        """The rows of a small query."""

    @abstractmethod
    def _create_model(self, built: Built) -> None:
        """Make a rendered model readable, and set its `relation`."""

    @abstractmethod
    def _run_python(self, built: Built) -> None:
        """Make the table of a .py model, which `_fit` computes, readable, and set its `relation`."""

    def need(self, name: str) -> Built:
        if name not in self.built:
            if name in (chain := [built.model.name for built in self._under_way]):
                raise RecsysError(f"These models need each other: {' -> '.join([*chain, name])}.")
            built = Built(self.project.model(name))
            self._under_way.append(built)
            try:
                (self._run_python if built.model.path.suffix == ".py" else self._run_sql)(built)
            finally:
                self._under_way.pop()
            self.built[name] = built
        return self.built[name]

    def sql(self, name: str, **swaps: Any) -> str:
        return self._renderer.render(self.project.model(name), **swaps).sql

    def var(self, name: str) -> Any:
        if name not in self.settings:
            raise RecsysError(f'There is no setting "{name}". Declare it in a method.toml or settings.toml.')
        for built in self._under_way[-1:]:
            built.settings_read.add(name)
        return self.settings[name]

    def fact(self, name: str) -> Any:
        return self._facts[name]

    def serve(self, method: str) -> None:
        """Have the macros answer by this method. They name the methods served, so they are built again."""
        if self.roster.served[:1] != [method]:
            self.roster.select([method])
            for name in [name for name, built in self.built.items() if built.names_methods]:
                del self.built[name]

    def change(self, changes: Values) -> None:
        """Take new settings, and forget the models they reach so that `need` builds those again."""
        changed = {name for name, value in changes.items() if value != self.settings[name]}
        self.settings |= changes
        self._answers.cache_clear()
        for name, built in list(self.built.items()):  # parents come first
            if built.settings_read & changed or not built.parents <= self.built.keys():
                del self.built[name]

    @cached_property
    def _facts(self) -> Values:
        return self.records(f"from {self.need('facts').relation}")[0]

    def _holds(self, template: str) -> bool:
        first_row = self.records(self._renderer.render_text(template))[0]
        return bool(next(iter(first_row.values())))

    def _run_sql(self, built: Built) -> None:
        rendered = self._renderer.render(built.model)
        built.body, built.sql, built.config = rendered.body, rendered.sql, rendered.config
        built.kind, built.parents = built.config.get("materialized", "view"), rendered.parents
        if built.kind not in KINDS:
            raise ModelError(f"{built.model.path}: materialized must be one of {', '.join(KINDS)}.")
        self._create_model(built)

    def _fit(self, built: Built, inputs: "Callable[..., Inputs]") -> "Table":
        """Run a .py model. `inputs` makes what it reads through, given `ref` and `var`."""

        def ref(name: str) -> str:
            built.parents.add(name)
            parent = self.need(name)
            return f"({parent.sql})" if parent.kind == "ephemeral" else parent.relation

        path = built.model.path
        built.body = built.sql = path.read_text("utf-8")
        try:
            with _LOADING:
                model = runpy.run_path(str(path))["model"]
            table: Table = model(inputs(ref, self.var))
        except (RecsysError, duckdb.OperationalError, RuntimeError):
            raise
        except Exception as error:
            lines = [f", line {f.lineno}" for f in traceback.extract_tb(error.__traceback__) if f.filename == str(path)]
            raise ModelError(f"{path}{''.join(lines[-1:])}: {type(error).__name__}: {error}") from None
        if not hasattr(table, "keys"):
            raise ModelError(f"{path}: model() must return a dict of arrays, one for each column.")
        return table


class Builder(BaseBuilder):
    """Builds in DuckDB."""

    engine = "duckdb"

    def __init__(
        self, con: Connection, project: Project, settings: Values, *, views: bool = True, replace: bool = False
    ) -> None:
        """Without `views`, they are inlined where needed rather than created. Only a build in memory may
        `replace`: in a user's file, whatever has a model's name is not ours."""
        self.con, self._views, self._verb = con, views, "create or replace" if replace else "create"
        sizes = con.execute("select estimated_size from duckdb_tables() where schema_name = 'recsys_raw'").fetchall()
        self._is_large = any(size >= _MANY_RATINGS for (size,) in sizes)
        if self._is_large:
            reuse_memory(con)
        super().__init__(project, settings)
        self.mirror = Mirror(con, project, self.settings, self.built)

    def records(self, sql: str) -> list[Values]:
        return records(self.con, sql)

    def _create_model(self, built: Built) -> None:
        if built.kind == "view" and not self._views:
            built.kind = "ephemeral"
        try:
            if built.kind != "ephemeral":
                self._announce(built)
                self._create(built, built.sql)
        except (duckdb.ProgrammingError, duckdb.DataError) as error:
            raise ModelError(f"{_place(built, str(error))}: {plain_message(error)}") from None

    def _run_python(self, built: Built) -> None:
        from recsys_sql.fitting import Inputs  # NumPy and SciPy are slow to import

        self._announce(built)
        inputs = partial(Inputs, lambda sql: self.con.sql(sql).fetchnumpy(), threads=threads(self.con))
        self.con.register("fitted", self._fit(built, inputs))
        self._create(built, "from fitted")
        self.con.unregister("fitted")

    def _announce(self, built: Built) -> None:
        if built.kind == "table" and self._is_large:
            log.info("  %s", built.model.name)

    def _create(self, built: Built, sql: str) -> None:
        schema, name = built.config.get("schema", built.model.schema), built.model.path.stem
        built.relation = f"{schema}.{name}"
        if not any(other.relation.startswith(f"{schema}.") for other in self.built.values()):
            self.con.execute(f"create schema if not exists {schema}")
        (self._store if built.kind == "table" else self._execute)(built, sql)

    def _store(self, built: Built, sql: str) -> None:
        """Create a table in the way that its config asks for: in batches, in slices or whole, and perhaps coded."""
        config = built.config
        keys, kind, slices = config.get("keys", EVERYONE), config.get("batches"), int(config.get("slices", 1))
        mirror = self.mirror.if_fit(config.get("method")) if config.get("coded") else None
        if not (kind or slices > 1 or mirror):
            self._execute(built, sql)
            return
        self._execute(built, no_rows(self.con, sql, keys))
        table = f"{database(self.con)}.{built.relation}"
        if kind:
            is_ours = not self.project.own_folder
            in_batches(self.con, table, sql, kind, keys, is_ours=is_ours, twins=config.get("twins"), mirror=mirror)
        elif slices > 1:
            in_slices(self.con, table, sql, keys, slices, mirror)
        elif mirror:
            mirror.insert(table, sql)

    def _execute(self, built: Built, sql: str) -> None:
        try:
            self.con.execute(f"{self._verb} {built.definition(sql)}")
        except duckdb.CatalogException as error:
            if "already exists" not in str(error):
                raise
            raise ModelError(
                f"The file holds a {built.relation} that no build made, and this one needs that name. "
                "Rename yours, or build into another file with --db."
            ) from None


def _place(built: Built, message: str) -> str:
    """The template's line that most resembles the rendered line an error points at."""
    template = built.model.path.read_text("utf-8-sig").splitlines()
    if (pointer := re.search(r"^LINE (\d+):", message, re.MULTILINE)) is None:
        return str(built.model.path)
    rendered = ["", *built.sql.splitlines()]  # the first line is the CREATE
    culprit = rendered[min(int(pointer[1]), len(rendered)) - 1]
    [closest] = get_close_matches(culprit, template, n=1, cutoff=0)
    return f"{built.model.path}, line {template.index(closest) + 1}"
