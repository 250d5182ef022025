"""Keeps added rows in step with the loaded ones: in temp.arrivals as they come, and again after each load."""

import logging
from collections.abc import Mapping

from recsys_sql.engine import Connection, records, value
from recsys_sql.errors import RecsysError
from recsys_sql.inputs import cells, raw, roles
from recsys_sql.lookup import WHOLE
from recsys_sql.quoting import identifier

log = logging.getLogger(__name__)

EVERYTHING = "(from recsys_raw.ratings union all from recsys_raw.added)"
_AS_FLOAT = r"^(0|[1-9]\d*)\.0+$"


def follow(con: Connection, reading: Mapping[str, str]) -> None:
    """After a load that gives a further column a role, or spells 7 as 7.0, or 7.0 as 7."""
    types = raw.types(con, "recsys_raw.added")
    further = types.keys() - raw.COLUMNS["added"].keys()
    for role, column in roles.ROLES["ratings"].items():
        for name in map(identifier, further & {reading.get(role), f"source_{reading.get(role)}"}):
            moved = f"try_cast({name} as {types[column]})"
            fitting = f"{column} is null and {moved} is not null"
            con.execute(f"update recsys_raw.added set {column} = {moved}, {name} = null where {fitting}")
    if sum(_respell(con, column) for column in raw.IDS if types[column] == "VARCHAR"):
        raw.settle_ids(con)


def _respell(con: Connection, column: str) -> int:
    if not raw.has(con, "recsys_raw.added", f"regexp_full_match({column}, '{WHOLE}')"):
        return 0
    update = f"""
        with loaded as (select distinct {column} as id from recsys_raw.ratings where {column} is not null)
        update recsys_raw.added set {column} = loaded.id
        from loaded
        where loaded.id = if(suffix({column}, '.0'), {column}[:-3], {column} || '.0')
            and regexp_full_match({column}, '{WHOLE}') and {column} not in (from loaded)
    """
    return int(value(con, update))


def keep_integers(con: Connection, source: str, stored: Mapping[str, str]) -> None:
    """Among integer ids, 7.0 is 7 and nan is none: pandas writes a column so once it has had a gap."""
    arriving = raw.types(con, "temp.arrivals")
    for role, column in roles.ROLES["ratings"].items():
        if column in raw.IDS and (stored[column], arriving[column]) == ("BIGINT", "VARCHAR"):
            if role in roles.REQUIRED["ratings"] and raw.has(con, "temp.arrivals", cells.is_missing(column)):
                raise RecsysError(f"{source} has rows with only nan, NULL or the like for the {role}. Remove them.")
            whole = f"coalesce(try_cast(regexp_extract({column}, '{_AS_FLOAT}') as bigint)::varchar, {column})"
            con.execute(f"update temp.arrivals set {column} = if({cells.is_missing(column)}, null, {whole})")


def check_times(con: Connection, source: str) -> None:
    """A few rows may be too few to show how their dates are spelled, and a date that is misread lands in 1970."""
    early = "rated_at < '1971-01-01'"
    found = records(con, f"select user_id, item_id, rated_at::date as day from temp.arrivals where {early} limit 1")
    if found and value(con, f"select not bool_or({early}) from recsys_raw.ratings"):
        row = "item {item_id} of user {user_id} would be dated {day}".format_map(found[0])
        raise RecsysError(
            f"In {source}, {row}, long before any of the build's rows.\n"
            "Correct that time or leave it empty, or say how times are spelled with --date-format."
        )


def keep_starless(con: Connection) -> None:
    """One rating among purchases is a quantity, or the next build would take all the rest for unrated."""
    has_rating = "rating is not null"
    if raw.has(con, "temp.arrivals", has_rating) and not raw.has(con, "recsys_raw.ratings", has_rating):
        log.warning("This data has no stars, so a rating counts as a quantity: even a low one is a like.")
        con.execute("update temp.arrivals set quantity = coalesce(quantity, rating), rating = null")


def date_the_undated(con: Connection) -> None:
    """Among ratings with times, one without is the latest."""
    if raw.has(con, "temp.arrivals", "rated_at is null"):
        con.execute(f"""
            update temp.arrivals set rated_at = greatest(now()::timestamp, latest)
            from (select max(rated_at) as latest from {EVERYTHING})
            where rated_at is null and latest is not null
        """)


def number_on(con: Connection, table: str, earlier: str) -> None:
    """Line 1 of a second file of baskets is a new basket, not more of the first file's line 1."""
    is_line = "try_cast(user_id as bigint) = try_cast(basket_id as bigint)"
    con.execute(f"""
        update {table} set user_id = user_id::bigint + shift, basket_id = basket_id::bigint + shift
        from (
            select
                greatest(0, max(try_cast(user_id as bigint)), max(try_cast(basket_id as bigint))) + 1
                - (select min(basket_id::bigint) from {table} where {is_line}) as shift
            from {earlier}
        )
        where shift > 0 and {is_line}
    """)
