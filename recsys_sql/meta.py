"""Schema recsys_meta, the file's record of how it was built, and the comments that BI tools show."""

import json
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from recsys_sql.engine import Connection, records, value
from recsys_sql.errors import RecsysError
from recsys_sql.quoting import identifier, literal
from recsys_sql.settings import Values
from recsys_sql.storage import FORMAT_VERSION

if TYPE_CHECKING:
    from recsys_sql.builder import Builder, Built

_TABLES = {
    "build": (
        "How this file was built. One row.",
        {
            "format_version integer": "A recsys-sql that knows only lower versions refuses the file.",
            "built_at timestamp": "When, in UTC.",
            "selected varchar": "What --select named, between commas; empty for everything.",
            "models_folder varchar": "The project's own models, if any.",
            "default_method varchar": "The method behind recommendations.",
            "similar_method varchar": "The method behind similar_items.",
        },
    ),
    "settings": (
        "The value of every setting in this build. One row per setting.",
        {
            "name varchar": "As given to --set or in recsys.toml.",
            "value varchar": "In this build, as JSON.",
            "default_value varchar": "When nothing sets it, as JSON.",
            "meaning varchar": "What it does.",
        },
    ),
    "methods": (
        "The methods this file serves. One row per method.",
        {
            "method varchar": "Its name, and that of its schema.",
            "description varchar": "What it recommends.",
            "score varchar": "What its score means.",
            "fallback varchar": "The method that fills its lists up.",
        },
    ),
    "models": (
        "Every model in this build, each after those it reads. One row per model.",
        {
            "name varchar": "As given to ref().",
            "kind varchar": "view, table, macro, or ephemeral for one that is only ever inlined.",
            "relation varchar": "Where it is in this file.",
            "description varchar": "Its first comment.",
            "depends_on varchar": "The models it reads, between commas.",
            "follows_add boolean": "Whether add recomputes a user's rows in this table.",
            "sql varchar": "As rendered.",
        },
    ),
}
EVALUATION = """recsys_meta.evaluation (
    method varchar, split varchar, k integer, diversity double, n_users bigint, ndcg double, ndcg_low double,
    ndcg_high double, "precision" double, recall double, map double, hit_rate double, coverage double,
    novelty double, variety double, rmse double, mae double, evaluated_at timestamp
)"""
NOW = "timezone('UTC', now())::timestamp(0)"

_LISTINGS = {
    "table": "select database_name, schema_name, table_name, comment from duckdb_tables()",
    "view": "select database_name, schema_name, view_name, comment from duckdb_views()",
    "macro": "select database_name, schema_name, function_name, comment from duckdb_functions() "
    "where function_type = 'table_macro'",
}


def claim(con: Connection, raw_tables: Iterable[str], *, was_built: bool) -> None:
    """Refuse to go on if the analyst has taken the name of a raw table or of one of our records."""
    names = [*raw_tables, *(f"recsys_meta.{table}" for table in (*_TABLES, "evaluation"))]
    foreign = f"""
        select relation from {_present("table", "view")}
        where lower(relation) in {literal(names)} and (comment is null or not {was_built})
    """
    _refuse(con.execute(foreign).fetchall())


def following_add(con: Connection) -> list[tuple[str, str]]:
    """The relation and SQL of each table that add keeps current, parents first."""
    following = "select relation, sql from {} where follows_add"
    tables = con.execute(following.format("recsys_meta.models")).fetchall()
    ours = con.execute(following.format(_ours("table"))).fetchall()
    _refuse([table for table in tables if table not in ours])
    return tables


def holds(con: Connection, table: str) -> bool:
    """Whether our own models made this table."""
    made = value(con, f"select count(*) from {_ours('table')} where relation = {literal(table)}")
    return bool(made) and not recorded_folder(con)


def untouched_models(con: Connection) -> list[Values]:
    """The kind, relation, SQL and parameters of each stored model; none if any is no longer ours."""
    if value(con, f"select count(relation) > (select count(*) from {_ours(*_LISTINGS)}) from recsys_meta.models"):
        return []
    macros = "(from duckdb_functions() where database_name = current_database())"
    return records(
        con,
        f"""
        select kind, relation, sql, parameters
        from recsys_meta.models left join {macros} on relation = schema_name || '.' || function_name
        where relation is not null
    """,
    )


def prepare(con: Connection) -> None:
    con.execute(f"create schema if not exists recsys_meta; create table if not exists {EVALUATION}")


