-- The rows of similar_items in one query, for an engine without macros. One row per item and rank.
{{ config(materialized='ephemeral') }}
{# Each item stands in for a user who loves it and has rated nothing else, as in similar_to_many. #}
{% set users -%}
    (
        select {{ stranger('popularity_rank') }} as user_id, item_id, 1 as n_ratings
        from {{ ref('item_stats') }}
        where {{ within('popularity_rank', var('mart_items')) }}
    )
{%- endset %}
{% set history -%}
    (
        select
            user_id, item_id, {{ fact('highest') if fact('has_stars') else 'null' }}::double as rating,
            null::timestamp as rated_at, 0 as age
        from {{ users }}
    )
{%- endset %}
select
    liked.item_id,
    picks.rank,
    picks.item_id as similar_item_id,
    items.title,
    items.year,
    items.genres,
    round(picks.score, 9) + 0 as score,
    picks.method
from {{ ref(chosen('similar_method') ~ '.picks', users=users, history=history, include_rated=false) }} as picks
inner join {{ users }} as liked on picks.user_id = liked.user_id
inner join {{ ref('items') }} as items on picks.item_id = items.item_id
