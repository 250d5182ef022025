"""A recommender that is a DuckDB file. `build` makes one, `connect` opens one, and `from_source` does without."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from recsys_sql.errors import RecsysError

if TYPE_CHECKING:
    from recsys_sql.api import Recommender, build, connect, from_source

__all__ = ["Recommender", "RecsysError", "build", "connect", "from_source"]


def __getattr__(name: str) -> Any:
    """DuckDB is imported on first use, so that the command can prepare for that."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module("recsys_sql.api"), name)


def __dir__() -> list[str]:
    return [*globals(), *__all__]
