"""Builds that are thrown away: a database in memory, beside the file it takes its data from."""

import logging
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from recsys_sql import meta
from recsys_sql.builder import Builder, Built
from recsys_sql.building import Plan
from recsys_sql.engine import Connection
from recsys_sql.mirror import ID_TYPE, Mirror
from recsys_sql.project import Model
from recsys_sql.quoting import literal
from recsys_sql.storage import CATALOG

log = logging.getLogger(__name__)


@contextmanager
def scratch_builder(con: Connection, plan: Plan, name: str = "recsys_scratch") -> Iterator[Builder]:
    """A builder in an empty database, on a connection of its own."""
    with closing(con.cursor()) as cursor:
        cursor.execute(f"attach ':memory:' as {name}; use {name}")
        try:
            builder = Builder(cursor, plan.project, plan.settings, views=False, replace=True)
            with closing(builder.mirror):
                yield builder
        finally:
            cursor.execute(f"use memory; detach {name}")


def adopt_staging(builder: Builder) -> Builder:
    """Have the builder read the file's staging models where they are, rather than build its own."""
    stored = builder.con.execute(
        f"select name, relation from {CATALOG}.recsys_meta.models where kind in ('table', 'view')"
    )
    for name, relation in stored.fetchall():
        if (model := builder.project.models.get(name)) and model.group == "staging":
            builder.built[name] = Built(model, relation=f"{CATALOG}.{relation}")
    return builder


def file_builder(con: Connection, plan: Plan) -> Builder:
    """Renders models over all the file's ratings."""
    return adopt_staging(Builder(con, plan.project, plan.settings, views=False))


def file_mirror(con: Connection, method: str) -> Mirror | None:
    """A mirror of the file's models as they were rendered, unless an earlier release did that, or the analyst has
    replaced one."""
    stored = meta.untouched_models(con)
    if not any(ID_TYPE in model["sql"] for model in stored):
        return None
    plan, models = Plan.recorded(con), {}
    for model in stored:
        defaults = (f"{name} := {literal(plan.settings.get(name))}" for name in model.pop("parameters") or ())
        relation = model["relation"]
        models[relation] = Built(Model(relation, Path(), "stored"), config={"parameters": ", ".join(defaults)}, **model)
    return Mirror(con, plan.project, plan.settings, models).if_fit(method)


def mined_rules(builder: Builder) -> str:
    """The table of association rules, with a warning if they are not complete."""
    rules = builder.need("rules.association_rules").relation
    for (notice,) in builder.con.execute(builder.sql("rules.notices")).fetchall():
        log.warning(notice)
    return rules
