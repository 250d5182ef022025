-- How far the predicted ratings are from the held-out ones. One row.
{{ config(materialized='ephemeral') }}
{% set theirs = {'history': only_for('judged', ref('history')), 'predict.asked': 'asked'} %}
with judged as (
    select user_id
    from {{ given('held_out') }}
    where rating is not null
    group by user_id
    {%- if var('evaluation_users') %}
    order by md5(user_id::varchar)
    limit {{ var('evaluation_users') }}
    {%- endif %}
),

asked as (
    select held_out.*
    from {{ given('held_out') }} as held_out
    semi join judged on held_out.user_id = judged.user_id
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
