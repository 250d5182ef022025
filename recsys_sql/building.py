"""The build: from data and a plan to every model in a file."""

import logging
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from time import monotonic

from recsys_sql import inputs, meta, storage, summary
from recsys_sql.api import DEFAULT_FILE
from recsys_sql.builder import Builder
from recsys_sql.engine import Connection, Limits, value
from recsys_sql.errors import RecsysError
from recsys_sql.inputs import Sources
from recsys_sql.project import Project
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

    @property
    def wanted(self) -> list[str]:
        """The methods to serve; none for all."""
        return self.methods or (self.marts_methods if self.select else [])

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
            inputs.describe(con)
        else:
            inputs.settle_ids(con)  # the only text ids may have been deleted from the added rows
        if was_built:
            meta.drop_models(con)
        builder = _run_models(con, plan)
        lines = summary.of_data(builder) + summary.notices(builder) + builder.roster.lacking()
        lines += summary.left_out(had, summary.ingredients(con))
        lines += summary.old_evaluation(con) if sources else []
        user = value(con, "select min(user_id)::varchar from main.user_stats")
    for line in lines:
        log.info(line)
    log.info("Built %s in %.1f s: %s.", path, monotonic() - began, ", ".join(sorted(builder.roster.served)))
    other_file = [] if path == Path(DEFAULT_FILE) else ["--db", str(path)]
    log.info("Next: %s", shlex.join(["recsys-sql", "recommend", "--user", user, *other_file]))


def rebuild(con: Connection) -> None:
    """Run the models again as they were last run."""
    plan = Plan.recorded(con)
    meta.drop_models(con)
    _run_models(con, plan)


def _run_models(con: Connection, plan: Plan) -> Builder:
    meta.prepare(con)
    project, builder = plan.project, Builder(con, plan.project, plan.settings)

    def run(label: str, *names: str) -> None:
        log.info("Building %s", label)
        for name in names:
            builder.need(name)

    def group(name: str) -> list[str]:
        return [model.name for model in project.models.values() if model.group == name]

    builder.roster.select(plan.wanted)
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
