-- How many baskets are mined, and how many of them a rule needs. One row.
{{ config(materialized='table') }}
{% set support = var('rules_min_support') %}
select
    count(*) as n_baskets,
    -- With no support given, enough baskets that a rule is unlikely to be chance.
    ceil(case when {{ support }} > 0 then count(*) * {{ support }} else 1.5 * ln(count(*) + 1) end)::bigint
        as least_count  -- The fewest baskets that make a set of items frequent.
from {{ ref('rules.contents') }}
where n_more_popular = 0
