"""A project's own folder of models. The walk-through in docs/models.md is run by test_docs.py."""

from pathlib import Path

import pytest
from cases import exhaustive

import recsys_sql
from recsys_sql import RecsysError
from recsys_sql.settings import SAMPLE


def build(
    files,
):
    for name, text in files.items():
        Path("models", name).parent.mkdir(parents=True, exist_ok=True)
        Path("models", name).write_text(text)
    recsys_sql.build(SAMPLE, models="models", select=["popular", "marts"])
    return recsys_sql.connect()


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("from {{ ref('items' }}", "unexpected"),
        ("from {{ ref('itmes') }}", 'Did you mean "items"'),
        exhaustive("from {{ var('absent') }}", 'no setting "absent"'),
        exhaustive("from {{ absent }}", "undefined"),
        ("from {{ ref('items') }} where absent > 1", "absent"),
        exhaustive("from {{ ref('items') }} wher year > 1", "syntax error"),
        ("from {{ ref('broken') }}", "need each other"),
    ],
)
def test_a_mistake_in_a_template_names_its_file_and_line(line, said):
    with pytest.raises(RecsysError, match=r"broken\.sql, line 4: ") as caught:
        build({"broken.sql": f"-- A model.\n{{{{ config(materialized='view') }}}}\nselect title\n{line}\nlimit 1\n"})
    assert said in str(caught.value)
    assert not Path("recsys.duckdb").exists()


def test_a_model_of_the_same_name_replaces_ours():
    ranking = """
        {{ config(materialized='table') }}
        select item_id, year::double as score, 'Newest' as term, row_number() over (order by year desc, item_id) as rank
        from {{ ref('items') }}
    """
    with build({"methods/popular/ranking.sql": ranking}) as file:
        newest = file.query("select max(year) from items").iloc[0, 0]
        assert file.recommend(600).loc[0, ["year", "reason"]].tolist() == [newest, "Newest"]


def test_models_lists_what_feeds_what(sample):
    models = sample.models().set_index("name")
    assert models.depends_on["content.terms"] == "content.profiles, content.shortlists"
    assert models.description["item_genres"].startswith("The genres or categories of each item.")
