-- How far the boost column lifts each item: from 0 for its lowest value to boost_weight. One row per item.
{{ config(materialized='ephemeral') }}
select
    boosted.item_id,
    concat('Promoted for its ', {{ option('boost') }}) as reason,
    case
        when {{ option('boost_weight') }} < 0 then error('boost_weight must be at least 0.')
        else {{ option('boost_weight') }}
    end * (boosted.amount - min(boosted.amount) over everything)
    / nullif(max(boosted.amount) over everything - min(boosted.amount) over everything, 0) as lift
from query(format(
    'select item_id, {}::double as amount from {{ ref("items") }}',
    coalesce('"' || replace(nullif({{ option('boost') }}, ''), '"', '""') || '"', 'null')
)) as boosted
where {{ option('boost') }} is not null and isfinite(boosted.amount)
window everything as (partition by true)
