-- Where over a fifth of the ratings are of items too rare to be fitted, their covisit neighbours. One row per pair.
{{ config(materialized='ephemeral') }}
{% set unfitted = 'select sum(n_ratings) filter (where popularity_rank > %d) / sum(n_ratings) as share from %s' %}
{% if (run_query(unfitted % (var('ease_items'), ref('item_stats')))[0].share or 0) > 0.2 and var('ease_borrowed') %}
with visited as (
    select
        own.item_id,
        own.popularity_rank,
        other.popularity_rank as other_rank,
        neighbours.other_id,
        neighbours.similarity,
        neighbours.rank
    from {{ ref('covisit.neighbours') }} as neighbours
    inner join {{ ref('item_stats') }} as own on neighbours.item_id = own.item_id
    inner join {{ ref('item_stats') }} as other on neighbours.other_id = other.item_id
    where neighbours.rank <= {{ var('ease_borrowed') }} and own.popularity_rank > {{ var('ease_items') // 2 }}
),

-- The rarer half of the fitted items have both weights and neighbours, which gives the rate between them.
scale as (
    select coalesce(sum(weights.weight) / sum(visited.similarity), 1)::float as factor
    from visited
    left join {{ ref('ease.weights') }} as weights
        on visited.popularity_rank = weights.popularity_rank and visited.other_rank = weights.other_rank
    where greatest(visited.popularity_rank, visited.other_rank) <= {{ var('ease_items') }}
)

select
    visited.item_id,
    visited.other_id,
    (visited.similarity * scale.factor)::float::double as similarity,
    visited.rank
from visited
cross join scale
where visited.popularity_rank > {{ var('ease_items') }} and visited.rank <= {{ var('ease_neighbours') }}
{% else %}
select
    item_id,
    item_id as other_id,
    0::double as similarity,
    0 as rank
from {{ ref('item_stats') }}
where false
{% endif %}
