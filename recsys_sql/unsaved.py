"""Answers straight from data files, for a job that wants one result and no database."""

import logging
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from recsys_sql import inputs, meta, storage, summary
from recsys_sql.builder import Builder, Built
from recsys_sql.building import Plan
from recsys_sql.engine import Limits, Relation
from recsys_sql.mirror import Mirror
from recsys_sql.questions import Questions, T
from recsys_sql.quoting import literal
from recsys_sql.scratch import mined_rules
from recsys_sql.settings import Values, resolve

log = logging.getLogger(__name__)


class Unsaved(Questions[T]):
    """Data in memory. Each question builds the models it needs, and no others."""

    def __init__(self, sources: inputs.Sources, plan: Plan, deliver: Callable[[Relation], T], limits: Limits) -> None:
        self.con, self._deliver, self._given = storage.in_memory(limits), deliver, plan
        log.info("Loading")
        inputs.load(self.con, sources, is_kept=False, is_lean=not plan.project.own_folder)
        meta.prepare(self.con)
        self._builder = Builder(self.con, plan.project, plan.settings, replace=True)
        self._told: set[str] = set()
        self._recorded: dict[str, Built] = {}
        self._tell(summary.of_data(self._builder, is_kept=False))

    def _serving(self, method: str | None, setting: str) -> str:
        method = method or str(self._given.settings[setting])
        self._builder.change(self._given.settings)
        self._builder.serve(method)
        return method

    def _ready(self, model: str, method: str | None = None) -> str:
        builder = self._builder
        needed = [model, f"{method}.recommendations_for"] if method else [model]
        if self._recorded != builder.built or not builder.built.keys() >= set(needed):
            for name in needed:
                builder.need(name)
            self._tell(summary.notices(builder))
            meta.record(builder, ())
            self._recorded = dict(builder.built)
        return builder.need(model).relation

    def _has(self, model: str) -> bool:
        return bool(self._builder.need(model))

    def _mirror(self, method: str) -> Mirror | None:
        return self._builder.mirror.if_fit(method)

    def _checked(self, options: Mapping[str, Any]) -> Values:
        """Tries the filters that can be wrong before anything is fitted."""
        self._builder.need("item_stats")
        checked = super()._checked(options)
        if genre := options.get("genre"):
            self.con.execute(self._builder.sql("barred_items", genre=literal(genre))).fetchall()
        return checked

    def _rules(self, thresholds: Values) -> str:
        self._builder.change(self._plan(thresholds).settings)
        return mined_rules(self._builder)

    def _plan(self, settings: Mapping[str, object] | None = None) -> Plan:
        changed = self._given.settings | dict(settings or {})
        return replace(self._given, settings=resolve(self._given.project.settings, None, changed))

    def _keep(self, results: Sequence[Values]) -> None:
        pass

    def _tell(self, lines: Sequence[str]) -> None:
        for line in lines:
            if line not in self._told:
                log.info(line)
        self._told.update(lines)
