"""The ways to read a delimited file's cells, from the fastest to the one that copes with anything."""

import csv
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import dropwhile, islice
from pathlib import Path

import duckdb

from recsys_sql.engine import Connection
from recsys_sql.inputs.lines import BYTE_ORDER_MARK, LONGEST_INNER_TABLE, MAX_LINE_LENGTH, TextFile, split
from recsys_sql.inputs.raw import has
from recsys_sql.inputs.table import MISCOUNT, read_csv, read_lines, spooled
from recsys_sql.quoting import literal


@dataclass
class Delimited:
    """`header_line` is 0 in a file with no header."""

    con: Connection
    file: TextFile
    delimiter: str
    header_line: int
    width: int
    scratch: Path

    def quick(self) -> Iterator[str]:
        if self.header_line <= 1 and self.file.encoding(whole=False) == "utf_8":
            yield self._cells(self.file.path)
        yield self._filled(self._cells(self._copy))
        if self._spans_lines():  # a thread that starts inside such a cell can lose its way
            yield self._filled(self._cells(self._copy, parallel=False))

    def careful(self) -> str:
        with suppress(duckdb.InvalidInputException):
            if self._is_quoted:
                return self._numbered()
        from_header = dropwhile(lambda line: line[0] < self.header_line, self.file.lines())
        rows = islice(split(from_header, self.delimiter, quoted=self._is_quoted), bool(self.header_line), None)
        return spooled(self.file.name, rows, self.width, self.scratch)

    def is_misread(self, cell: str) -> str:
        """DuckDB keeps the quotes of a cell that has two spaces before it, and any byte order mark but the first, and
        it pairs the stray quotes of two rows."""
        mark = self.delimiter
        swallows = f"contains({cell}, chr(10)) and contains({cell}, '{mark}')"
        if mark not in "\t|":
            rows = f"list_filter({cell}.split(chr(10)), lambda line: {_count(mark, 'line')} = {self.width - 1})"
            is_long = f"strlen({cell}) > {2 * LONGEST_INNER_TABLE} and contains({cell}, chr(10))"
            swallows = f"if({is_long}, len({rows}) + 2 > {LONGEST_INNER_TABLE}, false)"
        is_marked = f"prefix(c0, '{BYTE_ORDER_MARK}')" if cell == "c0" else "false"
        return f"""prefix({cell}, '  ') and contains({cell}, '"') or {is_marked} or {swallows}"""

    def _numbered(self) -> str:
        """Where each line is a row, DuckDB writes the spool. It gives up at a line with quotes that does not fit."""
        mark, spool = self.delimiter, self._copy.with_suffix(".spool")
        cell, blank = f'(?: *| *[^" {mark}][^{mark}]*|"(?:[^"]|"")*")', rf"[\s\pZ{mark}]*"
        fitting = literal(f"{cell}(?:[{mark}]{cell}){{{self.width - 1}}}(?:[{mark}]{blank})?")
        is_plain = f"""'"' not in text and {_count(mark, "text")} = {self.width - 1}"""  # quicker than the pattern
        self.con.execute(f"""
            copy (
                select concat_ws(
                    '{mark}', line, if(fits, '', format('"{MISCOUNT}"', {self.width}, len(text.split('{mark}')))),
                    '"' || replace(text, '"', '""') || '"',
                    case when fits then text when '"' in text then error('quote') else '{mark * self.width}' end
                )
                from (
                    select row_number() over () + {max(self.header_line - 1, 0)} as line, c0 as text,
                        if({is_plain}, true, regexp_full_match(text, {fitting})) as fits
                    from {read_lines(self._copy)}
                )
                where line > {self.header_line} and not regexp_full_match(text, '{blank}')
            ) to {literal(str(spool))} (format csv, header false, delim '\x1f', quote '', escape '')
        """)
        options = {"header": False, "delim": mark, "strict_mode": False, "max_line_size": 8 * MAX_LINE_LENGTH}
        rows = read_csv(spool, self.width, before=["line", "flaw", "text"], **options)
        return self._filled(f"(select * replace (line::bigint as line) from {rows})", "flaw")

    @cached_property
    def _copy(self) -> Path:
        return self.file.plain_copy(self.scratch, skip=self.header_line - 1)

    def _spans_lines(self) -> bool:
        """Whether quoted cells run over lines, and all end. On one thread DuckDB drops an open one in silence."""
        is_odd = "if(contains(c0, chr(34)), " + _count('"', "c0") + " % 2 = 1, false)"
        with suppress(duckdb.InvalidInputException, csv.Error, UnicodeError), self._copy.open(encoding="utf-8") as text:
            if self._is_quoted and has(self.con, read_lines(self._copy), is_odd):
                rows = csv.reader(text, delimiter=self.delimiter, skipinitialspace=True, strict=True)
                return sum(1 for _ in rows) < rows.line_num
        return False

    @property
    def _is_quoted(self) -> bool:
        return self.delimiter != "::"

    def _cells(self, path: Path, parallel: bool = True) -> str:
        quotes = dict.fromkeys(["quote", "escape"], '"' * self._is_quoted)
        has_header = bool(self.header_line)
        return read_csv(path, self.width, header=has_header, delim=self.delimiter, parallel=parallel, **quotes)

    def _filled(self, rows: str, *others: str) -> str:
        """Without the rows of empty cells that a spreadsheet leaves."""
        cells = ", ".join([*others, *(f"nullif(trim(c{at}), '')" for at in range(self.width))])
        return f"(from {rows} where c0 >= '!' or coalesce({cells}) is not null)"


def _count(mark: str, text: str) -> str:
    return f"(strlen({text}) - strlen(replace({text}, '{mark}', '')))"
