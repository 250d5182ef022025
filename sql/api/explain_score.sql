-- The terms that add up to one user's score for one item, largest first: from explain_score(42, 1).
{# Some methods score only as many items as a list needs, so they look far down. The hybrid looks as its list did. #}
{% set length = "coalesce(n, case when method = 'hybrid' then %s else 1000 end)" % var('n') %}
{{ config(materialized='macro', parameters='for_user, for_item, ' ~ list_options('default_method', {'n': 'null'})) }}
with {{ request_for_users('[for_user]') }},

wanted as (
    select matched.item_id from {{ ref('match_ratings') }}([{ 'item_id': for_item::varchar }]) as matched
)

select
    parts.method,
    parts.term,
    round(parts.contribution, 9) as contribution,
    round(sum(parts.contribution) over (partition by parts.item_id)::float::double, 9) as score
from {{ answer('explanations', length=length) }} as parts
inner join wanted on parts.item_id = wanted.item_id
order by round(abs(parts.contribution), 9) desc, parts.method, parts.term
