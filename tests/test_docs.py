"""Runs the examples of each page, in order, on the built sample."""

import re
import shlex
from pathlib import Path

import duckdb
import pytest

from recsys_sql.cli import main
from recsys_sql.settings import OPTIONS, ROOT

# A block after a line such as "`models/x.sql`:" is a file to write. Blocks marked console or text are not run.
BLOCK = re.compile(r"(?:^`(?P<file>[^`\n]+)`:\n\n)?^```(?P<kind>\w+)\n(?P<code>.*?)^```", re.DOTALL | re.MULTILINE)


def follow(page, run):
    printed = []
    for block in BLOCK.finditer((ROOT / page).read_text("utf-8")):
        if block["file"]:
            Path(block["file"]).parent.mkdir(parents=True, exist_ok=True)
            Path(block["file"]).write_text(block["code"])
        elif block["kind"] == "sh":
            for line in block["code"].splitlines():
                result = run(*shlex.split(line, comments=True)[1:])
                assert result.exit_code == 0, f"{line}\n{result.stderr}"
                printed.append(result.stdout)
        elif block["kind"] == "sql":
            with duckdb.connect("recsys.duckdb", read_only=True) as con:
                for statement in con.extract_statements(block["code"]):
                    assert con.execute(statement).fetchall(), statement.query
        elif block["kind"] == "python":
            exec(block["code"], {})
    return printed


@pytest.mark.parametrize("page", ["docs/cli.md", "docs/sql.md", "docs/methods.md"])
def test_a_pages_examples_work(own_copy, run, page):
    follow(page, run)


def test_the_readme_shows_the_scores_that_its_example_prints(own_copy, run):
    shown = re.findall(r"\d{4} (\d\.\d{3}) (Because.*)", (ROOT / "README.md").read_text("utf-8"))
    printed = re.findall(r"(\d\.\d{6}) +hybrid +(.*)", follow("README.md", run)[2])
    assert shown == [(f"{float(score):.3f}", reason) for score, reason in printed] != []


def test_the_walk_through_adds_a_method_to_recommend_evaluate_and_the_hybrid(own_copy, run):
    _, lists, _, evaluated = follow("docs/models.md", run)
    assert "Because you like films by Quentin Tarantino" in lists
    assert evaluated.splitlines()[1].startswith("director")
    assert "director" in run("query", "select distinct term from hybrid.terms where user_id = 42").stdout


def test_every_command_option_and_method_is_documented():
    commands, methods = ((ROOT / "docs" / page).read_text("utf-8") for page in ("cli.md", "methods.md"))
    assert [name for name in [*main.commands, *OPTIONS] if not re.search(f"`{name}[` ]", commands)] == []
    assert [path.name for path in (ROOT / "sql/methods").iterdir() if f"| `{path.name}` |" not in methods] == []


def test_links_between_pages_lead_somewhere():
    for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]:
        for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8")):
            assert (page.parent / target).exists(), f"{page.name}: {target}"
