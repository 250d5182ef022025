"""Any input as SQL that selects its cells."""

import glob
import json
import logging
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import NamedTemporaryFile

import duckdb

from recsys_sql.errors import RecsysError
from recsys_sql.inputs.lines import MAX_LINE_LENGTH, Row
from recsys_sql.quoting import literal

log = logging.getLogger(__name__)

MISCOUNT = "expected {} cells, found {}"
_REPORT_ROWS = 2_000_000
_UNDECODED = re.compile("[\udc80-\udcff]")


@dataclass(frozen=True)
class Table:
    """An input whose columns are called c0, c1 and so on in SQL.

    `quick` has the fast ways to its cells, in the order to try them: each may fail on an untidy file, or give a cell
    that `is_misread`. `careful` gives a relation that never fails, and adds each row's `line`, its `text`, and its
    `flaw` if it has no cells.
    """

    name: str
    names: Sequence[str]
    types: Sequence[str]
    quick: Iterable[str]
    careful: Callable[[], str]
    delimiter: str | None = None
    is_misread: Callable[[str], str] = lambda _: "false"

    def place(self, line: int) -> str:
        """Where a row is, for a message."""
        return f"{self.name}, {'line' if self.delimiter else 'row'} {line}"


def from_query(con: duckdb.DuckDBPyConnection, name: str, query: str) -> Table:
    """Rows that DuckDB can already read: Parquet, a DataFrame, a table or a SELECT."""
    names, types, *_ = zip(*con.execute(f"describe {query}").fetchall(), strict=True)
    cells = [f"c{at}" for at in range(len(names))]
    quick = f"({query}\n) as cells({', '.join(cells)})"
    text = ", ".join(f"coalesce({cell}::varchar, '')" for cell in cells)
    careful = f"""(
        select *, row_number() over () as line, null::varchar as flaw, concat_ws(',', {text}) as text
        from {quick} qualify {" or ".join(f"{cell} is not null" for cell in cells)}
    )"""
    return Table(name, names, types, [quick], lambda: careful)


def from_parquet(con: duckdb.DuckDBPyConnection, name: str, path: Path) -> Table:
    """A Parquet file's own columns, whatever its folders are called."""
    return from_query(con, name, f"from read_parquet({exact_path(path)}, hive_partitioning = false)")


def exact_path(path: Path) -> str:
    """A path as SQL text that DuckDB does not take for a pattern or a URL."""
    return literal(glob.escape(str(path.absolute())))


def read_csv(path: Path, width: int, *, before: Sequence[str] = (), **options: object) -> str:
    """A call that reads every cell as text and guesses nothing: the sniffer misreads in silence."""
    columns = dict.fromkeys([*before, *(f"c{at}" for at in range(width))], "varchar")
    options = {"quote": '"', "escape": '"', "max_line_size": MAX_LINE_LENGTH, "columns": columns} | options
    settings = ", ".join(f"{option} = {literal(value)}" for option, value in options.items())
    return f"read_csv({exact_path(path)}, auto_detect = false, hive_partitioning = false, {settings})"


def read_lines(path: Path) -> str:
    """A call that reads each line as the one cell c0. A blank line is a row too, so a row's number is its line's."""
    return read_csv(path, 1, header=False, delim="\x1f", quote="", escape="")


def _announced(rows: Iterable[Row], name: str) -> Iterator[Row]:
    for count, row in enumerate(rows, 1):
        if not count % _REPORT_ROWS:
            log.info("  %s: %s rows checked one by one", name, f"{count:,}")
        yield row


def spooled(name: str, rows: Iterable[Row], width: int, scratch: Path) -> str:
    """Rows split in Python as a `careful` relation. They go by way of JSON, where no cell runs over lines."""
    encode = json.JSONEncoder(ensure_ascii=False).encode
    with NamedTemporaryFile("w", encoding="utf-8", errors="replace", dir=scratch, delete=False) as file:
        for line, cells, text in _announced(rows, name):
            flaw = None if cells and len(cells) == width and text.isascii() else _flaw(cells, text, width)
            file.write(encode([line, flaw, text, *(cells if cells and not flaw else ())]) + "\n")
    columns = ", ".join(f"nullif(cells[{at + 4}], '') as c{at}" for at in range(width))
    spool = f"read_ndjson({exact_path(Path(file.name))}, records = false, columns = {{cells: 'varchar[]'}})"
    return f"(select cells[1]::bigint as line, cells[2] as flaw, cells[3] as text, {columns} from {spool})"


def _flaw(cells: list[str] | None, text: str, width: int) -> str | None:
    if _UNDECODED.search(text):
        return "the text is in another encoding than the lines above (see --encoding)"
    if cells is None:
        return "a quote is not closed, or text follows it"
    if len(cells) < width or "".join(cells[width:]).strip():
        return MISCOUNT.format(width, len(cells))
    return None


def unreadable(name: str, error: Exception) -> RecsysError:
    """A library's complaint about an input, cut to its first line."""
    cause, _, _ = str(error).partition("\n")
    return RecsysError(f"{name} cannot be loaded: {cause}")
