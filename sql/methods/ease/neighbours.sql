-- The items that each item's weights lead to. One row per item and neighbour.
{{ config(materialized='table') }}
with named as (
    select
        own.item_id,
        weights.other_rank,
        weights.weight as similarity
    from {{ ref('ease.weights') }} as weights
    inner join {{ ref('item_stats') }} as own on weights.popularity_rank = own.popularity_rank
)

{{ nearest_items('named', var('ease_neighbours'), 'other_rank') }}
union all
select * from {{ ref('ease.borrowed') }}
order by item_id, rank
