-- The items whose residuals best follow each common item's. One row per item and neighbour.
{{ config(materialized='table', coded=true) }}
with shrunk as (
    select
        item_id,
        other_id,
        sum(value * other_value) / sqrt(sum(value * value) * sum(other_value * other_value) + 1e-30)
        * (count(*) - 1) / (count(*) - 1 + {{ var('predict_shrinkage') }} + 1e-9) as similarity
    from ({{ co_ratings(ref('predict.paired')) }})
    -- Each pair once, from the side that has more of its raters in the sample.
    where sample_share > other_share or (sample_share = other_share and item_id < other_id)
    group by item_id, other_id
    having count(*) > 1 and sum(value * other_value) > 0
),

both_ways as (
    select
        case when turned then other_id else item_id end as item_id,
        case when turned then item_id else other_id end as other_id,
        similarity
    from shrunk
    cross join (values (false), (true)) as ways (turned)
)

{{ nearest_items('both_ways', var('predict_neighbours')) }}
order by item_id, rank
