"""What goes with what: the strongest association rules, and the topics found in the text."""

from recsys_sql.engine import Connection, records, value
from recsys_sql.report.overview import Overview
from recsys_sql.report.parts import Card, Section, Table
from recsys_sql.report.wording import percent, times
from recsys_sql.summary import counted

_ROWS = 8


def section(con: Connection, data: Overview) -> Section:
    return Section(
        "Patterns",
        "Items that go together, and the themes in what people write about them.",
        [_rules(con, data), _topics(con, data)],
    )


def _rules(con: Connection, data: Overview) -> Card:
    title = "What goes together"
    if "rules" not in data.methods:
        return Card(title, "This file was built without rules.", wide=True)
    # The strongest rules tend to be one set of items in every order, so each item leads once.
    # Two products of one name would read as a mistake, so those come last.
    sql = f"""
        with one_way as (
            from main.association_rules
            qualify size = min(size) over () and row_number() over (
                partition by list_sort([antecedent_id_1, antecedent_id_2, antecedent_id_3, consequent_id])
                order by confidence desc, consequent_id
            ) = 1
        )
        from one_way
        qualify row_number() over (
            partition by antecedent order by antecedent = consequent, lift desc, consequent_id
        ) = 1
        order by antecedent = consequent, lift desc, antecedent
        limit {_ROWS}
    """
    if not (rules := records(con, sql)):
        return Card(title, "No items go together often enough to make a rule.", wide=True)
    top, total = rules[0], value(con, "select count(*) from main.association_rules")
    who, verb = ("baskets", "hold") if data.has_baskets else ("users", "like")
    return Card(
        title,
        f"{who.title()} that {verb} “{top['antecedent']}” are {times(top['lift'])} times as likely as "
        f"average to {verb} “{top['consequent']}”. "
        f"The table has strong, simple examples from {counted(total, 'rule')}.",
        table=Table(
            [f"Of {who} that {verb}", f"Many also {verb}", "Share", "Against average", who.title()],
            [
                [
                    r["antecedent"],
                    r["consequent"],
                    percent(r["confidence"]),
                    f"{times(r['lift'])}×",
                    f"{r['n_baskets']:,}",
                ]
                for r in rules
            ],
            numbers=3,
        ),
        wide=True,
    )


def _topics(con: Connection, data: Overview) -> Card:
    if "topics" not in data.methods:
        reason = "This file has no topics. They need tags, reviews or descriptions, and the method topics."
        return Card("Topics", reason, wide=True)
    topics = con.execute("""
        select topic, string_agg(word, ', ' order by rank) from topics.words
        where rank <= 8 group by factor, topic order by factor
    """).fetchall()
    if not topics:
        return Card("Topics", "There is too little text to find topics in.", wide=True)
    return Card(
        "Topics",
        f"The tags, reviews and descriptions fall into {counted(len(topics), 'topic')}"
        + (f"; these are the first {_ROWS}." if len(topics) > _ROWS else "."),
        table=Table(["Topic", "Its words, strongest first"], topics[:_ROWS]),
        wide=True,
    )
