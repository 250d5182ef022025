"""Which column of an input plays which role."""

import logging
import re
from collections.abc import Iterable, Mapping, Sequence

from recsys_sql.errors import RecsysError

log = logging.getLogger(__name__)

# The roles of each kind of input, and the raw column that each fills.
ROLES = {
    "ratings": {
        "user": "user_id",
        "item": "item_id",
        "rating": "rating",
        "quantity": "quantity",
        "time": "rated_at",
        "basket": "basket_id",
        "review": "review",
    },
    "items": {
        "item": "item_id",
        "title": "title",
        "year": "year",
        "genres": "genres",
        "description": "description",
    },
    "tags": {"user": "user_id", "item": "item_id", "tag": "tag", "time": "tagged_at"},
}
REQUIRED = {"ratings": ("user", "item"), "items": ("item",), "tags": ("item", "tag")}

_USERS = "user customer household member visitor client reviewer shopper account"
_ITEMS = "item movie product book film track song artist game anime article business"
NOUNS = f"{_USERS} {_ITEMS}".split()
_RARER_ITEMS = (
    "video_id episode_id show_id podcast_id recipe_id restaurant_id listing_id content_id item_number product_number"
)
_EVENTS = "event interaction activity transaction order purchase sale invoice checkout booking review rating click"
_STAYS = "view watch play listen visit loan borrow"  # their time, as in watch_time, may be a duration
_DEEDS = "rated reviewed ordered purchased sold booked clicked viewed watched played listened visited borrowed occurred"


def _forms(words: str, *forms: str) -> str:
    return " ".join(form.format(word) for form in forms for word in words.split())


def _ids(nouns: str, *forms: str) -> str:
    return _forms(nouns, "{}_id", "id_{}", *forms)


# Best first: of two usual names in one file, the earlier takes the role.
USUAL_NAMES = {
    "user": f"user_id customer_unique_id {_ids(_USERS, '{}_key', '{}_number', '{}', '{}_name')} "
    "uid customer_email user_email email billing_email email_billing user_pseudo_id "
    f"{_forms('patron borrower reader student learner buyer listener viewer subscriber player anonymous', '{}_id')} "
    "buyer_email borrower_number",
    "item": f"{_ids(_ITEMS)} isbn asin sku stock_code iid {_ids(_ITEMS, '{}_code', '{}', '{}_name')} lineitem_sku "
    f"course_id {_RARER_ITEMS}",
    "rating": "rating ratings rating_score rating_value stars star_rating user_rating book_rating "
    "my_rating your_rating review_score score overall",
    "quantity": "quantity qty plays play_count listen_count count clicks click_count views view_count "
    "purchases units quantity_ordered qty_ordered quantity_purchased order_quantity lineitem_quantity "
    "net_quantity listens clicked is_clicked is_click product_qty weight",
    "time": "timestamp rated_at tagged_at time datetime date ts unix_timestamp unix_review_time "
    "event_time event_timestamp transaction_timestamp transaction_time transaction_date order_date "
    "purchase_date invoice_date review_date rating_date date_rated created_at purchased_at "
    f"{_forms(f'{_EVENTS} {_STAYS}', '{}_timestamp', '{}_datetime', '{}_date', 'date_of_{}')} "
    f"{_forms(_DEEDS, '{}_at', '{}_on', '{}_date', 'date_{}')} {_forms(_EVENTS, '{}_time')} "
    "order_purchase_timestamp date_created created_on date_read utc_time",
    "basket": _ids("basket order transaction invoice cart session", "{}_no", "{}_number") + " basket invoice",
    "review": "review review_text review_body comment text",
    "title": "title name " + " ".join(f"{noun}_title {noun}_name" for noun in _ITEMS.split()),
    "year": "year release_year year_of_publication publication_year",
    "genres": "genres genre categories category product_category category_name categorys_class department",
    "description": "description product_description overview plot synopsis summary",
    "tag": "tag tags tag_name keyword label",
}


def _plain(name: str) -> str:
    """A name without its case, spaces and punctuation."""
    return re.sub(r"[\W_]", "", name.casefold())


_USUAL = {role: [_plain(name) for name in names.split()] for role, names in USUAL_NAMES.items()}
_CATALOGUE_KEYS = [_plain(name) for name in USUAL_NAMES["item"].replace(_RARER_ITEMS, f"id {_RARER_ITEMS}").split()]


