"""One HTML page about a built file, written for a manager. It holds its charts and fetches nothing."""

from collections.abc import Sequence
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from recsys_sql.engine import Connection
from recsys_sql.errors import RecsysError, check_folder
from recsys_sql.report import comparison, health, lineage, patterns, people
from recsys_sql.report.overview import Overview


def write_report(con: Connection, file_name: str, output: Path, users: Sequence[int | str]) -> Path:
    """Show these users' lists, or with none named, three typical users'."""
    _check(con, output)
    data = Overview.of(con)
    results = comparison.Results.of(con, data)
    sections = [
        health.section(con, data),
        comparison.section(results, data),
        people.section(con, data, users),
        patterns.section(con, data),
        lineage.section(con),
    ]
    templates = Environment(loader=PackageLoader(__name__, "."), autoescape=True, undefined=StrictUndefined)
    page = templates.get_template("page.html").render(
        file_name=file_name,
        built_at=data.built_at,
        verdict=results.verdict(data),
        headlines=data.headlines() | results.headlines(data),
        sections=sections,
    )
    output.write_text(page, encoding="utf-8", errors="replace")
    return output


def _check(con: Connection, output: Path) -> None:
    """Before the evaluation, so that nobody waits for an error."""
    if output.suffix.lower() not in (".html", ".htm"):
        raise RecsysError(f"A report is a web page, so {output} will not do. End --output in .html or .htm.")
    check_folder(output, "--output")
    databases = con.execute("select path from duckdb_databases() where path is not null").fetchall()
    if output.resolve() in (Path(path).resolve() for (path,) in databases):
        raise RecsysError(f"{output} is the database itself. Choose another --output.")
