"""The two writes that change what a file answers: build and add."""

import logging
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from time import monotonic

from recsys_sql import inputs, meta, storage
from recsys_sql.api import DEFAULT_FILE
from recsys_sql.batches import in_batches
from recsys_sql.builder import Builder
from recsys_sql.engine import Connection, Limits, records, value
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
        cls, select: Sequence[str], preset: str | None, settings: Mapping[str, object], models: Path | None
    ) -> "Plan":
        """What was given, over recsys.toml in the current folder."""
        config = read_toml(CONFIG_FILE) if CONFIG_FILE.exists() else {}
        folder, config_preset = config.pop("models", None), config.pop("preset", None)
        project = Project(models or (Path(str(folder)) if folder else None))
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
        had = _ingredients(con) if was_built else {}
        if sources:
            log.info("Loading")
            inputs.load(con, sources)  # before the old models go, since a source may be a query over them
        if was_built:
            meta.drop_models(con)
        builder = _run_models(con, plan)
        summary = _summary(builder) + _left_out(had, _ingredients(con))
        user = value(con, "select min(user_id)::varchar from main.user_stats")
    for line in summary:
        log.info(line)
    log.info("Built %s in %.1f s: %s.", path, monotonic() - began, ", ".join(sorted(builder.roster.served)))
    other_file = [] if path == Path(DEFAULT_FILE) else ["--db", str(path)]
    log.info("Next: %s", shlex.join(["recsys-sql", "recommend", "--user", user, *other_file]))


def add(path: Path, sources: Sources, limits: Limits) -> None:
    storage.read(path, limits).close()  # refuses anything but a built file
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
        receipt = _receipt(con)
    for line in receipt:
        log.info(line)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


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
    return builder


def _summary(builder: Builder) -> list[str]:
    con, fact = builder.con, builder.fact
    sources = records(con, "from recsys_raw.sources where kind <> 'added' order by kind")
    lines = [_tally(source) for source in sources]
    loaded, added, superseded, ratings, users, items = con.execute("""
        select
            (select count(*) from recsys_raw.ratings), (select count(*) from recsys_raw.added),
            (select count(*) from recsys_staging.superseded),
            coalesce(sum(n_ratings), 0), count(*), (select count(*) from main.items)
        from main.user_stats
    """).fetchall()[0]
    scale = f"from {fact('lowest'):g} to {fact('highest'):g}" if fact("has_stars") else "with no stars"
    lines.append(
        f"{counted(ratings, 'rating')} {scale} "
        f"({loaded:,} loaded + {added:,} added - {superseded:,} superseded) "
        f"by {counted(users, 'user')}; {counted(items, 'item')}."
    )
    for name, built in builder.built.items():
        if name.rpartition(".")[2] == "notices":
            lines += [notice for (notice,) in con.execute(built.sql).fetchall()]
    return lines + builder.roster.lacking()


def _tally(source: Values) -> str:
    read, loaded, rejected = source["rows_read"], source["rows_loaded"], source["rows_rejected"]
    repeated = f" {read - loaded - rejected:,} repeated," * (read > loaded + rejected)
    where = " (see recsys_raw.rejects)" * bool(rejected)
    fates = f"{loaded:,} loaded,{repeated} {rejected:,} rejected{where}"
    return f"{source['source']}: {counted(read, 'row')} read, {fates}."


def _ingredients(con: Connection) -> dict[str, str]:
    """What went into the file's build that the next one goes without unless told again, each in words."""
    files = "select kind, source from recsys_raw.sources where kind in ('items', 'tags') order by kind"
    folder = meta.recorded_folder(con)
    return (
        {kind: f"the {kind} of {source}" for kind, source in con.execute(files).fetchall()}
        | ({"--models": f"the models in {folder}"} if folder else {})
        | {f"--set {name}": f"{name}={text}" for name, text in meta.departures(con).items()}
    )


def _left_out(had: Mapping[str, str], has: Mapping[str, str]) -> list[str]:
    lost = [words for key, words in had.items() if key not in has]
    listed = ", ".join(lost[:6]) + f" and {len(lost) - 6} more" * (len(lost) > 6)
    why = f"A build takes only what its command line and {CONFIG_FILE} say."
    return [f"Unlike the last build, this one is without {listed}. {why}"] if lost else []


def _receipt(con: Connection) -> list[str]:
    """What became of the rows that add just took."""
    count, users, unknown, outdated = con.execute("""
        select
            count(*), count(distinct user_id), count_if(item_id not in (select item_id from main.items)),
            (
                select count(*) from arrivals semi join main.ratings as kept
                    on (kept.user_id, kept.item_id) = (arrivals.user_id, arrivals.item_id)
                    and kept.rated_at > arrivals.rated_at and kept.rating <> arrivals.rating
            )
        from arrivals
    """).fetchall()[0]
    [source] = records(con, "from recsys_raw.sources order by rowid desc limit 1")
    lines = {
        _tally(source): source["rows_rejected"],
        f"Added {counted(count, 'rating')} from {counted(users, 'user')}.": count,
        f"Of items not in the catalogue, which count from the next build: {unknown:,}.": unknown,
        f"Older than the same user's rating of the item, which stands: {outdated:,}.": outdated,
    }
    return [line for line, applies in lines.items() if applies]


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
