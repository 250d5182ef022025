-- The items whose residuals best follow each common item's. One row per item and neighbour.
{{ config(materialized='table', keys=common_item_ids(), slices=slices_of(8000, 24)) }}
with shrunk as (
    select
        item_id,
        other_id,
        sum(value * other_value) / sqrt(sum(value * value) * sum(other_value * other_value) + 1e-30)
        * (count(*) - 1) / (count(*) - 1 + {{ var('predict_shrinkage') }} + 1e-9) as similarity
    from ({{ co_ratings(ref('predict.paired')) }})
    group by item_id, other_id
    having count(*) > 1 and sum(value * other_value) > 0
)

{{ nearest_items('shrunk', var('predict_neighbours')) }}
order by item_id, rank