def match(kind: str, names: Sequence[str], mapping: Mapping[str, str]) -> dict[str, int]:
    """The position of each role found among the names: as mapped, else by its usual name."""
    plain = [_plain(name) for name in names]
    mapped = {role: mapping.get(f"{kind}.{role}", mapping.get(role)) for role in ROLES[kind]}
    found = {
        role: names.index(name) if name in names else plain.index(_plain(name))
        for role, name in mapped.items()
        if name and _plain(name) in plain
    }
    for role in ROLES[kind]:
        if role in found or mapped[role] == "":
            continue
        usual = _CATALOGUE_KEYS if (kind, role) == ("items", "item") else _USUAL[role]
        taken = () if role == "title" else found.values()  # a title may be the id as well
        positions = (plain.index(name) for name in usual if name in plain)
        if (position := next((at for at in positions if at not in taken), None)) is not None:
            found[role] = position
    if "basket" in found:
        found.setdefault("user", found["basket"])
    return found


def assign(kind: str, source: str, names: Sequence[str], mapping: Mapping[str, str]) -> dict[str, int]:
    """Like `match`, but refuses an input that lacks a role it needs or names a role's column twice."""
    found = match(kind, names, mapping)
    if missing := [role for role in REQUIRED[kind] if role not in found]:
        options = " ".join(f"--map {role}=COLUMN" for role in missing)
        other_layouts = (
            "\nIn a file with no header the columns are column1, column2 and so on. "
            "For one basket a line, use --baskets."
        )
        raise RecsysError(
            f"{source} has no {' or '.join(missing)} column that is known by name. "
            f"Its columns are: {', '.join(names)[:500]}.\nSay which with {options}."
            + other_layouts
            * (kind == "ratings")
        )
    for position in found.values():
        if names.count(names[position]) > 1:
            raise RecsysError(f'{source} has two columns named "{names[position]}". Rename one of them.')
    if lacks_users(found, mapping) and len(names) > 2:
        log.warning(
            'Each "%s" counts as a user, as %s has no user column that is known by name. To name one, use '
            "--map user=COLUMN.",
            names[found["basket"]],
            source,
        )
    others = ", ".join(name for at, name in enumerate(names) if name and at not in found.values())
    is_doubtful = is_among("weight", names)  # it may be a parcel's
    if kind == "ratings" and (others or is_doubtful):
        played = ", ".join(f'{role} "{names[at]}"' for role, at in found.items())
        log.info("%s: %s.%s", source, played, others and f" With no role: {others[:500]}.")
        if "time" not in found and not is_mapped("time", mapping) and re.search(r"(?i)date|time|_at\b", others):
            log.info("If one of those says when each row happened, --map time=COLUMN makes for better lists.")
    return found


def keyed_alike(mapping: Mapping[str, str], headers: Mapping[str, Sequence[str]]) -> dict[str, str]:
    """The mapping, by which a catalogue that has both its own id and the ratings' video_id goes by the latter."""
    rated = headers.get("ratings", [])
    at = match("ratings", rated, mapping).get("item")
    if at is None or "item" in mapping or not is_among(rated[at], _RARER_ITEMS.split()):
        return dict(mapping)
    return {"items.item": rated[at], **mapping}


def lacks_users(found: Mapping[str, object], mapping: Mapping[str, str]) -> bool:
    """Whether the basket had to stand in for the user, without being asked to."""
    return "basket" in found and found["user"] == found["basket"] and not is_mapped("user", mapping)


def is_among(name: str, names: Iterable[str]) -> bool:
    return _plain(name) in map(_plain, names)


def is_mapped(role: str, mapping: Mapping[str, str]) -> bool:
    return role in mapping or f"ratings.{role}" in mapping


def check_mapping(mapping: Mapping[str, str], headers: Mapping[str, Iterable[str]]) -> None:
    """Refuse a --map that names no role, or a column that no input of that role has."""
    for key, column in mapping.items():
        only, _, role = key.rpartition(".")
        if role not in USUAL_NAMES or only not in ("", *ROLES):
            raise RecsysError(f'--map {key}={column}: "{key}" is not one of {", ".join(USUAL_NAMES)}.')
        kinds = [kind for kind in headers if role in ROLES[kind] and only in ("", kind)]
        names = [name for kind in kinds for name in headers[kind]]
        if column and not is_among(column, names):
            raise RecsysError(
                f'--map {key}={column}: there is no column "{column}". '
                f"Columns that could be the {role}: {', '.join(dict.fromkeys(names)) or 'none'}."
            )
