"""The builder whose models become a Spark script, and the one that also runs it."""

from __future__ import annotations

import logging
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from recsys_sql.builder import BaseBuilder, Built
from recsys_sql.building import Plan
from recsys_sql.fitting import Inputs, Table
from recsys_sql.settings import Values
from recsys_sql.spark.script import Script
from recsys_sql.spark.session import blamed_on

if TYPE_CHECKING:
    from pyspark.sql import DataFrame, SparkSession

log = logging.getLogger(__name__)

_ADDED = "select * from recsys_raw.ratings where false"  # `add` is for DuckDB files


class ScriptBuilder(BaseBuilder):
    engine = "spark"

    def __init__(self, plan: Plan, raw_columns: Mapping[str, Sequence[str]]) -> None:
        super().__init__(plan.project, plan.settings | {"n": plan.settings["mart_size"]})
        self.script = Script(raw_columns)
        self._stored: dict[str, str] = {}
        self.script.define("recsys_raw_added", _ADDED, is_stored=False)

    def store(self, step: str, model: str) -> str:
        """Add a step that writes a model out, or copies it if another has. Returns the step."""
        source = self._stored.setdefault(model, step)
        rows = f"{{{{ ref({model!r}) }}}}" if source == step else source
        self.script.define(step, self._renderer.render_text(f"select * from {rows}"), is_stored=True)
        return step

    def _create_model(self, built: Built) -> None:
        if built.kind != "ephemeral":
            self.script.define(self._name(built), built.sql, is_stored=built.kind == "table")

    @staticmethod
    def _name(built: Built) -> str:
        """Give the model its relation, and return the name of the view that stands for it."""
        built.relation = f"{built.config.get('schema', built.model.schema)}.{built.model.path.stem}"
        return built.relation.replace(".", "_")


class SparkBuilder(ScriptBuilder):
    def __init__(self, spark: SparkSession, plan: Plan, raw: Mapping[str, DataFrame], folder: str) -> None:
        """`raw` has the views of the inputs, by name. Stored steps go under `folder`."""
        super().__init__(plan, {name: frame.columns for name, frame in raw.items()})
        self._spark, self._folder = spark, folder

    def run(self, name: str) -> None:
        for step in self.script.steps(name):
            if step.is_stored:
                log.info("  %s", step.label)
            with blamed_on(step.label):
                for statement in step.statements(self._folder):
                    self._spark.sql(statement)

    def adopt_views(self, but: str) -> None:
        """Read the models that the session has as views already, rather than build them again."""
        for model in self.project.models.values():
            for schema in (model.schema, "main"):
                if model.name != but and f"{schema}_{model.path.stem}" in self.script.columns:
                    self.built.setdefault(model.name, Built(model, relation=f"{schema}.{model.path.stem}"))

    def records(self, sql: str) -> list[Values]:
        rows = [row.asDict() for row in self._query(sql).collect()]
        return [{name: _in_utc(cell) for name, cell in row.items()} for row in rows]

    def _query(self, sql: str) -> DataFrame:
        self.script.define("recsys_query", sql, is_stored=False)
        self.run("recsys_query")
        return self._spark.table("recsys_query")

    def _run_python(self, built: Built) -> None:
        import pyarrow

        log.info("  %s", name := self._name(built))
        inputs = partial(_SummedInputs, self._arrays, sums=self._renderer.helper("gram_sums"))
        table = pyarrow.table(self._fit(built, inputs))
        self._spark.createDataFrame(table).write.parquet(path := f"{self._folder}/{name}", mode="overwrite")
        self._spark.read.parquet(path).createOrReplaceTempView(name)
        self.script.columns[name] = table.column_names

    def _arrays(self, sql: str) -> Table:
        table = self._query(sql).toArrow()
        return {name: table[name].to_numpy() for name in table.column_names}


@dataclass(frozen=True, kw_only=True)
class _SummedInputs(Inputs):
    sums: Callable[..., str]

    def gram(self, model: str, rows: str, columns: str, width: int) -> NDArray[np.float64]:
        """Spark does the sums, and the driver gets one triangle of them, whatever the number of rows."""
        sums = self.fetch(self.sums(self.ref(model), rows, columns, width))
        one, other = sums["place"], sums["other_place"]
        gram = np.zeros((other.max(initial=0) + 1,) * 2)
        gram[one, other] = gram[other, one] = sums["total"]
        return gram


def _in_utc(cell: object) -> object:
    """PySpark gives times in the driver's own zone."""
    return cell.astimezone(UTC).replace(tzinfo=None) if isinstance(cell, datetime) else cell
