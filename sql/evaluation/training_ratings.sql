-- The raw ratings as they stood before the held-out ones: later repeats are gone too. One row per line of input.
{{ config(materialized='ephemeral') }}
{# The loaded rows, or else the `added`. #}
{% set per_user = given('split') == 'latest' %}
with cuts as (
    select
        {{ 'user_id,' if per_user }}
        min(rated_at) as cut
    from {{ given('held_out') }}
    where {{ given('split') != 'random' }}
    {{ 'group by user_id' if per_user }}
)

select
    events.* exclude (line) replace (
        case when {{ fact('has_times') }} then events.rated_at end as rated_at,
        case when {{ fact('has_baskets') }} then events.basket_id end as basket_id
    )
from {{ ref('events') }} as events
left join {{ given('held_out') }} as held_out on events.user_id = held_out.user_id and events.item_id = held_out.item_id
left join cuts on {{ 'events.user_id = cuts.user_id' if per_user else true }}
where events.line {{ '>=' if given('added') else '<' }} 1000000000000 and case
    when held_out.item_id is not null then {{ var('include_rated') }} and events.rated_at < cuts.cut
    -- A user's equal times may fall on both sides.
    else coalesce(events.rated_at {{ '<=' if per_user else '<' }} cuts.cut, true)
end
order by events.line
