-- The users whose list is also another's, as they rated the same few items alike, with the first of them.
{% set parameters = "method := '%s', include_rated := %s" % (chosen('default_method'), option('include_rated')) %}
{{ config(materialized='macro', schema='recsys_staging', parameters=parameters) }}
{# A method that names users tells twins apart, as nobody is their own neighbour. Repeats are no part of a history. #}
with timed as (
    select
        timelines.*,
        dense_rank() over (partition by timelines.user_id order by timelines.rated_at) as sitting
    from {{ ref('timelines') }} as timelines
    inner join {{ ref('user_stats') }} as stats on timelines.user_id = stats.user_id
    where stats.n_ratings <= 3 and method not in {{ naming_users() | literal }} and include_rated is not true
),

histories as (
    select
        user_id,
        list_sort(list((age, item_id, rating, sitting))) as history
    from timed
    group by user_id
)

select
    unnest(list(user_id)) as user_id,
    min(user_id) as first_id
from histories
group by history
having count(*) > 1
