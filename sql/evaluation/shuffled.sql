-- The ratings in a random order that the seed fixes. One row per rating.
{{ config(materialized='ephemeral') }}
select
    user_id,
    item_id,
    rating,
    rated_at,
    row_number() over (order by md5(concat_ws(' ', {{ given('seed', 0) }}, user_id, item_id))) as draw_order,
    count(*) over () as total
from {{ ref('ratings') }}
