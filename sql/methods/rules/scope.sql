-- How many baskets are mined, and how many of them a rule needs. One row.
{{ config(materialized='table') }}
{% set support = var('rules_min_support') %}
with sizes as (
    select
        min(user_id) as user_id,
        count(*) as size
    from {{ ref('baskets') }}
    group by basket_id
),

share as (
    -- A given support is always counted exactly.
    select
        case when {{ support }} > 0 then 1 else least(1, {{ work_allowed(1) }} / sum(size * size)) end
            as sample_share
    from sizes
)

select
    any_value(share.sample_share) as sample_share,  -- The part of the users whose baskets are mined.
    count(*) as n_baskets,
    -- With no support given, enough baskets that a rule is unlikely to be chance.
    ceil(case when {{ support }} > 0 then count(*) * {{ support }} else 1.5 * ln(count(*) + 1) end)::bigint
        as least_count  -- The fewest baskets that make a set of items frequent.
from sizes
cross join share
inner join {{ ref('draws') }} as draws on sizes.user_id = draws.user_id
where draws.draw < share.sample_share
