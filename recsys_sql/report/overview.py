"""The facts about a file that every section needs."""

from dataclasses import dataclass
from datetime import datetime
from typing import Self

from recsys_sql.engine import Connection, records
from recsys_sql.report.wording import percent


@dataclass(frozen=True)
class Overview:
    n_users: int
    n_items: int
    n_ratings: int
    has_stars: bool
    has_times: bool
    has_baskets: bool
    built_at: datetime
    changed_at: datetime
    """The last build or add."""
    default_method: str
    methods: dict[str, str]
    """Each method's description."""

    @classmethod
    def of(cls, con: Connection) -> Self:
        sql = """
            select
                (select count(*) from main.user_stats) as n_users,
                (select count(*) from main.items) as n_items,
                (select coalesce(sum(n_ratings), 0) from main.user_stats) as n_ratings,
                has_stars, has_times, has_baskets, built_at, default_method,
                greatest(built_at, (select max(loaded_at)::timestamp(0) from recsys_raw.sources)) as changed_at
            from recsys_staging.facts, recsys_meta.build
        """
        methods = con.execute("select method, description from recsys_meta.methods").fetchall()
        return cls(**records(con, sql)[0], methods=dict(methods))

    @property
    def noun(self) -> str:
        """A purchase or a click is no rating to a reader."""
        return "rating" if self.has_stars else "interaction"

    @property
    def density(self) -> float:
        return self.n_ratings / max(1, self.n_users * self.n_items)

    def headlines(self) -> dict[str, str]:
        return {
            "users": f"{self.n_users:,}",
            "items": f"{self.n_items:,}",
            f"{self.noun}s": f"{self.n_ratings:,}",
            "of user–item pairs are known": percent(self.density),
        }
