"""Searches settings on a validation split, one at a time, and reports on the test split it never saw."""

import logging
from pathlib import Path

import tomlkit

from recsys_sql.building import Plan
from recsys_sql.engine import Connection
from recsys_sql.errors import RecsysError, check_folder
from recsys_sql.evaluation import Split, Trial, trial
from recsys_sql.scratch import file_builder
from recsys_sql.settings import Values

log = logging.getLogger(__name__)

_WORTH_KEEPING = 0.003  # a smaller relative gain on one split is as likely noise


def tune(con: Connection, plan: Plan, method: str, split: Split, k: int) -> tuple[Values, list[Values]]:
    """The settings that changed, and the metric before and after on both splits."""

    def measure(fitted: Trial) -> float:
        return float(fitted.ratings()["rmse"] if method == "predict" else fitted.lists(method, k)["ndcg"])

    metric, sign = ("rmse", -1) if method == "predict" else ("ndcg", 1)
    changes: Values = {}
    with trial(file_builder(con, plan), split) as tested, trial(tested.builder, split) as fitted:
        builder = fitted.builder
        fitted.note_newcomers(split)
        best = first = measure(fitted)
        read = set().union(*(built.settings_read for built in builder.built.values()))
        searched = [setting for name, setting in plan.project.settings.items() if name in read and setting.trials]
        for step, setting in enumerate(searched, 1):
            kept = plan.settings[setting.name]
            for candidate in (other for other in setting.trials if other != plan.settings[setting.name]):
                builder.change({setting.name: candidate})
                result = measure(fitted)
                if sign * (result - best) > _WORTH_KEEPING * best:
                    best, kept = result, candidate
                    changes[setting.name] = candidate
            builder.change({setting.name: kept})
            log.info("%d of %d: %s = %s, validation %s %.4f", step, len(searched), setting.name, kept, metric, best)
        before = measure(tested)
        tested.builder.change(changes)
        after = measure(tested)
    if sign * (after - before) < 0:
        old = ", ".join(f"{name}={plan.settings[name]}" for name in changes)
        log.warning("The tuned settings do worse on the test split, so their gain may be chance. They were %s.", old)
    rows = (("before", first, before), ("tuned", best, after))
    return changes, [{"settings": name, "metric": metric, "validation": v, "test": t} for name, v, t in rows]


def read_config(path: Path) -> tomlkit.TOMLDocument:
    check_folder(path, "--config")
    try:
        return tomlkit.parse(path.read_text("utf-8-sig") if path.exists() else "")
    except ValueError as error:
        raise RecsysError(f"{path} is not valid TOML: {error}") from None


def write_config(path: Path, settings: Values) -> None:
    """Set these in a recsys.toml, keeping its other entries and comments."""
    config = read_config(path)
    config.update(settings)
    path.write_text(tomlkit.dumps(config), "utf-8")
