-- How far the predicted ratings are from the held-out ones. One row.
{{ config(materialized='ephemeral') }}
{% set rated = '(select user_id, rating is not null as is_hit from %s)' % given('held_out') %}
{% set judged = ref('judged_users', held_out=rated) %}
{% set theirs = {'history': only_for(judged, ref('history')), 'predict.asked': 'asked'} %}
with asked as (
    select held_out.*
    from {{ given('held_out') }} as held_out
    semi join {{ judged }} as judged on held_out.user_id = judged.user_id
    where held_out.rating is not null
),

errors as (
    select
        asked.user_id,
        -- An item that training never saw, and no catalogue lists, gets the mean rating.
        asked.rating - coalesce(predicted.prediction, (select avg(rating) from {{ ref('ratings') }})) as error
    from asked
    left join {{ subquery('predict.estimates', **theirs) }} as predicted
        on asked.user_id = predicted.user_id and asked.item_id = predicted.item_id
)

select
    count(distinct user_id) as n_users,
    sqrt(avg(error * error)) as rmse,
    avg(abs(error)) as mae
from errors
