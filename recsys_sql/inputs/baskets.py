"""One basket a line, as one row for each item in it."""

import re
from collections.abc import Iterator
from itertools import dropwhile, islice
from pathlib import Path

from recsys_sql.errors import RecsysError
from recsys_sql.inputs import roles
from recsys_sql.inputs.layouts import head_of
from recsys_sql.inputs.lines import BYTE_ORDER_MARK, Row, TextFile, split
from recsys_sql.inputs.table import Table, read_lines, spooled
from recsys_sql.quoting import literal


def table(file: TextFile, scratch: Path) -> Table:
    lines = head_of(file)
    # The first baskets may hold one item each.
    parted = (line for line in file.lines(whole=False) if re.search(r"[,;\t|]|^\d+ +\d", line[1]))
    delimiter = _delimiter("".join(text for _, text in sorted({*lines, *islice(parted, 50)})))
    head = list(dropwhile(lambda row: re.fullmatch("sep=.", row[2]), split(iter(lines), delimiter)))
    if not head:
        raise RecsysError(f"{file.name} is empty.")
    word = _header_word(head)
    above = head[0][0] if word else head[0][0] - 1
    several = [text for _, _, text in head if delimiter in text]
    if several and all(len(cells or ()) == 1 for _, cells, _ in head):
        raise RecsysError(
            f"{file.name} has each basket in one cell, as in {several[0][:80]}. Save it with an item to a cell."
        )

    def rows() -> Iterator[Row]:
        for number, cells, text in split(dropwhile(lambda line: line[0] <= above, file.lines()), delimiter):
            if cells is None:
                yield number, None, text
            elif not word or not _repeats(cells, word):
                yield from ((number, [str(number), item], item) for item in cells if item.strip())

    def quick() -> Iterator[str]:
        if file.encoding(whole=False) == "utf_8":
            yield _unquoted(file.path, delimiter, above, word)
        yield _unquoted(file.plain_copy(scratch), delimiter, above, word)

    def careful() -> str:
        return f"(select * replace (c0::bigint as c0) from {spooled(file.name, rows(), len(names), scratch)})"

    names = ("basket_id", "item_id")
    return Table(file.name, names, ("BIGINT", "VARCHAR"), quick(), careful, delimiter)


def _delimiter(text: str) -> str:
    """Names hold spaces and at times bars, so spaces part only numbers, and bars must stand in far more lines."""
    if re.fullmatch(r"[\d \r\n]+", text):
        return " "
    usual = max(",;\t", key=text.count)
    with_usual, with_bars = (sum(mark in line for line in text.splitlines()) for mark in (usual, "|"))
    return "|" if with_bars > 2 * with_usual else usual


def _header_word(head: list[Row]) -> str:
    """The "Item " of Item 1, Item 2, Item 3 and so on, above baskets whose items are not named like that."""
    word = _counted(head[0][1])
    below = [cell.strip() for _, cells, _ in head[1:] if not _repeats(cells, word) for cell in cells or ()]
    return word if below and not any(cell.startswith(word) for cell in below) else ""


def _repeats(cells: list[str] | None, word: str) -> bool:
    """Files joined end to end repeat the header, though perhaps not to the letter."""
    return bool(own := _counted(cells)) and roles.is_among(own, [word])


def _counted(cells: list[str] | None) -> str:
    """The word that the cells number from 1 on, if they do. Two cells show that only with a usual name for items."""
    names = [cell.strip() for cell in cells or [""]]
    word = names[0].removesuffix("1")
    if len(names) < 2 or names != [f"{word}{at}" for at in range(1, len(names) + 1)]:
        return ""
    return word if len(names) > 2 or "item" in roles.match("items", [word], {}) else ""


def _unquoted(path: Path, delimiter: str, above: int, header_word: str) -> str:
    lines = read_lines(path)
    plain = f"""if(contains(c0, '"') or contains(c0, '{BYTE_ORDER_MARK}'), error('untidy line'), c0)"""
    cells = f"select row_number() over () as line, unnest(string_split({plain}, '{delimiter}')) as c1 from {lines}"
    opening = literal(f"{header_word.strip(' _-#')}%1")
    header = f"line > {above} and trim(c1) ilike {opening}" if header_word else "false"
    wanted = f"if({header}, error('header'), line > {above} and (c1 between '!' and '~' or trim(c1) <> ''))"
    return f"(select line as c0, c1 from ({cells}) where {wanted})"
