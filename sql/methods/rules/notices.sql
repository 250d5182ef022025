-- Where the mining stopped short of the support asked for. One row per notice.
{{ config(materialized='ephemeral') }}
{% for size in (1, 2, 3) %}
select
    format(
        'Rules with {{ size }} in the antecedent were pruned to fit: {}. To go lower, raise rules_work.',
        case
            when 1.005 * (max(antecedents.n_baskets) + 1) > any_value(scope.n_baskets) then 'any may be missing'
            else format(
                'they are complete from a support of {:.3g}',
                1.005 * (max(antecedents.n_baskets) + 1) / any_value(scope.n_baskets)
            )
        end
    ) as notice
from {{ growing(size) }} as antecedents
cross join {{ ref('rules.scope') }} as scope
where not antecedents.fits and {{ var('rules_min_support') }} > 0
having count(*) > 0

union all
{% endfor %}

select format('Rules come from a sample of {:,} baskets. For exact counts, set rules_min_support.', n_baskets) as notice
from {{ ref('rules.scope') }}
cross join {{ ref('rules.sample') }}
where sample_share < 1
