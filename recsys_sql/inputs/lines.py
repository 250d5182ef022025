"""A text file as numbered rows of cells."""

import csv
import re
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import TextIO

from recsys_sql.errors import RecsysError

MAX_LINE_LENGTH = 2_000_000
LONGEST_INNER_TABLE = 20  # a cell may hold so many lines with a row's commas, as a chart of sizes does
BYTE_ORDER_MARK = "\ufeff"  # files joined end to end have one each

Line = tuple[int, str]
Row = tuple[int, list[str] | None, str]  # line number, cells (None if its quotes do not pair up), text


@dataclass(frozen=True)
class TextFile:
    """A file on disk, the name its owner knows it by, and its encoding if they stated one."""

    path: Path
    name: str
    stated_encoding: str | None
    usual_encoding: str | None = None  # of text that is not Unicode

    def encoding(self, *, whole: bool) -> str:
        """Judged on the first block that is not plain ASCII: in the whole file, or only at its start."""
        if self.stated_encoding:
            return self.stated_encoding
        with self.path.open("rb") as file:
            blocks = iter(lambda: file.read(1 << 20) + file.readline(MAX_LINE_LENGTH), b"")
            telling = (b for b in islice(blocks, None if whole else 1) if not b.isascii() or b"\0" in b)
            sample = next(telling, b"")
        if not sample:
            return "utf_8"
        from charset_normalizer import from_bytes  # slow to import

        sample += b"\n" * (len(sample) % 2)  # a cut at a line end can halve a UTF-16 character
        known = ["utf_8", "utf_16", "utf_16_le", self.usual_encoding or "cp1252"]
        guesses = from_bytes(sample, cp_isolation=known, threshold=99)  # UTF-8 is UTF-8, however odd its words
        likely = (guess for guess in guesses if guess.encoding == "utf_8" or guess.bom or guess.chaos < 0.2)
        guess = max(likely, key=lambda guess: guess.encoding == "utf_8", default=None)
        if guess is None:
            raise RecsysError(
                f"{self.name} is not text in UTF-8, UTF-16 or Windows-1252. "
                "Save it as CSV, or name its encoding with --encoding."
            )
        return guess.encoding

    def lines(self, *, whole: bool = True) -> Iterator[Line]:
        """Each line with its number."""
        with self._opened(whole=whole) as file:
            for number, line in enumerate(iter(lambda: file.readline(MAX_LINE_LENGTH + 1), ""), 1):
                if len(line) > MAX_LINE_LENGTH:
                    raise RecsysError(
                        f"{self.name}, line {number}: longer than the limit of "
                        f"{MAX_LINE_LENGTH:,} characters. Is this a table with one row a line?"
                    )
                yield number, line.replace(BYTE_ORDER_MARK, "")

    def plain_copy(self, scratch: Path, skip: int = 0) -> Path:
        """As DuckDB needs it: UTF-8, one kind of line end, no byte order marks. Less the first `skip` lines."""
        with (
            self._opened(whole=True) as file,
            NamedTemporaryFile("w", encoding="utf-8", errors="surrogatepass", dir=scratch, delete=False) as copy,
        ):
            for _ in range(skip):
                file.readline()
            copy.writelines(block.replace(BYTE_ORDER_MARK, "") for block in iter(lambda: file.read(1 << 20), ""))
        return Path(copy.name)

    @contextmanager
    def _opened(self, *, whole: bool) -> Iterator[TextIO]:
        """Bytes that the encoding lacks become lone surrogates."""
        try:
            with self.path.open(encoding=self.encoding(whole=whole), errors="surrogateescape") as file:
                yield file
        except (LookupError, UnicodeError) as error:
            advice = "Unless the file is cut short, name its encoding with --encoding."
            raise RecsysError(f"{self.name}: {error}. {advice}") from error


def split(lines: Iterator[Line], delimiter: str, *, quoted: bool = True) -> Iterator[Row]:
    """The rows that hold anything. A stray quote spoils its own line, never the lines after it."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_LENGTH))
    unread: deque[Line] = deque()
    while line := (unread.popleft() if unread else next(lines, None)):
        number, text = line[0], line[1].rstrip("\n")
        cells: list[str] | None = text.split(delimiter)
        if quoted and '"' in text:
            taken = [line]
            try:
                feed = _feed(taken, unread, lines, delimiter)
                paired = next(csv.reader(feed, delimiter=delimiter, skipinitialspace=True, strict=True))
                if len(taken) > 1 and _holds_rows(paired, taken, delimiter):
                    raise csv.Error
                cells, text = paired, "".join(part for _, part in taken).rstrip("\n")
            except csv.Error:
                unread.extendleft(reversed(taken[1:]))
                if delimiter in ",;":  # between tabs or bars, a quote is often just a character
                    cells = None
        if cells is None or "".join(cells).strip():
            yield number, cells, text


def _holds_rows(cells: list[str], taken: list[Line], delimiter: str) -> bool:
    """Whether a cell runs over lines that look like rows: all of one width, but not just a numbered one and words."""
    rows = [text.split(delimiter) for _, text in taken if text.strip()]
    is_alike = len(rows) > 2 or rows[-1][0].isdigit() or not rows[0][0].isdigit()
    if delimiter in ",;":
        is_alike = len(rows) > LONGEST_INNER_TABLE
    return is_alike and len(set(map(len, rows))) == 1 and any("\n" in cell and delimiter in cell for cell in cells)


def _feed(taken: list[Line], unread: deque[Line], lines: Iterator[Line], delimiter: str) -> Iterator[str]:
    """The line last taken, then as many more as a quoted cell needs, less spaces after closing quotes."""
    while True:
        text = taken[-1][1]
        yield re.sub(rf'"(?<!"") +(?=[{delimiter}]|$)', '"', text) if '" ' in text else text
        if not (line := unread.popleft() if unread else next(lines, None)):
            return
        taken.append(line)
