"""The shapes that text files come in: with a header, and MovieLens without one."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path

from recsys_sql.engine import Connection
from recsys_sql.errors import RecsysError
from recsys_sql.inputs import roles
from recsys_sql.inputs.delimited import Delimited
from recsys_sql.inputs.lines import Line, Row, TextFile, split
from recsys_sql.inputs.table import Table, spooled

HEADER_WITHIN_LINES = 50
_DELIMITERS = (",", ";", "\t", "|", "::")
_MOVIELENS = {
    "ratings": ("user_id", "item_id", "rating", "timestamp"),
    "items": ("item_id", "title", "genres"),
    "tags": ("user_id", "item_id", "tag", "timestamp"),
}


def delimited(con: Connection, file: TextFile, kind: str, mapping: Mapping[str, str], scratch: Path) -> Table:
    """A table with any delimiter, below whatever stands above its header."""
    head = head_of(file)
    names: Sequence[str]
    if re.match(r"\d+::", head[0][1]):
        delimiter, header_line, names = "::", 0, _MOVIELENS[kind]
    elif re.fullmatch(r"u\.data|u\w\.(base|test)", file.name.lower().removesuffix(".gz")):
        delimiter, header_line, names = "\t", 0, _MOVIELENS[kind]
    else:
        delimiter, header_line, names = find_header(head, kind, mapping)
    reader = Delimited(con, file, delimiter, header_line, len(names), scratch)
    return Table(
        file.name, names, ["VARCHAR"] * len(names), reader.quick(), reader.careful, delimiter, reader.is_misread
    )


def head_of(file: TextFile) -> list[Line]:
    head = [line for line in islice(file.lines(whole=False), HEADER_WITHIN_LINES) if line[1].strip(",; \t\n")]
    if not head:
        raise RecsysError(f"{file.name} is empty.")
    return head


def find_header(head: list[Line], kind: str, mapping: Mapping[str, str]) -> tuple[str, int, list[str]]:
    """The delimiter, line and names of the row that names the most roles, else of the widest row."""
    candidates = [
        (delimiter, number, [cell.strip() for cell in cells])
        for delimiter in _DELIMITERS
        for number, cells, _ in split(iter(head), delimiter, quoted=delimiter != "::")
        if cells
    ]
    delimiter, number, names = max(
        candidates, key=lambda row: (len(roles.match(kind, row[2], mapping)), len(row[2]), -row[1])
    )
    above = [row for row in candidates if row[0] == delimiter and row[1] < number]
    firsts = (row for row in above[:-1] if _heads_rows(row[2], names, kind, mapping))
    delimiter, number, names = next(firsts, (delimiter, number, names))
    numbered = [f"column{at}" for at in range(1, len(names) + 1)]
    if len(roles.match(kind, numbered, mapping)) > len(roles.match(kind, names, mapping)):
        return delimiter, 0, numbered
    while len(names) > 1 and not names[-1]:
        names.pop()
    return delimiter, number, names


def _heads_rows(names: list[str], later: list[str], kind: str, mapping: Mapping[str, str]) -> bool:
    """Whether a row is the first header of joined files, which a `later` one with more columns must not outrank.

    Of a report's filters, such as Customer,All,Product,All, only half are names.
    """
    found, filled = roles.match(kind, names, mapping), [at for at, name in enumerate(names) if name]
    known = sum(at in found.values() or roles.is_among(names[at], later) for at in filled)
    return found.keys() >= set(roles.REQUIRED[kind]) and known > max(1, len(filled) / 2)


def flagged_items(file: TextFile, genre_file: TextFile, scratch: Path) -> Table:
    """MovieLens 100K's u.item, whose last columns are flags for the genres listed in u.genre."""
    names = ("item_id", "title", "release_date", "video_release_date", "imdb_url", "genres")
    genres = [text.partition("|")[0] for _, text in genre_file.lines() if text.strip()]

    def rows() -> Iterator[Row]:
        for number, cells, text in split(file.lines(), "|", quoted=False):
            if cells and len(flags := cells[5:]) == len(genres):
                flagged = (genre for genre, flag in zip(genres, flags, strict=True) if flag.strip() == "1")
                cells = [*cells[:5], "|".join(genre for genre in flagged if genre != "unknown")]
            yield number, cells, text

    return Table(
        file.name, names, ["VARCHAR"] * len(names), [], lambda: spooled(file.name, rows(), len(names), scratch), "|"
    )
