-- The users to tell about an item, best first; taste in genres fills in for new items: from audience(1).
{{ config(materialized='macro', parameters='for_item, %s, n := 10, scores := null' % audience_method()) }}
{% set item = as_id('for_item', 'item') %}
{% set too_few = '(select count(*) from own) < n' %}
{% set if_too_few = '(select * from %s where %s)' % (ref('history'), too_few) %}
with raters as materialized (
    select user_id
    from {{ ref('timelines') }}
    where item_id = {{ item }}
),

worked_out as (  -- noqa: ST03
    select * from {{ ref('item_scores') }}(for_item, method := method)
),

own as (
    select
        known.user_id,
        max(given.score) as score
    from query_table(coalesce(scores, 'worked_out')) as given
    inner join {{ ref('user_stats') }} as known on given.user_id = known.user_id
    anti join raters on known.user_id = raters.user_id
    where given.score > 0
    group by known.user_id
),

scored as (
    select
        own.user_id,
        own.score,
        method as source,
        1 as priority
    from own
    {%- if 'content' in served() %}

    union all

    select
        profiles.user_id,
        sum(profiles.share * features.weight) as score,
        'content' as source,
        2 as priority
    from {{ subquery('content.profiles', history=if_too_few) }} as profiles
    inner join {{ ref('content.features') }} as features on profiles.genre = features.genre
    where features.item_id = {{ item }}
    group by profiles.user_id
    {%- endif %}

    union all

    select
        stats.user_id,
        stats.n_ratings as score,
        'most_active' as source,
        3 as priority
    from {{ ref('user_stats') }} as stats
    where {{ too_few }}
),

best as (
    select
        scored.user_id,
        min(scored.priority) as priority,
        arg_min(scored.score, scored.priority)::float::double as score,
        arg_min(scored.source, scored.priority) as source
    from scored
    anti join raters on scored.user_id = raters.user_id
    where scored.score > 0
    group by scored.user_id
    order by priority asc, score desc, scored.user_id asc
    limit n
)

select
    matched.item_id,
    row_number() over (order by best.priority, best.score desc, best.user_id)::integer as rank,
    best.user_id,
    round(best.score, 9) as score,
    best.source as method
from best
cross join {{ ref('match_ratings') }}([{ 'item_id': for_item::varchar }]) as matched
order by rank
