-- The method's candidates, and the fallback's for users who have too few. One row per user and item.
{# A filter on one user enters one shared CTE but not a second, so what this reads more than once is a view. #}
{{ config(materialized='ephemeral') }}
{% set fallback, short_lists = fallback_of(method), ref(method.name ~ '.short_lists') %}
select
    user_id,
    item_id,
    score,
    '{{ method.name }}' as method,
    null::varchar as reason,  -- Worded later, for the rows that make the cut.
    rank as place
from {{ ref(method.name ~ '.candidates') }}

union all

select
    filling.user_id,
    filling.item_id,
    filling.score,
    '{{ fallback }}' as method,
    ranking.term as reason,
    1000000 + filling.rank as place
from {{ ref(
    fallback ~ '.candidates',
    users=short_lists, history=only_for(short_lists, ref('history')), longest_among=ref('users')
) }} as filling
inner join {{ ref(fallback ~ '.ranking') }} as ranking on filling.item_id = ranking.item_id
left join {{ ref(method.name ~ '.candidates') }} as own
    on filling.user_id = own.user_id and filling.item_id = own.item_id
where own.item_id is null
