"""A recommender that is a DuckDB file. `build` makes one, `connect` opens one, and `from_source` does without."""

from recsys_sql.api import Recommender, build, connect, from_source
from recsys_sql.errors import RecsysError

__all__ = ["Recommender", "RecsysError", "build", "connect", "from_source"]
