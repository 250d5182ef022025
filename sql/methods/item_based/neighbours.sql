-- Slow as a view, unless filtered on item_id. The items most like each common item. One row per pair.
{% set kind = 'table' if var('item_based_neighbours') else 'view' %}
{{ config(materialized=kind, coded=true, keys=common_item_ids(), slices=slices_of(8000, 24)) }}
{% set agreeing = agreement('correlations.correlation', var('item_based_trust')) %}
with shrunk as (
    select
        correlations.item_id,
        other.popularity_rank,
        {{ agreeing }} * pow(
            correlations.n_shared / (correlations.sample_share * sqrt(own.n_ratings * other.n_ratings) + 10),
            {{ var('item_based_overlap_power') }}
        ) as similarity
    from {{ ref('item_based.correlations') }} as correlations
    inner join {{ ref('item_stats') }} as own on correlations.item_id = own.item_id
    inner join {{ ref('item_stats') }} as other on correlations.other_id = other.item_id
    where {{ agreeing }} is not null
)

{{ nearest_items('shrunk', var('item_based_neighbours'), 'popularity_rank') }}
