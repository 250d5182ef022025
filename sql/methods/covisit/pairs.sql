-- Slow unless filtered on item_id. How often two items are visited close together. One row per pair.
{% set window = var('covisit_window') %}
{% set back = (window + 2) // 3 %}
-- A window lies within a few blocks of the trail, so an equi-join finds it: the cost is linear in the ratings.
with sampled as (
    select
        visits.trail,
        visits.item_id,
        visits.age,
        {%- if fact('has_times') %}
        visits.rated_at,
        {%- endif %}
        unnest(range(greatest(visits.age - {{ window }}, 0) // 32, (visits.age + {{ back }}) // 32 + 1)) as block
    from {{ ref('covisit.visits') }} as visits
    inner join {{ ref('covisit.shares') }} as shares on visits.item_id = shares.item_id
    inner join {{ ref('draws') }} as draws on visits.user_id = draws.user_id
    where draws.draw < shares.sample_share
)

select
    sampled.item_id,
    other.item_id as other_id,
    sum(
        {%- if fact('has_times') %}
        case
            when other.rated_at = sampled.rated_at then 1  -- Neither came first.
            when other.age < sampled.age then 1 - (sampled.age - other.age - 1) / {{ window }}
            else {{ var('covisit_backward') }} * (1 - (other.age - sampled.age - 1) / {{ back }})
        end
        {%- else %}
        1
        {%- endif %}
    ) as visits  -- Visits together in the sample, the nearer counting more.
from {{ ref('covisit.visits') }} as other
inner join sampled on other.trail = sampled.trail and other.age // 32 = sampled.block
where sampled.age - other.age between -{{ back }} and {{ window }} and sampled.age <> other.age
group by sampled.item_id, other.item_id
