"""The same models on Spark, as a batch job. Nothing here imports Spark or sqlglot until it is called."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from recsys_sql.building import Plan
from recsys_sql.engine import plain_errors
from recsys_sql.inputs import Sources
from recsys_sql.spark.session import require, session

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

DEFAULT_OUTPUT = "recsys-results"


def build(
    source: str | Path | None = None,
    *,
    output: str | Path = DEFAULT_OUTPUT,
    master: str | None = None,
    conf: Mapping[str, str] | None = None,
    select: Sequence[str] = (),
    preset: str | None = None,
    settings: Mapping[str, object] | None = None,
    models: str | Path | None = None,
    **reading: Any,
) -> str:
    """As `recsys_sql.build`, into a new folder of Parquet under `output`, whose path is returned.

    It runs in the active Spark session. With none, it starts one on `master`, by default this machine.
    """
    require("pyspark", "pyarrow", "sqlglot")
    from recsys_sql.spark import job
    from recsys_sql.spark.reading import locate

    with plain_errors():
        plan = Plan.configured(select, preset, settings or {}, models)
        paths = locate(sources := Sources(source, **reading))
        with session(master, conf or {}) as spark:
            return job.run(spark, paths, sources, plan, str(output))


def fit(spark: "SparkSession", model: str, work: str, settings: Mapping[str, object] | None = None) -> None:
    """Run a .py model at the point where the SQL of `compile --dialect spark` calls for it."""
    require("pyarrow", "sqlglot")
    from recsys_sql.spark.builder import SparkBuilder

    views = {view.name: spark.table(view.name) for view in spark.catalog.listTables() if view.isTemporary}
    builder = SparkBuilder(spark, Plan.configured((), None, settings or {}, None), views, work)
    builder.adopt_views(but=model)
    builder.need(model)
