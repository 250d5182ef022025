"""A file that lists users or items."""

import re
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb

from recsys_sql.errors import RecsysError
from recsys_sql.inputs import cells, files, roles
from recsys_sql.inputs.lines import TextFile, split
from recsys_sql.inputs.table import from_parquet, unreadable

_GUARD = re.compile(r"^'(?=[-=+@])")  # our CSV puts it before what a spreadsheet would run


def read_ids(path: str | Path, role: str | None = None, *, may_be_empty: bool = False) -> list[str]:
    """The ids as written, each once. `role`, "user" or "item", chooses where a file has a column of each."""
    file = Path(path)
    if not (file.is_file() or file.is_fifo()):
        raise RecsysError(f"There is no file {file}. Name a file with one id a line.")
    read = _from_parquet if file.name.lower().endswith(files.PARQUET) else _from_text
    try:
        ids = list(dict.fromkeys(filter(None, read(file, role))))
    except (OSError, duckdb.Error) as error:
        raise unreadable(str(file), error) from error
    if not (ids or may_be_empty):
        raise RecsysError(f"{file} holds no ids. Write one a line.")
    return ids


def _from_parquet(file: Path, role: str | None) -> list[str]:
    with closing(duckdb.connect()) as con:
        table = from_parquet(con, file.name, file)
        at = _column(file, table.names, role) or 0
        [quick] = table.quick
        rows = con.execute(f"select {cells.text_id(f'c{at}', table.types[at])} from {quick}")
        return [id_ for (id_,) in rows.fetchall()]


def _from_text(file: Path, role: str | None) -> list[str]:
    files.refuse_other_formats(file.name)
    with TemporaryDirectory(prefix="recsys-sql-") as scratch:
        text = TextFile(files.unpack(file, Path(scratch)), file.name, None)
        lines = [line for line in text.lines() if line[1].strip()]
    if not lines:
        return []
    rows: list[list[str]] = []
    for number, row, _ in split(iter(lines), max(",;\t", key=lines[0][1].count)):
        if row is None or (rows and "".join(row[len(rows[0]) :]).strip()):
            raise RecsysError(f"{file}, line {number}: a stray quote or comma. Write one id a line.")
        rows.append([re.sub(cells.SHORTENED, _in_full, _GUARD.sub("", cell.strip())) for cell in row])
    at = _column(file, rows[0], role) if rows else None
    return [row[0] for row in rows] if at is None else [row[at] for row in rows[1:] if at < len(row)]


def _in_full(number: re.Match[str]) -> str:
    return f"{float(number[0]):.0f}"


def _column(file: Path, names: Sequence[str], role: str | None) -> int | None:
    """Where the ids are, or None for a lone column whose first cell is no usual name."""
    for mapping in ({}, {role or "user": "id"}):
        found = roles.match("tags", names, mapping)
        if len(columns := [found[r] for r in ([role] if role else ["user", "item"]) if r in found]) == 1:
            return columns[0]
    if any(names[1:]):
        raise RecsysError(
            f"{file} does not show which column to read: {', '.join(names)[:500]}. "
            f"Keep one column of ids, or just one named {f'{role}_id' if role else 'user_id or item_id'}."
        )
    return None
