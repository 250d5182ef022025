"""One input into one typed table: in a single pass if it is clean, else row by row with reasons."""

import re
import shlex
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

import duckdb

from recsys_sql.errors import RecsysError
from recsys_sql.inputs import cells, extras, headers, raw, roles, times
from recsys_sql.inputs.sources import Sources
from recsys_sql.inputs.table import MISCOUNT, Table, unreadable
from recsys_sql.quoting import identifier, literal

_ID_ROLES = ("user", "item", "basket")
_COMPLAINTS = {
    "rating": "is not a number, or not clearly one (see --decimal)",
    "quantity": "is not a number, or not clearly one (see --decimal, or --map quantity= if it is no quantity)",
    "time": "is not a time in a known spelling (see --date-format)",
    "year": "is not a year",
}


@dataclass(frozen=True)
class Staged:
    """What became of an input's rows, and how they were read. `rejects` names a temporary table of those not loaded."""

    read: int
    loaded: int
    reading: dict[str, str]
    rejects: str | None = None


@dataclass(frozen=True)
class _Field:
    """A role's cell, the SQL for its value, and the SQL for whether it may lack one."""

    role: str
    at: int
    value: str
    may_lack: str


class Stager:
    """Reads `table`, an input of some kind, into the new table `target`.

    If it `is_added` to loaded rows, `integers` names the columns that have held only those so far.
    """

    def __init__(
        self,
        con: duckdb.DuckDBPyConnection,
        kind: str,
        table: Table,
        sources: Sources,
        target: str,
        is_added: bool = False,
        integers: Collection[str] = (),
    ):
        self.con, self.kind, self.table, self.sources = con, kind, table, sources
        self.target, self.is_added, self.integers = target, is_added, integers
        self.positions = roles.assign(kind, table.name, table.names, sources.columns)
        self.date_format = sources.date_format
        self.extras = extras.select(table, self.positions.values(), kind)

    def run(self) -> Staged:
        """Create the target, or raise an error that names the first unreadable row."""
        try:
            staged = next(filter(None, map(self._quickly, self.table.quick)), None) or self._carefully()
        except duckdb.InterruptException:
            raise
        except (duckdb.Error, OSError) as error:
            raise unreadable(self.table.name, error) from error
        if self.kind == "ratings" and not staged.loaded:
            raise RecsysError(f"{self.table.name} has no {'readable ' * bool(staged.read)}rows.")
        if self.table.delimiter:
            extras.narrow(self.con, self.target, self.extras, self.table.delimiter, self.sources.decimal)
        return staged

    def _quickly(self, way: str) -> Staged | None:
        """One pass that stops at the first fault. Ids are integers until one proves otherwise."""
        rows = cells.with_casts(way, self.table.types)
        integer_roles = set(_ID_ROLES) - ({"item"} if self.sources.baskets else set())  # baskets mostly hold names
        with suppress(duckdb.InvalidInputException, duckdb.NotImplementedException, times.AmbiguousTimeError):
            fields = self._fields(rows)
            while True:
                try:
                    checked = {field.role: self._checked(field, integer_roles) for field in fields}
                    loaded = self._create(checked, f"{rows} where {self._is_read_right(integer_roles)}")
                    return None if self._has_repeats() else Staged(loaded, loaded, self._reading())
                except duckdb.InvalidInputException as error:
                    if not (text_id := re.search(r"Error: text id: (\w+)$", str(error))):
                        raise
                    integer_roles.remove(text_id[1])
        return None

    def _is_read_right(self, integer_roles: set[str]) -> str:
        """SQL for true, or an error. A misread number or time fails by itself, so only texts are looked at."""
        typed = {self.positions.get(role) for role in (*integer_roles, "rating", "quantity", "time")}
        doubts = (self.table.is_misread(f"c{at}") for at in range(len(self.table.names)) if at not in typed)
        return f"if({' or '.join(doubts) or 'false'}, error('misread cell'), true)"

    def _has_repeats(self) -> bool:
        """A catalogue's repeated items are judged row by row, which takes line numbers."""
        repeated = f"(select count(*) as n from {self.target} group by item_id)"
        return self.kind == "items" and raw.has(self.con, repeated, "n > 1")

    def _checked(self, field: _Field, integer_roles: set[str]) -> str:
        """The field's value, or an error. Each test is reached only by rows that fail the cheaper ones."""
        cell, type_ = f"c{field.at}", self.table.types[field.at]
        lacking = f"if({field.may_lack}, null, error('unreadable row'))"
        if field.role not in integer_roles:
            is_header = headers.is_repeated(self.table, self.positions) if field.role == "item" else "false"
            return f"if({is_header}, error('header'), coalesce({field.value}, {lacking}))"
        if cells.is_integer(type_):
            return f"coalesce({cell}, {lacking})::bigint"
        tidied = cells.tidied_id(cell, type_)
        return f"""case
            when {cell}_bigint::varchar = {cell}::varchar then {cell}_bigint
            when {cells.survives_as_integer(tidied)} then {tidied}::bigint
            when {tidied} is null or {cells.is_missing(cell)} then {lacking}
            when {cells.is_shortened(cell)} then {cell}::double::bigint
            else error('text id: {field.role}')
        end"""

    def _carefully(self) -> Staged:
        """Set the unreadable rows aside, each with its reason, and load the rest with text ids."""
        rows = cells.with_casts(self.table.careful(), self.table.types)
        try:
            fields = self._fields(rows)
        except times.AmbiguousTimeError as error:
            raise self._ambiguous(rows, *error.args) from error
        ids = [f for f in fields if f.role in _ID_ROLES and self.table.types[f.at] == "VARCHAR"]
        if ids and raw.has(self.con, rows, " or ".join(cells.says_missing(f"c{field.at}") for field in ids)):
            fields = [self._with_gaps(f, rows, self._faults(fields)) if f in ids else f for f in fields]
        values = {field.role: field.value for field in fields}
        judged = f"(select *, {self._faults(fields)} as fault, false as repeats from {rows})"
        if self.kind == "items":
            judged = self._one_per_item(judged, values)
        rejects = f"temp.recsys_{self.kind}_rejects"
        unloaded = f"select line, fault, text from {judged} where fault is not null or repeats"
        set_aside = raw.create(self.con, rejects, unloaded)
        self._check_rejects(rejects)
        loaded = self._create(values, f"{judged} where fault is null and not repeats")
        return Staged(loaded + set_aside, loaded, self._reading(), rejects)

    def _with_gaps(self, field: _Field, rows: str, fault: str) -> _Field:
        """Among integers, NULL or NA stands for no id. Elsewhere it may be one."""
        cell = f"c{field.at}"
        is_integer = f"coalesce({cell}_bigint::varchar = {cell} or {cells.survives_as_integer(field.value)}, false)"
        if raw.has(self.con, rows, f"if({is_integer}, false, not {cells.is_missing(cell)} and {fault} is null)"):
            return field
        value = f"if({cells.says_missing(cell)}, null, {field.value})"
        if field.role not in roles.REQUIRED[self.kind]:
            return replace(field, value=value, may_lack=cells.is_missing(cell))
        is_among_integers = roles.ROLES[self.kind][field.role] in self.integers or raw.has(self.con, rows, is_integer)
        return replace(field, value=value) if is_among_integers else field

    def _check_rejects(self, rejects: str) -> None:
        """Below a header in another order, rows that can be read would be read wrongly, so that is never skipped."""
        repeated = f"select min(line), text from {rejects} where fault = '{headers.REPEATED}' group by text order by 1"
        for line, text in self.con.execute(repeated).fetchall():
            if headers.is_reordered(text, self.table, self.kind, self.positions, self.sources.columns):
                raise RecsysError(
                    f"{self.table.place(line)}: {headers.REPEATED} with its columns in another order.\n"
                    f"    {text[:200]!r}\nPut the columns of the joined files in one order."
                )
        faulty = f"select count(*), min((line, fault, text)) from {rejects} where fault is not null"
        [(rejected, first)] = self.con.execute(faulty).fetchall()
        if rejected and not self.sources.skip_bad_rows:
            line, fault, text = first
            others = f" and the {rejected - 1:,} more that cannot be read" * (rejected > 1)
            raise RecsysError(
                f"{self.table.place(line)}: {fault}.\n    {text[:200]!r}\n"
                f"Correct this row{others}, or use --skip-bad-rows to go on and keep a table of rejects."
                + "".join(f"\n{advice}" for advice in self._advice(line, fault, text))
            )

    def _advice(self, line: int, fault: str, text: str) -> Iterator[str]:
        """For a fault that is usual in some kind of file, where leaving the rows out would lose much."""
        names, at = self.table.names, self.positions
        if "rating" in at and fault == self._empty(at["rating"]):
            yield "If only some purchases are rated, --map rating= counts every row as a like."
        # Not among added rows, where an order's number might be a known customer's.
        has_customers = "basket" in at and at["basket"] != at["user"] and not self.is_added
        if has_customers and fault.startswith((self._empty(at["user"]), self._no_id(at["user"]))):
            options = shlex.join(["--map", f"user={names[at['basket']]}", "--map", f"basket={names[at['basket']]}"])
            yield f"If these are guests' orders, {options} keeps them, and counts every order as a user."
        if fault == MISCOUNT.format(len(names), len(names) + 1) and text.startswith('"1"') and line == 2:
            yield "If the rows begin with R's row names, which have no header, save the file with row.names = FALSE."

    def _no_id(self, at: int) -> str:
        return f'column "{self.table.names[at]}" has no id, only '

    def _empty(self, at: int) -> str:
        return f'column "{self.table.names[at]}" is empty'

    def _reading(self) -> dict[str, str]:
        options = {
            "date_format": self.date_format,
            "decimal": self.sources.decimal,
            "delimiter": self.table.delimiter,
            "encoding": self.sources.encoding,
        }
        unfilled = {key.removeprefix(f"{self.kind}."): "" for key, name in self.sources.columns.items() if not name}
        columns = {role: self.table.names[at] for role, at in self.positions.items()}
        return unfilled | columns | {name: given for name, given in options.items() if given}

    def _faults(self, fields: list[_Field]) -> str:
        """SQL for the first thing that is wrong with a row."""
        header = f"if({headers.is_repeated(self.table, self.positions)}, '{headers.REPEATED}', null)"
        return f"coalesce(flaw, {header}, {', '.join(map(self._fault, fields))})"

    def _fault(self, field: _Field) -> str:
        """SQL for what is wrong with the field, if anything."""
        column = f'column "{self.table.names[field.at]}"'
        cell = cells.trimmed(f"c{field.at}")
        complaint = literal('" ' + _COMPLAINTS.get(field.role, "is not an id: look for a stray quote"))
        rounded = literal('" is an id that a spreadsheet has rounded: export the column as text')
        if is_id := field.role in _ID_ROLES:
            complaint = f"if({cells.is_rounded(cell)}, {rounded}, {complaint})"
        return f"""case
            when {field.value} is not null or {field.may_lack} then null
            when {cell} is null then {literal(self._empty(field.at))}
            when {is_id} and {cells.is_missing(cell)} then {literal(self._no_id(field.at))} || {cell}
            else {literal(f'in {column}, "')} || left({cell}, 80) || {complaint}
        end"""

    def _one_per_item(self, judged: str, values: dict[str, str]) -> str:
        """Mark the rows that repeat an item's first row, and fault those that contradict it."""
        whole = f"row({', '.join([*values.values(), *self.extras.values()])})"
        item = values["item"]
        return f"""(
            select * replace (
                coalesce(fault, if(
                    {whole} is distinct from first({whole}) over item,
                    format('item "{{}}" is described otherwise on {{}} {{}}', {item},
                        '{"line" if self.table.delimiter else "row"}', first(line) over item),
                    null
                )) as fault,
                line > first(line) over item as repeats
            )
            from {judged}
            window item as (partition by {item}, fault is null order by line)
            order by line
        )"""

    def _ambiguous(self, rows: str, value: str, advice: str) -> RecsysError:
        at = self.positions["time"]
        found = f"select min(line) from {rows} where {cells.trimmed(f'c{at}')} = {literal(value)}"
        [(line,)] = self.con.execute(found).fetchall()
        return RecsysError(f'{self.table.place(line)}, column "{self.table.names[at]}": "{value}" {advice}')

    def _fields(self, rows: str) -> list[_Field]:
        return [self._field(role, at, rows) for role, at in self.positions.items()]

    def _field(self, role: str, at: int, rows: str) -> _Field:
        cell, type_ = f"c{at}", self.table.types[at]
        may_lack = cells.is_missing(cell)
        if role in _ID_ROLES:
            if type_.endswith("]") or type_.startswith(("STRUCT", "MAP")):
                raise RecsysError(
                    f'In {self.table.name}, column "{self.table.names[at]}" holds lists or records, not one {role} a '
                    "row. Give each a row of its own, as SQL's unnest() does."
                )
            value = cells.text_id(cell, type_)
            may_lack = "false" if role in roles.REQUIRED[self.kind] else f"{cells.tidied_id(cell, type_)} is null"
            if type_ == "VARCHAR":
                value = f"if({cells.is_rounded(cell)}, null, {value})"
            if type_ == "VARCHAR" and role == "basket":  # unlike a user or an item, none is called NA
                may_lack = cells.is_missing(cell)
                value = f"if({may_lack}, null, {value})"
            if type_ == "VARCHAR" and (delimiter := self.table.delimiter):
                # Two stray quotes make one cell of all the rows between them.
                value = f"if(contains({cell}, chr(10)) and contains({cell}, {literal(delimiter)}), null, {value})"
        elif role in ("rating", "quantity"):
            value = cells.number(cell, type_, self.sources.decimal, self.table.delimiter)
            if role == "quantity":
                value = f"coalesce({value}, try_cast({cells.trimmed(cell)} as boolean)::double)"
            rated = f"select 1 from {rows} where not {may_lack} limit 1"
            if role == "rating" and self.con.execute(rated).fetchall():
                may_lack = "false"  # stars on some rows only would be averaged with nothing
        elif role == "time":
            self._check_dated(at, rows)
            value, self.date_format = times.reading(self.con, rows, cell, type_, self.sources.date_format)
        elif role == "year":
            value = cells.year(cell)
        else:
            value, may_lack = cells.text(cell, type_), "true"
        return _Field(role, at, value, may_lack)

    def _check_dated(self, at: int, rows: str) -> None:
        """Beside a column of dates, one named time may hold the hour or a duration."""
        names = ["" if place in self.positions.values() else name for place, name in enumerate(self.table.names)]
        dates = (place for place, name in enumerate(names) if re.search(r"(?i)(^|[\W_])date$", name))
        usual = roles.match(self.kind, names, {}).get("time")
        other = next(dates, None) if usual is None else usual  # a release date may stand beside a counter
        if other is None or roles.is_mapped("time", self.sources.columns):
            return
        if example := times.dateless(self.con, rows, f"c{at}", or_numbers=usual is not None):
            option = shlex.join(["--map", f"time={names[other]}"])
            advice = f'To go by "{names[other]}", give {option}. To keep this column, name it likewise.'
            raise times.AmbiguousTimeError(example, f"has no date.\n{advice}")

    def _create(self, values: dict[str, str], rows: str) -> int:
        """Create the target from each role's SQL, and count its rows."""
        standard = {
            column: values.get(role, f"null::{raw.COLUMNS[self.kind][column].type}")
            for role, column in roles.ROLES[self.kind].items()
        }
        columns = ", ".join(f"{sql} as {identifier(name)}" for name, sql in (standard | self.extras).items())
        query = f"select {columns} from {rows}"
        absent = [column for role, column in roles.ROLES[self.kind].items() if role not in values]
        is_lean = self.kind == "ratings" and not self.is_added  # the table then stores only the input's roles
        return raw.create(self.con, self.target, query, absent if is_lean else ())
