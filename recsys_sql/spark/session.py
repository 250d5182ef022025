"""A Spark session set up our way, and its errors in plain words."""

from __future__ import annotations

import os
import re
import shutil
import warnings
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from recsys_sql.errors import RecsysError

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

# What the translated SQL relies on. As in DuckDB, corr() of a constant is no error.
SQL_SETTINGS = {"spark.sql.session.timeZone": "UTC", "spark.sql.ansi.enabled": "false"}
_QUIET = {"spark.app.name": "recsys-sql", "spark.log.level": "OFF", "spark.ui.showConsoleProgress": "false"}
_LOCAL = {
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.driver.memory": "4g",
    "spark.sql.shuffle.partitions": str(2 * (os.cpu_count() or 1)),
    "spark.ui.enabled": "false",
}


def require(*packages: str) -> None:
    if not all(map(find_spec, packages)):
        raise RecsysError('Spark support is an extra. In the project folder, run: pip install ".[spark]"')


def has_java() -> bool:
    """Where Spark's launcher looks."""
    home = os.environ.get("JAVA_HOME")
    return bool(shutil.which("java", path=Path(home, "bin") if home else None))


@contextmanager
def session(master: str | None, conf: Mapping[str, str]) -> Iterator[SparkSession]:
    """The caller's running session, left as it was found, or else a new one that ends with the block."""
    if not has_java():
        home = os.environ.get("JAVA_HOME")
        raise RecsysError(
            f"Spark needs Java 17 or later, and there is none {f'in JAVA_HOME={home}' if home else 'on the PATH'}. "
            "Install it (openjdk-17-jre-headless on Debian), and put java on the PATH or set JAVA_HOME."
        )
    from pyspark.sql import SparkSession

    with blamed_on("the job"), warnings.catch_warnings(), ExitStack() as cleanup:
        warnings.filterwarnings("ignore", "PySpark does not yet fully support pandas")  # we use Arrow
        if (spark := SparkSession.getActiveSession()) is None:
            spark = _start(master or conf.get("spark.master", "local[*]"), conf)
            cleanup.callback(spark.stop)
        for name, value in SQL_SETTINGS.items():
            cleanup.callback(spark.conf.set, name, str(spark.conf.get(name)))
            spark.conf.set(name, value)
        yield spark


def _start(master: str, conf: Mapping[str, str]) -> SparkSession:
    from pyspark.sql import SparkSession

    if is_local := master.startswith("local"):
        os.environ.setdefault("SPARK_LOCAL_IP", "127.0.0.1")
    with blamed_on("starting"):
        settings = _QUIET | (_LOCAL if is_local else {}) | dict(conf)
        return SparkSession.Builder().master(master).config(map={**settings}).getOrCreate()


@contextmanager
def blamed_on(step: str) -> Iterator[None]:
    """An error of Spark's as its innermost cause, without the Java stack."""
    from py4j.protocol import Py4JError
    from pyspark.errors import PySparkException

    try:
        yield
    except (PySparkException, Py4JError) as error:
        causes = re.findall(r"^(?:Caused by)?: (.+)", str(error), re.MULTILINE)
        cause = causes[-1] if causes else str(error).strip().partition("\n")[0]
        raise RecsysError(f"Spark failed at {step}: {cause[:600]}") from None
