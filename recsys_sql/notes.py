"""What a user should be told about a list."""

import logging
from collections.abc import Mapping, Sequence

import duckdb

from recsys_sql.engine import Connection, plain_message, records, value
from recsys_sql.errors import RecsysError
from recsys_sql.lookup import known_users, unknown_users
from recsys_sql.quoting import identifier, literal, unnested

log = logging.getLogger(__name__)


def check_listed_items(con: Connection, option: str, ids: Sequence[str]) -> None:
    """An id that matches nothing lets a barred item through, as when a spreadsheet has dropped its zeros."""
    unknown = con.execute(f"""
        select id, min(padded.item_id)
        from {unnested(ids)}
        anti join main.items on id = items.item_id::varchar
        left join main.items as padded on ltrim(id, '0') = ltrim(padded.item_id::varchar, '0')
        group by id
        order by 2, 1
    """).fetchall()
    if unknown:
        typed, meant = unknown[0]
        if meant is not None:
            raise RecsysError(f'{option} has "{typed}" where the catalogue has "{meant}". Save the ids as text.')
        log.warning('%s: %d of the ids, such as "%s", match no item.', option, len(unknown), typed)


def check_boost(con: Connection, column: str) -> None:
    types = {name.lower(): type_ for name, type_, *_ in con.execute("describe main.items").fetchall()}
    has_words = f"select count({identifier(column)}) > count(try_cast({identifier(column)} as double)) from main.items"
    if column.lower() not in types or value(con, has_words):
        [filled] = records(con, "select count(columns(* exclude (item_id))) from main.items")
        usable = ", ".join(name for name, count in filled.items() if count and types[name.lower()] != "VARCHAR")
        choices = f"Choose from {usable}." if usable else "There is none."
        raise RecsysError(f'boost needs a column of numbers in items, not "{column}". {choices}')


def check_item_filter(con: Connection, condition: str) -> None:
    """Names are looked up as in barred_items: in the catalogue first, and then in the statistics."""
    passing = f"select item_id from query({literal(f'from main.items where {condition}')})"
    try:
        value(con, f"select count(*) from main.item_stats as stats where stats.item_id in ({passing})")
    except (duckdb.ProgrammingError, duckdb.DataError) as error:
        raise RecsysError(
            f"--where takes a SQL condition on items, with text in 'single quotes'. "
            f"{plain_message(error).splitlines()[0]}\nThe columns are {', '.join(con.sql('from main.items').columns)}."
        ) from None


def note_no_years(con: Connection) -> None:
    if not value(con, "select count(year) from main.items"):
        log.warning("No item has a year, so none passes --min-year or --max-year.")


def note_matches(con: Connection, entries: Sequence[Mapping[str, object]]) -> list[object]:
    """The ids of the items typed. Says which items the titles were taken for, since a remake may share one."""
    found = con.execute(f"""
        select item_id, concat(title, ' (' || year || ')')
        from main.match_ratings({literal(entries)}) inner join main.items using (item_id)
    """).fetchall()
    if any(entry.get("title") for entry in entries):
        log.info("Matched: %s", "; ".join(sorted(label for _, label in found)))
    return [item for item, _ in found]


def note_fallback(con: Connection, lists: str, method: str, ids: Sequence[str] = ()) -> None:
    """Say so if rows in the table `lists` are not the method's own, and why."""
    fallback = value(con, f"select any_value(fallback) from recsys_meta.methods where method = {literal(method)}")
    [(rows, filled)] = con.execute(f"select count(*), count_if(method = {literal(fallback)}) from {lists}").fetchall()
    if not rows:
        log.warning("No item qualifies: each is filtered out or, without --include-rated, already rated.")
    elif filled and (unknown := unknown_users(con, ids)):
        who = f"User {unknown[0]} has" if len(unknown) == 1 else f"{len(unknown):,} users (such as {unknown[0]}) have"
        log.warning("%s no ratings here, so the fallback answers: %s.", who, fallback)
    elif filled and fallback != method:
        log.warning(f"{method} found too few items, so {filled:,} of {rows:,} rows come from the fallback: {fallback}.")


def note_unlisted(con: Connection, lists: str, ids: Sequence[str]) -> None:
    """Say so if some of these users, or with none named of all users, have no list of their own in `lists`."""
    firsts = f"(select user_id from {lists} where rank = 1)"
    [(listed, nameless)] = con.execute(f"select count(*), count_if(user_id is null) from {firsts}").fetchall()
    unlisted = value(con, f"select count(*) from ({known_users(ids)}) anti join {firsts} using (user_id)")
    wanted = len(set(ids)) or listed + unlisted
    if listed and unlisted:
        log.warning(f"{unlisted:,} of {wanted:,} users get no list, as they have rated every item that qualifies.")
    if nameless and listed + unlisted < wanted:
        log.warning("The users here are whole numbers, so other ids share one list, which has no user_id.")


def note_no_rules(con: Connection, rules: str, wanted: str) -> None:
    """`wanted` is the condition on those to be shown."""
    [(found, shown)] = con.execute(f"select count(*), count_if({wanted}) from {rules}").fetchall()
    if not shown:
        lack = (
            "No rule starts from this item. If it shares any basket"
            if found
            else "There are no rules. If any basket has several items"
        )
        log.warning("%s, give a low --min-support and --min-confidence.", lack)


def note_audience(con: Connection, audience: str) -> None:
    """Say so if some of the table's users are there only for being active."""
    [(rows, filled)] = con.execute(f"select count(*), count_if(method = 'most_active') from {audience}").fetchall()
    if filled:
        log.warning(f"Too few users lean to this item, so {filled:,} of {rows:,} rows are just the most active ones.")


def note_no_score(con: Connection, user: str, item: str, *, include_rated: bool) -> None:
    """`item` is SQL."""
    rated = f"select count(*) from main.ratings where item_id = {item} and user_id::varchar = {literal(user)}"
    if unknown_users(con, [user]):
        log.warning("User %s has no ratings here, so only the fallback scores items. Name it with --method.", user)
    elif (is_own := value(con, rated)) and include_rated:
        log.warning(
            "This user has had the item, and has no score for it: it is filtered out or too far down. "
            "A row with the method repeat is listed for how often they chose the item, and has no terms."
        )
    else:
        cause = "they rated it (see --include-rated)" if is_own else "it is filtered out or too far down"
        log.warning(
            f"This user has no score for the item: {cause}. "
            "For a row of a list, give the list's filters and -n, and the row's method. Habit and boost have no terms."
        )
