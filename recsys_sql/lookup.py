"""Which of the ids that a caller gives the data knows."""

import re
from collections.abc import Sequence

from recsys_sql.arguments import ids
from recsys_sql.engine import Connection, value
from recsys_sql.quoting import unnested

WHOLE = r"-?\d+(\.0)?"  # an integer, perhaps as pandas saves it


def as_stored(con: Connection, kind: str, given: object) -> list[str]:
    """Ids of users or items as the data spells them, where one of the two has 7.0 for 7, as pandas writes it."""
    typed = ids(given)
    twins = {id_: id_[:-2] if "." in id_ else f"{id_}.0" for id_ in typed if re.fullmatch(WHOLE, id_)}
    if not twins or value(con, f"select {kind}_id_type = 'BIGINT' from recsys_staging.facts"):
        return [twins.get(id_, id_) if "." in id_ else id_ for id_ in typed]
    table, either = "user_stats" if kind == "user" else "items", unnested([*twins, *twins.values()])
    known = {id_ for (id_,) in con.execute(f"select {kind}_id as id from main.{table} where id in {either}").fetchall()}
    return [twins[id_] if id_ not in known and twins.get(id_) in known else id_ for id_ in typed]


def known_users(users: Sequence[str]) -> str:
    """A query for those of these users that the data has, or with none named, for everyone."""
    return "select user_id from main.user_stats" + (f" where user_id::varchar in {unnested(users)}" if users else "")


def unknown_users(con: Connection, users: Sequence[str]) -> list[str]:
    known = con.execute(f"select user_id::varchar as id from main.user_stats where id in {unnested(users)}").fetchall()
    return sorted(set(users) - {user for (user,) in known})
