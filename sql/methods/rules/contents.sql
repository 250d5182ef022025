-- What the mined baskets hold. One row per basket and item.
{{ config(materialized='table') }}
select
    baskets.basket_id,
    stats.popularity_rank as item,  -- The item's popularity rank.
    row_number() over (partition by baskets.basket_id order by stats.popularity_rank)::integer - 1 as n_more_popular
from {{ ref('baskets') }} as baskets
inner join {{ ref('item_stats') }} as stats on baskets.item_id = stats.item_id
{%- if not var('rules_min_support') %}
-- A user who was added after the build has no draw.
left join {{ ref('draws') }} as draws on baskets.user_id = draws.user_id
where coalesce(draws.draw, 0) < (select sample_share from {{ ref('rules.sample') }})
{%- endif %}
