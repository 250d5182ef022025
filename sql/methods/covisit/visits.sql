-- What each user did not dislike, in order; with no times, what each basket holds. One row per trail and item.
{% if fact('has_baskets') and not fact('has_times') %}
{{ config(materialized='table') }}
select
    basket_id as trail,  -- The user, or with no times the basket.
    user_id,
    item_id,
    row_number() over (partition by basket_id order by lot)::integer as age
from {{ ref('baskets') }}
left join {{ ref('lots') }} using (item_id)
{% else %}
select
    user_id as trail,  -- The user, or with no times the basket.
    user_id,
    item_id,
    rated_at,
    age
from {{ ref('timelines') }}
where {{ liking('rating') }} > 0
{% endif %}
