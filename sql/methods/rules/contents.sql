-- The frequent items in each basket. One row per basket and item.
{{ config(materialized='table') }}
with mined as (
    select
        baskets.basket_id,
        stats.popularity_rank as item
    from {{ ref('baskets') }} as baskets
    inner join {{ ref('item_stats') }} as stats on baskets.item_id = stats.item_id
    inner join {{ ref('draws') }} as draws on baskets.user_id = draws.user_id
    where draws.draw < (select sample_share from {{ ref('rules.scope') }})
),

frequent as (
    select item
    from mined
    group by item
    having count(*) >= (select least_count from {{ ref('rules.scope') }})
)

select
    mined.basket_id,
    mined.item,  -- The item's popularity rank.
    count(*) over (partition by mined.basket_id)::integer as size  -- Frequent items in the basket.
from mined
inner join frequent on mined.item = frequent.item
