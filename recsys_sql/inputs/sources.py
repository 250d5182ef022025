"""What the user asked to have read."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pandas import DataFrame


@dataclass(frozen=True)
class Sources:
    """Where the data is, and the options that settle how to read it.

    `source` is a folder, a .zip or a ratings file. `ratings`, `items` and `tags` override what it holds;
    each is a file, a DataFrame, or a table name or SELECT in the database. `usual` is how the ratings that these
    join were read. Its columns count only in an input that has them.
    """

    source: str | Path | None = None
    ratings: str | Path | DataFrame | None = None
    items: str | Path | DataFrame | None = None
    tags: str | Path | DataFrame | None = None
    columns: Mapping[str, str] = field(default_factory=dict)
    baskets: bool = False
    skip_bad_rows: bool = False
    date_format: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    usual: Mapping[str, str] = field(default_factory=dict)

    @property
    def mapping(self) -> dict[str, str]:
        """The columns named, and for the other roles the usual ones."""
        taken = set(self.columns.values()) - {""}
        return {role: name for role, name in self.usual.items() if name not in taken} | dict(self.columns)
