"""The job as text, for a scheduler of one's own. It needs no Spark: a built file supplies the facts."""

from recsys_sql.builder import Built
from recsys_sql.building import Plan
from recsys_sql.engine import Connection, records, value
from recsys_sql.inputs import raw
from recsys_sql.quoting import identifier, literal
from recsys_sql.settings import Values
from recsys_sql.spark.builder import ScriptBuilder
from recsys_sql.spark.results import define_results
from recsys_sql.spark.session import SQL_SETTINGS

_OPENING = """\
-- First name a folder for the tables, with SET work=FOLDER, and create these temporary views.
-- rowid numbers the ratings in their order of arrival."""


def listing(con: Connection, model: str | None) -> str:
    """Every statement up to `model`, or up to the results."""
    plan = Plan.recorded(con)
    inputs = {f"recsys_raw_{kind}": raw.types(con, f"recsys_raw.{kind}") for kind in ("ratings", "items", "tags")}
    inputs["recsys_raw_ratings"]["rowid"] = "BIGINT"
    builder = _Lister(con, plan, {name: list(types) for name, types in inputs.items()})
    goals = list(define_results(builder, plan).values())
    if model:
        goals = [builder.store("result", model)]
    lines = [_OPENING]
    for name, types in inputs.items():
        columns = (f"{column} {type_.replace('VARCHAR', 'STRING')}" for column, type_ in types.items())
        lines.append(f"--   {name}: {' '.join(', '.join(columns).splitlines())}")
    lines += [f"SET {name}={setting};" for name, setting in SQL_SETTINGS.items()]
    for step in (step for goal in goals for step in builder.script.steps(goal)):
        if fitted := builder.fitted.get(step.name):
            lines.append(f'\n-- In Python, before going on: recsys_sql.spark.fit(spark, "{fitted}", work)')
        else:
            lines += [f"\n{statement};" for statement in step.statements("${work}")]
    return "\n".join(lines)


class _Lister(ScriptBuilder):
    def __init__(self, con: Connection, plan: Plan, raw_columns: dict[str, list[str]]) -> None:
        self._con = con
        self.fitted: dict[str, str] = {}
        super().__init__(plan, raw_columns)

    def records(self, sql: str) -> list[Values]:
        return records(self._con, sql)

    def _run_python(self, built: Built) -> None:
        """A step with the columns and the parents of the file's fit, which holds the model's place."""
        name = built.model.name
        self.fitted[step := self._name(built)] = name
        columns = ", ".join(f"null as {identifier(c)}" for c in raw.types(self._con, built.relation))
        parents = value(self._con, f"select depends_on from recsys_meta.models where name = {literal(name)}")
        relations = ", ".join(self.need(parent).relation for parent in parents.split(", "))
        self.script.define(step, f"select {columns} from {relations}", is_stored=True)
