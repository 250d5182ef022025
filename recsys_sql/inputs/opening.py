"""From what the user named to tables that SQL can read."""

from __future__ import annotations

import os
import re
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

import duckdb

from recsys_sql.engine import setting
from recsys_sql.errors import RecsysError
from recsys_sql.inputs import baskets, files, layouts, roles
from recsys_sql.inputs.lines import TextFile
from recsys_sql.inputs.sources import Sources
from recsys_sql.inputs.table import Table, from_parquet, from_query, unreadable
from recsys_sql.quoting import literal

if TYPE_CHECKING:
    from pandas import DataFrame


def located(sources: Sources) -> dict[str, files.File | str | DataFrame]:
    """Each kind's file, looked for where a folder or .zip is named, or else its table, query or DataFrame."""
    named = {"ratings": sources.ratings, "items": sources.items, "tags": sources.tags}
    given = {kind: source for kind, source in named.items() if source is not None}
    if not isinstance(sources.source, str | os.PathLike | None):
        raise RecsysError("The source is a folder, a .zip or a file. Give a DataFrame as ratings=, items= or tags=.")
    found = {} if sources.source is None else files.find(Path(sources.source), given)
    return {**found, **{kind: _narrowed(kind, source) for kind, source in given.items()}}


def _narrowed(kind: str, source: str | Path | DataFrame) -> files.File | str | DataFrame:
    if isinstance(source, str) and os.path.exists(source):  # noqa: PTH110 (a query is too long a path)
        source = Path(source)
    if not isinstance(source, Path) or not (source.is_dir() or source.suffix.lower() == ".zip"):
        return source
    inside = files.find(source, roles.ROLES.keys() - {kind})
    if kind not in inside:
        raise RecsysError(f"{source} holds no file of {kind} that is known by name. Name the file itself.")
    return inside[kind]


@contextmanager
def opened(con: duckdb.DuckDBPyConnection, sources: Sources) -> Iterator[dict[str, Table]]:
    """The table of each kind given. Unpacked copies last until the block ends."""
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(TemporaryDirectory(prefix="recsys-sql-")))
        tables = {}
        for kind, source in located(sources).items():
            try:
                if isinstance(source, str):
                    tables[kind] = _in_database(con, source)
                elif isinstance(source, Path | zipfile.Path):
                    tables[kind] = _file(con, kind, source, sources, scratch)
                else:
                    tables[kind] = _frame(con, kind, source, stack)
            except (OSError, duckdb.Error) as error:
                raise unreadable(str(source) if getattr(sources, kind) is None else f"--{kind}", error) from error
        if not tables:
            raise RecsysError("Nothing to read. Name a folder or a .zip, or use --ratings FILE.")
        roles.check_mapping(sources.columns, {kind: table.names for kind, table in tables.items()})
        stack.enter_context(setting(con, "TimeZone", "UTC"))
        stack.enter_context(setting(con, "preserve_insertion_order", True))
        yield tables


def _file(con: duckdb.DuckDBPyConnection, kind: str, file: files.File, sources: Sources, scratch: Path) -> Table:
    files.refuse_other_formats(file.name)
    path, name = files.unpack(file, scratch), file.name.lower()
    if name.removesuffix(".gz").endswith(files.PARQUET):
        return from_parquet(con, file.name, path)
    text = TextFile(path, file.name, sources.encoding, sources.usual.get("encoding"))
    if kind == "ratings" and sources.baskets:
        return baskets.table(text, scratch)
    if name == "u.item":
        genres = files.beside(file, "u.genre")
        if not genres.exists():
            raise RecsysError(f"{file} needs u.genre beside it, which names its genres.")
        return layouts.flagged_items(text, TextFile(files.unpack(genres, scratch), "u.genre", None), scratch)
    return layouts.delimited(con, text, kind, sources.mapping, scratch)


def _in_database(con: duckdb.DuckDBPyConnection, source: str) -> Table:
    if re.match(r"\s*(select|from|with)\s", source, re.IGNORECASE):
        if [statement.type for statement in con.extract_statements(source)] != [duckdb.StatementType.SELECT]:
            raise RecsysError(f"A query must be a single SELECT: {source}")
        return from_query(con, "the query", f"from query({literal(source)})")
    known = f"""
        from information_schema.tables
        where lower({literal(source.replace('"', ""))}) in (
            lower(table_name), lower(table_schema || '.' || table_name),
            lower(table_catalog || '.' || table_name),
            lower(table_catalog || '.' || table_schema || '.' || table_name)
        )
    """
    if not con.execute(known).fetchall():
        raise RecsysError(f"{source} is neither a file nor a table in the database.")
    return from_query(con, source, f"from query_table({literal(source)})")


def _frame(con: duckdb.DuckDBPyConnection, kind: str, frame: DataFrame, stack: ExitStack) -> Table:
    import pandas as pd

    view, frame = f"recsys_{kind}_frame", frame.to_frame() if isinstance(frame, pd.Series) else frame
    if not isinstance(frame, pd.DataFrame):
        raise RecsysError(f"{kind}= takes a file, a query or a pandas DataFrame, not a {type(frame).__name__}.")
    if any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index()
    unknown = (pd.PeriodDtype, pd.IntervalDtype)  # to DuckDB
    con.register(view, frame.astype({name: str for name, type_ in frame.dtypes.items() if isinstance(type_, unknown)}))
    stack.callback(con.unregister, view)
    return from_query(con, f"the {kind} DataFrame", f"from {view}")
