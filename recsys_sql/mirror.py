"""Runs the heaviest queries with integer codes in place of text ids, which are slow to join and group.

The mirror is a database in memory. It has a copy of each model that those queries read, under the same name. Codes are
in the order of the ids, so results are the same.
"""

import re
from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING

from recsys_sql.engine import Connection, database, memory, value
from recsys_sql.quoting import unnested
from recsys_sql.settings import OPTIONS, Values

if TYPE_CHECKING:
    from recsys_sql.builder import Built
    from recsys_sql.project import Project

ID_TYPE = "VARCHAR /* id */"  # as the macro id_type writes it
_COLUMNS = {"user": r"user_id", "item": r"(item|other|consequent)_id|antecedent_id_\d"}
_LISTINGS = {"user": "main.user_stats", "item": "main.items"}
_TOKENS = re.compile(rf"""--.*|'[^']*'|"[^"]*"|\w+\.\w+|{re.escape(ID_TYPE)}""")  # comments and texts are skipped whole
_TYPES = {"id": "VARCHAR", "code": "BIGINT"}
_WORTH_CODING = 300_000
_BYTES_PER_ROW = 150  # four times its copy, which is slow if it spills


def pays(con: Connection) -> bool:
    rows = value(con, "select coalesce(sum(n_ratings), 0) from main.user_stats")
    return bool(_WORTH_CODING <= rows < memory(con) / _BYTES_PER_ROW and _with_text_ids(con))


def _with_text_ids(con: Connection) -> list[str]:
    return [kind for kind in _COLUMNS if value(con, f"select {kind}_id_type = 'VARCHAR' from recsys_staging.facts")]


class Mirror:
    """Of the database that `con` uses, which holds `models`. Nothing is copied before it is needed."""

    def __init__(self, con: Connection, project: "Project", settings: Values, models: Mapping[str, "Built"]) -> None:
        self._source, self._project, self._settings, self._models = con, project, settings, models
        self._copied: dict[str, Built] = {}

    def if_fit(self, method: str | None = None) -> "Mirror | None":
        """This mirror, ready to list by `method`, if that pays and changes no result."""
        is_plain = self._settings["store_timelines"] and not self._project.own_folder
        if not is_plain or method in self._project.naming_users(self._settings.get) or not pays(self._source):
            return None
        if method:
            self._adapted(f"{method}.recommendations_for")
        return self

    def entering(self, kind: str) -> str:
        """Statements that bring a connection here, and turn the ids of `kind` in getvariable('batch') into codes."""
        codes = f"select coalesce(list(code order by code), []) from {kind}_codes"
        coding = f"set variable batch = ({codes} where id in (select unnest(getvariable('batch'))));"
        return f"use {database(self._con)}; {coding * (kind in self._kinds)}"

    def decoded(self, sql: str) -> str:
        """A query to run here, with the rows that `sql` gives in the source."""
        return self._swapped(self._con, self._adapted(sql), "code", "id")

    def insert(self, table: str, sql: str) -> None:
        self._con.execute(f"insert into {table} {self.decoded(sql)}")

    def coded(self, options: Values) -> Values:
        """A request's options, with codes for the items that they list."""
        codes = "select coalesce(list(code), []) from item_codes where id in {}"
        lists = [name for name in OPTIONS if OPTIONS[name].type == "ids" and options.get(name) is not None]
        coded = {
            name: value(self._con, codes.format(unnested(options[name]))) for name in lists if "item" in self._kinds
        }
        return options | coded

    def close(self) -> None:
        """Free the copies."""
        if con := vars(self).pop("_con", None):
            con.execute(f"use memory; detach {database(con)}").close()
        self._copied.clear()

    @cached_property
    def _kinds(self) -> list[str]:
        return _with_text_ids(self._source)

    @cached_property
    def _con(self) -> Connection:
        origin, con = database(self._source), self._source.cursor()
        con.execute(f"detach database if exists {origin}_mirror")  # Ctrl-C may have left one
        con.execute(f"attach ':memory:' as {origin}_mirror; use {origin}_mirror")
        con.execute("create schema recsys_raw; set variable batch = []::bigint[]")
        for kind in self._kinds:
            numbered = f"select {kind}_id as id, row_number() over (order by {kind}_id) as code"
            con.execute(f"create table {kind}_codes as {numbered} from {origin}.{_LISTINGS[kind]}")
        for table in ("recsys_raw.ratings", "recsys_raw.added"):
            rows = self._swapped(con, f"select *, rowid from {origin}.{table}", "id", "code")
            con.execute(f"create view {table} as {rows}")
        return con

    def _adapted(self, sql: str) -> str:
        """The SQL as it runs here. Each model that it names is copied, again if the source has built it anew."""
        named = set(_TOKENS.findall(sql))
        for model in [model for model in self._models.values() if model.relation in named]:
            if self._copied.get(model.relation) is not model:
                self._copy(model)
        return _TOKENS.sub(lambda token: _TYPES["code"] if token[0] == ID_TYPE else token[0], sql)

    def _copy(self, model: "Built") -> None:
        con, (schema, _) = self._con, model.relation.split(".")
        if model.kind == "table":
            sql = self._swapped(con, f"from {database(self._source)}.{model.relation}", "id", "code")
        else:
            sql = self._adapted(model.sql)
        con.execute(f"create schema if not exists {database(con)}.{schema}")
        con.execute(f"create or replace {model.definition(sql)}")
        self._copied[model.relation] = model

    def _swapped(self, con: Connection, sql: str, old: str, new: str) -> str:
        rows = con.sql(sql)
        typed = [name for name, type_ in zip(rows.columns, rows.types, strict=True) if type_ == _TYPES[old]]
        ids = {name: kind for name in typed for kind in self._kinds if re.fullmatch(_COLUMNS[kind], name)}
        swaps = ", ".join(f"{name}s.{new} as {name}" for name in ids)
        joins = (f"left join {ids[name]}_codes as {name}s on given.{name} = {name}s.{old}" for name in ids)
        return f"select given.* replace ({swaps}) from (\n{sql}\n) as given {' '.join(joins)}" if ids else sql
