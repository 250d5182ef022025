-- The items most visited with each item, for their popularity. One row per item and neighbour.
{# Each slice reads every timeline, while the sample stays the same size: the more ratings, the fewer slices pay. #}
{% set pairs = run_query('select sum(n_ratings * least(n_ratings, 40)) as n from ' ~ ref('user_stats'))[0].n or 0 %}
{% set slices = slices_of(8000, [24, 12000000 // total_ratings() | int, pairs | int // 600000] | min) %}
{{ config(materialized='table', coded=true, keys='select item_id from ' ~ ref('item_stats'), slices=slices) }}
with scales as (
    select
        item_id,
        popularity_rank,
        sample_share,
        pow(n_ratings + 20, {{ var('covisit_popularity') - 1 }}) as as_source,
        n_ratings,
        pow((n_likes + 2.5) / (n_ratings + 5), {{ var('covisit_quality') }}) as quality
    from {{ ref('item_stats') }}
    inner join {{ ref('covisit.shares') }} using (item_id)
),

normalised as (
    select
        pairs.item_id,
        other.popularity_rank,
        -- Scaling a sample up would turn one chance visit into many, so the smaller it is, the more is taken off.
        (pairs.visits - 2 * (1 - own.sample_share)) / own.sample_share * own.as_source * other.quality
        / pow(other.n_ratings + 20 / own.sample_share, {{ var('covisit_popularity') }}) as similarity
    from {{ ref('covisit.pairs') }} as pairs
    inner join scales as own on pairs.item_id = own.item_id
    inner join scales as other on pairs.other_id = other.item_id
    where pairs.visits > 2 * (1 - own.sample_share)
)

{{ nearest_items('normalised', var('covisit_neighbours'), 'popularity_rank') }}
order by item_id, rank
