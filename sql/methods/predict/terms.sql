-- Slow unless filtered on user_id. The biases (term NULL) and each rated item's part. One row per user, item and term.
select
    user_id,
    item_id,
    null as term,
    -- The biases give way, so that the terms add up to a rating on the scale.
    prediction - shift as contribution
from {{ ref('predict.estimates') }}

union all

select * from {{ ref('predict.shifts') }}
