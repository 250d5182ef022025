"""The two writes that change what a file answers: build and add."""

import logging
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from time import monotonic

from recsys_sql import inputs, meta, storage, summary
from recsys_sql.api import DEFAULT_FILE
from recsys_sql.batches import in_batches
from recsys_sql.builder import Builder
from recsys_sql.engine import Connection, Limits, value
from recsys_sql.errors import RecsysError
from recsys_sql.inputs import Sources
from recsys_sql.project import Project
from recsys_sql.quoting import literal
from recsys_sql.settings import CONFIG_FILE, Values, read_toml, resolve

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Plan:
    """What to build: the models, their settings, and the methods or "marts" selected (none for all)."""

    project: Project
    settings: Values
    select: Sequence[str] = field(default_factory=tuple)

    @classmethod
    def configured(
        cls, select: Sequence[str], preset: str | None, settings: Mapping[str, object], models: str | Path | None
    ) -> "Plan":
        """What was given, over recsys.toml in the current folder."""
        config = read_toml(CONFIG_FILE) if CONFIG_FILE.exists() else {}
        folder, config_preset = config.pop("models", None), config.pop("preset", None)
        project = Project(Path(str(models or folder)) if models or folder else None)
        try:
            resolve(project.settings, config_preset, config)
        except RecsysError as error:
            raise RecsysError(f"{CONFIG_FILE}: {error}") from None
        if preset:  # asked for just now, it outranks the file
            config = {name: given for name, given in config.items() if project.settings[name].textbook is None}
        return cls(project, resolve(project.settings, preset or config_preset, config | dict(settings)), select)

    @classmethod
    def recorded(cls, con: Connection, settings: Mapping[str, object] | None = None) -> "Plan":
        """As the file was last built."""
        project = Project(meta.recorded_folder(con))
        kept = {name: old for name, old in meta.recorded_settings(con).items() if name in project.settings}
        selected = value(con, "select selected from recsys_meta.build")
        return cls(
            project,
            resolve(project.settings, None, kept | dict(settings or {})),
            selected and selected.split(","),
        )

    @property
    def methods(self) -> list[str]:
        return [name for name in self.select or () if name != "marts"]

    @property
    def has_marts(self) -> bool:
        return not self.select or "marts" in self.select

    @property
    def marts_methods(self) -> list[str]:
        return [self.settings["default_method"], self.settings["similar_method"]]

    def departures(self) -> Values:
        """What a recsys.toml must say to give this plan."""
        folder = {"models": str(self.project.own_folder)} if self.project.own_folder else {}
        return folder | {name: v for name, v in self.settings.items() if v != self.project.settings[name].default}


def build(path: Path, sources: Sources | None, plan: Plan, limits: Limits) -> None:
    began = monotonic()
    schemas = {model.schema for model in plan.project.models.values()} | {"recsys_raw", "recsys_meta"}
    if path.name.split(".")[0].lower() in schemas - {"main"}:
        raise RecsysError(f"DuckDB would confuse {path.name} with the schema of that name. Choose another --db.")
    with storage.rewrite(path, limits) as con:
        was_built = storage.is_built(con, path)
        if not (sources or was_built):
            raise RecsysError(f"{path} holds no data to rebuild from. Name a folder: recsys-sql build SOURCE")
        meta.claim(con, inputs.TABLES, was_built=was_built)
        had = summary.ingredients(con) if was_built else {}
        if sources:
            log.info("Loading")
            inputs.load(con, sources)  # before the old models go, since a source may be a query over them
        if was_built:
            meta.drop_models(con)
        builder = _run_models(con, plan)
        lines = summary.of_data(builder) + summary.notices(builder) + builder.roster.lacking()
        lines += summary.left_out(had, summary.ingredients(con))
        user = value(con, "select min(user_id)::varchar from main.user_stats")
    for line in lines:
        log.info(line)
    log.info("Built %s in %.1f s: %s.", path, monotonic() - began, ", ".join(sorted(builder.roster.served)))
    other_file = [] if path == Path(DEFAULT_FILE) else ["--db", str(path)]
    log.info("Next: %s", shlex.join(["recsys-sql", "recommend", "--user", user, *other_file]))


def add(path: Path, sources: Sources, limits: Limits) -> None:
    with storage.rewrite(path, limits) as con:
        meta.claim(con, inputs.TABLES, was_built=True)
        columns_changed = inputs.append(con, sources)
        _check_arrivals(con)
        if columns_changed:
            log.info("The new rows change a column's type or add one, so the models are built again.")
            plan = Plan.recorded(con)
            meta.drop_models(con)
            _run_models(con, plan)
        else:
            _refresh_users(con)
        receipt = summary.of_add(con)
    for line in receipt:
        log.info(line)


def _run_models(con: Connection, plan: Plan) -> Builder:
    meta.prepare(con)
    project, builder = plan.project, Builder(con, plan.project, plan.settings)

    def run(label: str, *names: str) -> None:
        log.info("Building %s", label)
        for name in names:
            builder.need(name)

    def group(name: str) -> list[str]:
        return [model.name for model in project.models.values() if model.group == name]

    builder.roster.select(plan.methods or (plan.marts_methods if plan.select else []))
    run("staging", *group("staging"))
    for method in builder.roster.served:
        run(
            method,
            *(model.name for model in project.models.values() if model.method and model.method.name == method),
        )
    run("macros", *group("api"))
    if plan.has_marts:
        run(
            "marts",
            *group("marts"),
            *(m.name for m in project.models.values() if project.is_own(m) and not m.method),
        )
    meta.record(builder, plan.select)
    meta.comment(builder)
    return builder


def _check_arrivals(con: Connection) -> None:
    found = con.execute("""
        from recsys_staging.off_scale_ratings('arrivals')
        union all
        select format('Item {} of user {} has no rating, and this data has stars.', item_id, user_id)
        from arrivals, recsys_staging.facts
        where has_stars and rating is null
        limit 20
    """)
    problems = [problem for (problem,) in found.fetchall()]
    if problems:
        raise RecsysError("\n".join([*problems, "Nothing was added."]))


def _refresh_users(con: Connection) -> None:
    """Recompute the arriving users' rows in each table that follows add. No model is fitted again."""
    arrived = "select distinct user_id from arrivals"
    users = literal([user for (user,) in con.execute(arrived).fetchall()])
    for relation, sql in meta.following_add(con):
        rows = f"from (\n{sql}\n) where list_contains({users}, user_id)"
        if "getvariable('batch')" in sql:
            rows = f"from {in_batches(con, sql, 'users', arrived)} order by 1, 2"
        con.execute(f"delete from {relation} where list_contains({users}, user_id)")
        con.execute(f"insert into {relation} {rows}")
