"""The model graph: the whole with the methods as one box, then each method's own steps."""

from recsys_sql.engine import Connection, records
from recsys_sql.report.diagram import Graph, among, ancestors, flow
from recsys_sql.report.parts import Card, Noted, Section, Table
from recsys_sql.settings import ROOT
from recsys_sql.summary import counted

# These choose a method by name when they are called, so the graph records no arrow from a method to them.
_DISPATCHERS = {"recommend_many", "similar_to_many"}


def section(con: Connection) -> Section:
    models = records(con, "select name, kind, description, depends_on from recsys_meta.models")
    kinds = {model["name"]: model["kind"] for model in models}
    graph = {model["name"]: set((model["depends_on"] or "").split(", ")) & set(kinds) for model in models}
    stored = {name for name, kind in kinds.items() if kind == "table"}
    relations = {name for name, kind in kinds.items() if kind in ("table", "view")}
    serving = {path.stem for path in (ROOT / "sql" / "serving").glob("*.sql")}
    steps = {
        method: {name for name in relations if _method(name) == method} - {f"{method}.{name}" for name in serving}
        for (method,) in con.execute("select method from recsys_meta.methods order by method").fetchall()
    }
    shared = {name for name in relations if not _method(name)}
    box = counted(len(steps), "method")
    whole = _whole(graph, set().union(*steps.values()), shared, box)
    lanes: list[list[str | Noted]] = [
        [
            Noted(method, _reads(graph, method, own, shared)),
            flow(among(graph, own), stored, prefix=f"{method}."),
        ]
        for method, own in steps.items()
        if own
    ]
    everything = Table(
        ["Model", "What it holds", "Reads"],
        [[Noted(m["name"], m["kind"]), m["description"], m["depends_on"] or ""] for m in models],
        folded=f"All {counted(len(models), 'model')}",
    )
    return Section(
        "How it is built",
        f"The recommender is {counted(len(models), 'model')}: small named steps that an analyst can read "
        "and replace. Shaded steps are stored in the file; the others are worked out when asked for.",
        [
            Card(
                "From the data to the lists",
                f"The data is prepared once, in {counted(len(ancestors(whole)[box]), 'shared step')}, for {box}.",
                flow(whole, stored, marked=box),
                wide=True,
            ),
            Card(
                "Inside each method",
                "Each ends in the terms that add up to a score. The steps after that, which filter, rank and "
                "explain a list, are the same for all and are left out.",
                table=Table(["Method", "Its own steps"], lanes),
                wide=True,
            ),
            Card("Every step", "", table=everything, wide=True),
        ],
    )


def _whole(graph: Graph, steps: set[str], shared: set[str], box: str) -> Graph:
    """What the methods read, the box that stands for them, and what is made of their lists."""
    above = ancestors(graph)
    inputs = shared & set().union(*(above[step] for step in steps))
    outputs = {name for name in graph if _DISPATCHERS & {name, *above[name]}} - inputs
    whole = (
        {name: above[name] & inputs for name in inputs}
        | {box: inputs}
        | {name: above[name] & outputs | {box} for name in outputs}
    )
    return among(whole, whole)


def _reads(graph: Graph, method: str, steps: set[str], shared: set[str]) -> str:
    parents = set().union(*(graph[step] for step in steps))
    others = {_method(name) for name in parents} - {method, ""}
    return "from " + ", ".join(sorted(others | parents & shared) or ["the data"])


def _method(model: str) -> str:
    return model.rpartition(".")[0]
