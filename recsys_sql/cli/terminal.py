"""A table that fits the terminal."""

from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

# What gives way when the terminal is narrow, first to last.
_SPARE = (
    *("antecedent_id_3", "antecedent_id_2", "antecedent_id_1", "consequent_id", "size", "n_baskets", "genres"),
    *("default_value", "depends_on", "mae", "rmse", "map", "novelty", "variety", "year"),
)
_SETTINGS = ("user_id", "item_id", "k", "diversity", "n_users")  # numbers that say what was asked
_WRAP_AT = 22


def draw(names: list[str], numeric: list[bool], cells: list[list[str]]) -> None:
    """`cells` go column by column. Columns with one value, and any that do not fit, go in a line below the table."""
    console = Console(highlight=False)
    rows = list(zip(*cells, strict=True))
    shown, notes, hidden = list(range(len(names))), [], []

    def narrowest(index: int) -> int:
        widest = max(map(len, cells[index]), default=0)
        longest_word = max((len(word) for cell in cells[index] for word in cell.split()), default=0)
        return max(len(names[index]), min(widest, _WRAP_AT), min(longest_word, console.width // 2))

    def fits() -> bool:
        return sum(narrowest(index) + 1 for index in shown) <= console.width + 1

    if not fits():
        for index in list(shown):
            values = set(cells[index])
            is_measure = numeric[index] and names[index] not in _SETTINGS
            if values == {""} or (len(rows) > 1 and len(values) == 1 and not is_measure and len(shown) > 1):
                shown.remove(index)
                notes += [f"{names[index]}: {value}" for value in values if value]
    spare = [index for name in _SPARE for index in shown if names[index] == name]
    for index in dict.fromkeys(spare + shown[:0:-1]):
        if not fits():
            shown.remove(index)
            hidden.append(names[index])
    columns = [
        Column(
            Text(names[index]),
            justify="right" if numeric[index] else "left",
            overflow="fold",
            min_width=narrowest(index),
        )
        for index in shown
    ]
    table = Table(*columns, box=box.SIMPLE_HEAD, show_edge=False, padding=0)
    for row in rows:
        table.add_row(*(Text(row[index]) for index in shown))
    console.print(table)
    if hidden:
        notes.append(f"with --format csv also {', '.join(hidden)}")
    if notes:
        console.print(Text("; ".join(notes), style="dim"))
