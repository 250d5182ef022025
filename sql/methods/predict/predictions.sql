-- The predicted rating of each pair asked. One row per user and item.
{{ config(materialized='ephemeral') }}
select
    nullif(estimates.user_id, {{ stranger() }}) as user_id,
    estimates.item_id,
    items.title,
    items.year,
    round(estimates.prediction, 6) as prediction
from {{ ref('predict.estimates') }} as estimates
inner join {{ ref('items') }} as items on estimates.item_id = items.item_id
