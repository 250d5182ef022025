"""Runs the heaviest queries with integer codes in place of text ids, which are slow to join and group.

The mirror is a database in memory. It has the builder's views and macros under the same names, and a copy of each table
that they read. Codes are in the order of the ids, so results are the same.
"""

import re
from dataclasses import replace
from typing import TYPE_CHECKING

from recsys_sql.engine import database
from recsys_sql.rendering import Renderer

if TYPE_CHECKING:
    from recsys_sql.builder import Builder, Built

_COLUMNS = {"user": r"user_id", "item": r"(item|other|consequent)_id|antecedent_id_\d"}
_LISTINGS = {"user": "user_stats", "item": "items"}
_TYPES = {"id": "VARCHAR", "code": "BIGINT"}


class Mirror:
    def __init__(self, source: "Builder", kinds: list[str]) -> None:
        """`kinds` has "user", "item" or both: whose ids are text."""
        self._source, self._kinds = source, kinds
        self._renderer = Renderer(source.project, self.need, source.context | {"id_type": lambda _: _TYPES["code"]})
        self._copies: dict[str, tuple[Built, Built]] = {}
        self._origin = database(source.con)
        self._name = f"{self._origin}_mirror"
        self.con = source.con.cursor().execute(f"attach ':memory:' as {self._name}; use {self._name}")
        self.con.execute("set variable batch = []::bigint[]; create schema recsys_raw")
        for kind in kinds:
            listed = f"{self._origin}.{source.need(_LISTINGS[kind]).relation}"
            numbered = f"select {kind}_id as id, row_number() over (order by {kind}_id) as code from {listed}"
            self.con.execute(f"create table {kind}_codes as {numbered}")
        for table in ("recsys_raw.ratings", "recsys_raw.added"):
            self.con.execute(f"create view {table} as {self._coded(f'select *, rowid from {self._origin}.{table}')}")

    def need(self, name: str) -> "Built":
        """The model's copy, made anew if the builder has built it anew."""
        original = self._source.need(name)
        if name not in self._copies or self._copies[name][0] is not original:
            if original.kind == "table":
                copy = replace(original, sql=self._coded(f"from {self._origin}.{original.relation}"))
            else:
                rendered = self._renderer.render(original.model)
                copy = replace(original, body=rendered.body, sql=rendered.sql)
            if copy.kind != "ephemeral":
                self.con.execute(f"create schema if not exists {self._name}.{copy.relation.partition('.')[0]}")
                self.con.execute(f"create or replace {copy.definition(copy.sql)}")
            self._copies[name] = original, copy
        return self._copies[name][1]

    def sql(self, name: str) -> str:
        return self._renderer.render(self._source.project.model(name)).sql

    def entering(self, kind: str) -> str:
        """Statements that bring a connection here, and turn the ids in its getvariable('batch') into codes."""
        codes = f"select coalesce(list(code order by code), []) from {kind}_codes"
        coding = f"set variable batch = ({codes} where id in (select unnest(getvariable('batch'))));"
        return f"use {self._name}; {coding * (kind in self._kinds)}"

    def decoded(self, sql: str) -> str:
        return self._swapped(sql, "code", "id")

    def close(self) -> None:
        self.con.execute(f"use memory; detach {self._name}").close()

    def _coded(self, sql: str) -> str:
        return self._swapped(sql, "id", "code")

    def _swapped(self, sql: str, old: str, new: str) -> str:
        rows = self.con.sql(sql)
        typed = [name for name, type_ in zip(rows.columns, rows.types, strict=True) if type_ == _TYPES[old]]
        ids = {name: kind for name in typed for kind in self._kinds if re.fullmatch(_COLUMNS[kind], name)}
        swaps = ", ".join(f"{name}s.{new} as {name}" for name in ids)
        joins = (f"left join {ids[name]}_codes as {name}s on given.{name} = {name}s.{old}" for name in ids)
        return f"select given.* replace ({swaps}) from (\n{sql}\n) as given {' '.join(joins)}" if ids else sql