def record(builder: "Builder", selected: Sequence[str]) -> None:
    con, project, roster = builder.con, builder.project, builder.roster
    folder = project.own_folder and project.own_folder.resolve()
    now = value(con, f"select {NOW}::varchar")
    chosen = map(roster.chosen, ("default_method", "similar_method"))
    con.execute("begin")
    _write(con, "build", [(FORMAT_VERSION, now, ",".join(selected), folder, *chosen)])
    _write(
        con,
        "settings",
        (
            (name, json.dumps(builder.settings[name]), json.dumps(setting.default), setting.meaning)
            for name, setting in project.settings.items()
        ),
    )
    methods = (project.methods[name] for name in roster.served)
    _write(con, "methods", ((m.name, m.description, m.score, roster.fallback_of(m)) for m in methods))
    _write(
        con,
        "models",
        (
            (
                name,
                built.kind,
                built.relation or None,
                _description(built),
                ", ".join(sorted(built.parents)),
                built.kind == "table" and built.config.get("follows_add", False),
                built.sql,
            )
            for name, built in builder.built.items()
        ),
    )
    con.execute("commit")


def comment(builder: "Builder") -> None:
    builder.con.execute(";".join(["begin", *_comments(builder), "commit"]))


def recorded_settings(con: Connection) -> Values:
    rows = con.execute("select name, value from recsys_meta.settings").fetchall()
    return {name: json.loads(text) for name, text in rows}


def departures(con: Connection) -> dict[str, str]:
    """Each setting that the last build did not leave at its default, with its value as JSON."""
    changed = "select name, value from recsys_meta.settings where value <> default_value"
    return dict(con.execute(changed).fetchall())


def recorded_folder(con: Connection) -> Path | None:
    folder = value(con, "select models_folder from recsys_meta.build")
    return Path(folder) if folder else None


def drop_models(con: Connection) -> None:
    """Drop what the last build made, and nothing that the analyst has put in its place."""
    ours = con.execute(f"select kind, relation from {_ours(*_LISTINGS)}").fetchall()
    con.execute(";".join([*(f"drop {_spelled(kind)} {relation}" for kind, relation in ours), "checkpoint"]))


def _present(*kinds: str) -> str:
    """The file's objects of these kinds. Macros are slow to list."""
    listed = " union all ".join(f"select *, '{kind}' from ({_LISTINGS[kind]})" for kind in kinds)
    return f"""(
        select schema_name || '.' || name as relation, kind, comment
        from ({listed}) as listed (database_name, schema_name, name, comment, kind)
        where database_name = current_database()
    )"""


def _ours(*kinds: str) -> str:
    """Our comment is our mark: CREATE OR REPLACE clears it, so an object without it is the analyst's."""
    return f"(from recsys_meta.models where (relation, kind, description) in (from {_present(*kinds)}))"


def _refuse(foreign: Sequence[Sequence[str]]) -> None:
    if foreign:
        raise RecsysError(
            f"The file's {foreign[0][0]} is not the one recsys-sql makes, and was left alone. "
            "Rename yours and run recsys-sql build, or choose another file with --db."
        )


def _write(con: Connection, table: str, rows: Iterable[Sequence[object]]) -> None:
    _, columns = _TABLES[table]
    con.execute(f"create or replace table recsys_meta.{table} ({', '.join(columns)})")
    if cells := [[None if cell is None else str(cell) for cell in row] for row in rows]:
        picked = ", ".join(f"cells[{place}]" for place in range(1, len(columns) + 1))
        con.execute(f"insert into recsys_meta.{table} select {picked} from (select unnest($1) as cells)", [cells])


def _description(built: "Built") -> str:
    """A model's opening comment, or its docstring's first line."""
    opening = re.match(r'(?:--.*\n)+|"""[^\n"]*', built.body)
    text = " ".join(line.strip('-" ') for line in opening[0].splitlines()) if opening else ""
    return text or f"The model {built.model.name}."


def _comments(builder: "Builder") -> Iterable[str]:
    for record, (description, columns) in _TABLES.items():
        yield f"comment on table recsys_meta.{record} is {literal(description)}"
        for declared, text in columns.items():
            yield f"comment on column recsys_meta.{record}.{declared.split()[0]} is {literal(text)}"
    stored = {built.relation: built for built in builder.built.values() if built.relation}
    for built in stored.values():
        yield f"comment on {_spelled(built.kind)} {built.relation} is {literal(_description(built))}"
    stored["recsys_meta.evaluation"] = stored["main.evaluation"]
    yield "comment on table recsys_meta.evaluation is 'The rows of the view evaluation, kept across builds.'"
    for column in records(builder.con, "from duckdb_columns() where database_name = current_database()"):
        schema, table, name = column["schema_name"], column["table_name"], column["column_name"]
        if built_as := stored.get(f"{schema}.{table}"):
            # Either `... as name,  -- meaning` in SQL or `name: meaning` in a docstring.
            own = re.search(rf'(?:\b{re.escape(name)}"?,?  -- |^{re.escape(name)}: )(.+)', built_as.body, re.M)
            meaning = own[1] if own else builder.project.glossary.get(name, f"{name}, as in the input.")
            place = ".".join(map(identifier, (schema, table, name)))
            yield f"comment on column {place} is {literal(meaning)}"


def _spelled(kind: str) -> str:
    return "macro table" if kind == "macro" else kind
