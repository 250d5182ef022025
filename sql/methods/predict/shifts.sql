-- Slow unless filtered on user_id. Each rated item's part in a weighted average of residuals. One row per term.
select
    witnesses.user_id,
    witnesses.item_id,
    witnesses.term,
    witnesses.weight * witnesses.value / estimates.total_weight as contribution
from {{ ref('predict.witnesses') }} as witnesses
inner join {{ ref('predict.estimates') }} as estimates
    on witnesses.user_id = estimates.user_id and witnesses.item_id = estimates.item_id
