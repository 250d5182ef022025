"""What a job makes: each result's name, and the model behind it."""

from recsys_sql.building import Plan
from recsys_sql.spark.builder import ScriptBuilder

_CATALOGUE = ("items", "item_genres", "item_stats", "user_stats")


def define_results(builder: ScriptBuilder, plan: Plan) -> dict[str, str]:
    """The marts, or with a selection each method's lists. Returns the step behind each name."""
    builder.roster.select(plan.methods or plan.marts_methods)
    models = {name: name for name in _CATALOGUE}
    models |= {f"recommendations_{name}": f"{name}.recommendations" for name in plan.methods}
    if "rules" in plan.methods:
        models["association_rules"] = "rules.association_rules"
    if plan.has_marts:
        models["recommendations"] = f"{builder.roster.chosen('default_method')}.recommendations"
        models["similar_items"] = "similar_lists"
    return {name: builder.store(f"result_{name}", model) for name, model in models.items()}
