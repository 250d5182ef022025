-- The part of the users whose baskets are mined. A given support is always counted exactly. One row.
{{ config(materialized='table') }}
{% if var('rules_min_support') %}
select 1::double as sample_share  -- From 0 to 1.
{% else %}
select least(1, {{ work_allowed(1) }} / sum(size * size)) as sample_share  -- From 0 to 1.
from (
    select count(*) as size
    from {{ ref('baskets') }}
    group by basket_id
)
{% endif %}
