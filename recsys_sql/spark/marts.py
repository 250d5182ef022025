"""A job's Parquet results into a small DuckDB file, for analysts and BI tools. It needs no Spark."""

import glob
import logging
import re
from collections.abc import Collection
from pathlib import Path

from recsys_sql import storage
from recsys_sql.engine import Connection, Limits, plain_errors
from recsys_sql.errors import RecsysError
from recsys_sql.inputs import raw
from recsys_sql.project import Project
from recsys_sql.quoting import identifier, literal

log = logging.getLogger(__name__)

_RUN = re.compile(r"\d{8}T\d{6}\.\d{6}Z")
_MARK = "From the Spark job "  # the comment that tells our tables from the analyst's
_ORDER = ("user_id", "item_id")  # the first that a table has, so that a filter on it skips the rest


def load(results: str | Path, db: str | Path) -> None:
    """Make or replace a table for each result of one run, or of the latest run under `results`."""
    run, glossary = _latest(Path(results)), Project().glossary
    folders = _finished(run)
    with plain_errors(), storage.rewrite(Path(db), Limits()) as con:
        older = _make_way(con, folders, db)
        for name, folder in folders.items():
            table, parts = identifier(name), f"{glob.escape(str(folder.absolute()))}/*.parquet"
            source = f"read_parquet({literal(parts)}, hive_partitioning = false)"
            columns = raw.types(con, f"from {source}")
            keys = [key for key in _ORDER if key in columns][:1] + ["rank"] * ("rank" in columns)
            con.execute(f"create table {table} as from {source} order by {', '.join(keys) or 'all'}")
            con.execute(f"comment on table {table} is {literal(f'{_MARK}{run.name}.')}")
            for column in columns.keys() & glossary.keys():
                con.execute(f"comment on column {table}.{column} is {literal(glossary[column])}")
    log.info("Loaded %s into %s: %s.", run, db, ", ".join(folders))
    if older:
        log.warning("This run has no %s, which stay as an earlier load left them.", ", ".join(older))


def _finished(run: Path) -> dict[str, Path]:
    """A run's results by name. The printed SQL leaves them among its other steps, as result_<name>."""
    prefix = "" if _RUN.fullmatch(run.name) else "result_"
    return {mark.parent.name.removeprefix(prefix): mark.parent for mark in sorted(run.glob(f"{prefix}*/_SUCCESS"))}


def _latest(results: Path) -> Path:
    runs = [folder for folder in results.glob("*") if _RUN.fullmatch(folder.name)] or [results]
    if not (finished := [run for run in runs if "items" in _finished(run)]):
        raise RecsysError(
            f"{results} holds no finished Spark job. Name the --output of `build --engine spark`, "
            "or a local copy of it."
        )
    return max(finished)


def _make_way(con: Connection, wanted: Collection[str], db: str | Path) -> list[str]:
    """Drop what an earlier load made under the names wanted. Returns the names of the rest that it made."""
    present = """
        select table_name, starts_with(coalesce("TABLE_COMMENT", ''), $1) from information_schema.tables
        where table_catalog = current_database() and table_schema = 'main'
        order by 1
    """
    tables = con.execute(present, [_MARK]).fetchall()
    for name, is_ours in tables:
        if name.lower() in wanted:
            if not is_ours:
                raise RecsysError(
                    f"{db} holds a table {name} that load did not make, and was left alone. Choose another --db."
                )
            con.execute(f"drop table {identifier(name)}")
    return [name for name, is_ours in tables if is_ours and name not in wanted]
