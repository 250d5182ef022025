import gc
import os
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner
from filelock import FileLock

import recsys_sql
from recsys_sql.cli import main
from recsys_sql.settings import SAMPLE


def pytest_collection_finish():
    """The imported modules are never garbage, and searching them again and again is slow."""
    gc.freeze()
    gc.set_threshold(20_000)


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    """Commands read recsys.toml and recsys.duckdb from the current folder."""
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    """built(name, source, **arguments): a file built once for all tests, which must not change it."""
    base = tmp_path_factory.getbasetemp()
    folder = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base

    def build(name, source=SAMPLE, **arguments):
        path = folder / f"{name}.duckdb"
        with FileLock(folder / f"{name}.lock"):
            if not path.exists():
                recsys_sql.build(source, db=path, **arguments)
        return path

    return build


@pytest.fixture(scope="session")
def sample_file(built):
    return built("sample")


@pytest.fixture(scope="session")
def sample(sample_file):
    with recsys_sql.connect(sample_file) as file:
        yield file


@pytest.fixture
def own_copy(sample_file, tmp_path):
    """The built sample as recsys.duckdb in the current folder, free to change."""
    return Path(shutil.copy(sample_file, tmp_path / "recsys.duckdb"))


@pytest.fixture
def run():
    """run("recommend", "--user", 42): the command's result. An unexpected exception fails the test."""
    return lambda *arguments: CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture(scope="session")
def real_data():
    """real_data("ml-latest-small"): that folder under $RECSYS_SQL_DATA, or the test is skipped."""

    def find(name):
        folder = Path(os.environ.get("RECSYS_SQL_DATA", "absent"), name)
        if not folder.is_absolute() or not folder.exists():
            pytest.skip(f"needs {name} under the absolute path in RECSYS_SQL_DATA")
        return folder

    return find


@pytest.fixture
def caplog(caplog):
    """PySpark gives pytest's handler a JSON formatter, which escapes quotes in later tests' messages."""
    caplog.handler.setFormatter(None)
    return caplog
