"""One run of the batch job: from files to a new folder of Parquet results."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from time import monotonic
from typing import Any

from pyspark.sql import SparkSession

from recsys_sql.building import Plan
from recsys_sql.errors import RecsysError
from recsys_sql.inputs import Sources
from recsys_sql.spark import reading
from recsys_sql.spark.builder import SparkBuilder
from recsys_sql.spark.results import define_results

log = logging.getLogger(__name__)


def run(spark: SparkSession, paths: dict[str, str], sources: Sources, plan: Plan, output: str) -> str:
    """Returns the run's folder, which appears under `output` only when all its results are written."""
    began = monotonic()
    output = output.rstrip("/") if "://" in output else f"file://{Path(output).absolute()}"
    finished = f"{output}/{datetime.now(UTC):%Y%m%dT%H%M%S.%fZ}"
    files = _Files(spark, output)
    with files.scratch(f"{output}/_work_{os.urandom(4).hex()}") as work:
        log.info("Loading")
        builder = SparkBuilder(spark, plan, reading.load(spark, paths, sources, work), work)
        log.info("Building")
        results = define_results(builder, plan)
        for step in results.values():
            builder.run(step)
        for row in builder.records(builder.sql("notices")):
            log.info(row["notice"])
        files.make(draft := f"{work}/_results")
        for name, step in results.items():
            files.move(f"{work}/{step}", f"{draft}/{name}")
        files.move(draft, finished)
    finished = finished.removeprefix("file://")
    log.info("Wrote %s in %.1f s: %s.", finished, monotonic() - began, ", ".join(results))
    return finished


class _Files:
    """The file system that holds the output, through Hadoop's interface, as Spark itself reaches it."""

    def __init__(self, spark: SparkSession, output: str) -> None:
        java: Any = spark.sparkContext
        self._path = java._jvm.org.apache.hadoop.fs.Path
        self._system = self._path(output).getFileSystem(java._jsc.hadoopConfiguration())

    def make(self, folder: str) -> None:
        if not self._system.mkdirs(self._path(folder)):
            raise RecsysError(f"The folder {folder} cannot be made. Choose another --output.")

    def move(self, source: str, target: str) -> None:
        if not self._system.rename(self._path(source), self._path(target)):
            raise RecsysError(f"{source} cannot be renamed to {target}. Earlier results are as they were.")

    @contextmanager
    def scratch(self, folder: str) -> Iterator[str]:
        self.make(folder)
        try:
            yield folder
        finally:
            self._system.delete(self._path(folder), True)
