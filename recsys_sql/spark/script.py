"""The models as Spark statements, handed out in order and only once something reads them."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from sqlglot import exp
from sqlglot.errors import SqlglotError

from recsys_sql.rendering import ModelError
from recsys_sql.spark.translation import parse, translate

# Spark computes a view afresh for each reader, so these, which are costly and read often, are stored.
_REUSED = re.compile(
    r"(main_ratings|hybrid_terms|.*_(asked|candidates|neighbours|picks|short_lists|timelines))(_[0-9a-f]{8})?"
)
_INLINED_MODEL = re.compile(r".*_[0-9a-f]{8}")  # as the renderer names its CTEs


@dataclass(frozen=True)
class Step:
    """One relation. A stored one is written as Parquet, and read back from there."""

    name: str
    sql: str
    is_stored: bool

    @property
    def label(self) -> str:
        return self.name.rpartition("_")[0] if _INLINED_MODEL.fullmatch(self.name) else self.name

    def statements(self, folder: str) -> list[str]:
        if not self.is_stored:
            return [f"CREATE OR REPLACE TEMPORARY VIEW {self.name} AS\n{self.sql}"]
        path = exp.Literal.string(f"{folder}/{self.name}").sql("spark")
        return [
            f"INSERT OVERWRITE DIRECTORY {path} USING parquet\n{self.sql}",
            f"CREATE OR REPLACE TEMPORARY VIEW {self.name} USING parquet OPTIONS (path {path})",
        ]


class Script:
    def __init__(self, inputs: Mapping[str, Sequence[str]]) -> None:
        """`inputs` has the columns of each view that exists already."""
        self.columns = dict(inputs)
        self._waiting: dict[str, tuple[exp.Query, bool]] = {}

    def define(self, name: str, sql: str, *, is_stored: bool) -> None:
        self._define(name, self._parse(name, sql), is_stored)

    def steps(self, name: str) -> Iterator[Step]:
        """The steps towards a relation that were not handed out before, its own last."""
        if name in self._waiting:
            tree, is_stored = self._waiting.pop(name)
            reads = dict.fromkeys(table.name for table in tree.find_all(exp.Table))
            for parent in reads:
                yield from self.steps(parent)
            try:
                known = {parent: self.columns[parent] for parent in reads if parent in self.columns}
                sql, self.columns[name] = translate(tree, known)
            except SqlglotError as error:
                raise _untranslatable(name, error) from None
            yield Step(name, sql, is_stored)

    def _define(self, name: str, tree: exp.Query, is_stored: bool) -> None:
        self._waiting[name] = (tree, is_stored or bool(_REUSED.fullmatch(name)))

    def _parse(self, name: str, sql: str) -> exp.Query:
        """Models that the renderer inlined become steps of their own, to be shared and perhaps stored."""
        try:
            tree = parse(sql)
        except SqlglotError as error:
            raise _untranslatable(name, error) from None
        for cte in list(tree.ctes):
            if _INLINED_MODEL.fullmatch(cte.alias):
                cte.pop()
                if cte.alias not in self.columns:
                    self._define(cte.alias, cte.this.pop(), is_stored=False)
        if not tree.ctes:
            tree.set("with_", None)
        return tree


def _untranslatable(name: str, error: SqlglotError) -> ModelError:
    return ModelError(f"{name} cannot be translated for Spark: {str(error).splitlines()[0]}")
