"""What a build or an add tells the user about their data."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple

from recsys_sql import meta
from recsys_sql.engine import Connection, records, value
from recsys_sql.inputs.cells import is_missing
from recsys_sql.settings import CONFIG_FILE, Values

if TYPE_CHECKING:
    from recsys_sql.builder import Builder


class Counts(NamedTuple):
    """The rows loaded and added, less those superseded and the returns (or quantities of 0), are the ratings."""

    loaded: int
    added: int
    superseded: int
    returns: int
    ratings: int
    users: int
    items: int


def row_counts(con: Connection) -> Counts:
    loaded, added, superseded, ratings, users, items = con.execute("""
        select
            (select count(*) from recsys_raw.ratings), (select count(*) from recsys_raw.added),
            (select count(*) from recsys_staging.superseded),
            coalesce(sum(n_ratings), 0), count(*), (select count(*) from main.items)
        from main.user_stats
    """).fetchall()[0]
    return Counts(loaded, added, superseded, loaded + added - superseded - ratings, ratings, users, items)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def of_data(builder: "Builder", *, is_kept: bool = True) -> list[str]:
    """What became of the rows read. Unless the tables are kept, the first rejects are shown."""
    builder.need("items")
    builder.need("user_stats")
    con, fact = builder.con, builder.fact
    sources = records(con, "from recsys_raw.sources where kind <> 'added' order by kind")
    lines = [_tally(source, is_kept=is_kept) for source in sources]
    if not is_kept:
        rejects = records(con, "from recsys_raw.rejects limit 5")
        lines += ["Rejected: {file}, line {line}: {reason}.".format_map(reject) for reject in rejects]
    loaded, added, superseded, returns, ratings, users, items = row_counts(con)
    scale = f"from {fact('lowest'):g} to {fact('highest'):g}" if fact("has_stars") else "with no stars"
    less = f"{superseded:,} superseded" + f" - {returns:,} returned or of quantity 0" * bool(returns)
    lines.append(
        f"{counted(ratings, 'rating')} {scale} "
        f"({loaded:,} loaded + {added:,} added - {less}) "
        f"by {counted(users, 'user')}; {counted(items, 'item')}."
    )
    return lines


def notices(builder: "Builder") -> list[str]:
    """What the models named notices have to say, on the data and on the methods served."""
    models = builder.project.models
    names = filter(models.__contains__, ["notices", *(f"{method}.notices" for method in builder.roster.served)])
    return [notice for name in names for (notice,) in builder.con.execute(builder.sql(name)).fetchall()]


def _tally(source: Values, *, is_kept: bool = True) -> str:
    read, loaded, rejected = source["rows_read"], source["rows_loaded"], source["rows_rejected"]
    repeated = f" {read - loaded - rejected:,} repeated," * (read > loaded + rejected)
    where = " (see recsys_raw.rejects)" * bool(rejected and is_kept)
    fates = f"{loaded:,} loaded,{repeated} {rejected:,} rejected{where}"
    return f"{source['source']}: {counted(read, 'row')} read, {fates}."


def ingredients(con: Connection) -> dict[str, str]:
    """What went into the file's build that the next one goes without unless told again, each in words."""
    files = "select kind, source from recsys_raw.sources where kind in ('items', 'tags') order by kind"
    folder = meta.recorded_folder(con)
    return (
        {kind: f"the {kind} of {source}" for kind, source in con.execute(files).fetchall()}
        | ({"--models": f"the models in {folder}"} if folder else {})
        | {f"--set {name}": f"{name}={text}" for name, text in meta.departures(con).items()}
    )


def left_out(had: Mapping[str, str], has: Mapping[str, str]) -> list[str]:
    lost = [words for key, words in had.items() if key not in has]
    listed = ", ".join(lost[:6]) + f" and {len(lost) - 6} more" * (len(lost) > 6)
    why = f"A build takes only what its command line and {CONFIG_FILE} say."
    return [f"Unlike the last build, this one is without {listed}. {why}"] if lost else []


def old_evaluation(con: Connection) -> list[str]:
    latest = value(con, "select max(evaluated_at)::date from recsys_meta.evaluation")
    return [f"The view evaluation is of the data as it was on {latest}. Run evaluate to renew it."] if latest else []


def of_add(con: Connection) -> list[str]:
    """What became of the rows that add just took."""
    count, users, nameless, unknown, outdated = con.execute(f"""
        with arrivals as (
            from temp.arrivals semi join (from recsys_staging.events where line >= 1000000000000) as events
                on (events.user_id, events.item_id) = (arrivals.user_id, arrivals.item_id)
                and events.quantity is not distinct from arrivals.quantity
        ),
        beaten as materialized (  -- mostly none, and then the ratings are not read
            from arrivals
            semi join (from recsys_staging.superseded where line >= 1000000000000) using (user_id, item_id)
        )
        select
            count(*), count(distinct user_id), count(*) filter ({is_missing("user_id")} or {is_missing("item_id")}),
            count(*) filter (item_id not in (select item_id from main.items)),
            (
                select count(*) from beaten semi join main.ratings as kept
                    on (kept.user_id, kept.item_id) = (beaten.user_id, beaten.item_id)
                    and kept.rated_at > beaten.rated_at and kept.rating <> beaten.rating
            )
        from arrivals
    """).fetchall()[0]
    [source] = records(con, "from recsys_raw.sources order by rowid desc limit 1")
    returns = source["rows_loaded"] - count
    lines = {
        _tally(source): source["rows_rejected"],
        f"Added {counted(count, 'rating')} from {counted(users, 'user')}.": count,
        f"Returns and quantities of 0, which change no list: {returns:,}.": returns,
        f"Rows with NULL, NA or the like for the user or item, which counts as an id: {nameless:,}.": nameless,
        f"Ratings of new items, which count from the next build: {unknown:,}.": unknown,
        f"Older than the same user's rating of the item, which stands: {outdated:,}.": outdated,
    }
    return [line for line, applies in lines.items() if applies]
