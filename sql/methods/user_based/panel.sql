-- The raters through whom each item finds neighbours. One row per item and rater.
{% set cap = var('user_based_raters') %}
{{ config(materialized='table' if cap else 'view') }}
select
    ratings.item_id,
    ratings.user_id as neighbour_id,
    ratings.rating
from {{ ref('ratings') }} as ratings
{%- if cap %}
inner join {{ ref('common_items') }} as common on ratings.item_id = common.item_id
inner join {{ ref('draws') }} as draws on ratings.user_id = draws.user_id
-- One draw per user, so that the same users stand for many items and their overlaps survive.
where draws.draw < {{ cap }} / common.n_ratings
order by ratings.item_id
{%- endif %}
