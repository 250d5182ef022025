-- Slow unless filtered on user_id. The user's rated neighbours of each item asked. One row per pair and neighbour.
select
    asked.user_id,
    asked.item_id,
    residuals.item_id as term,
    neighbours.similarity * neighbours.similarity as weight,  -- The square of the two items' similarity.
    residuals.value  -- The user's residual for the neighbour.
from {{ ref('predict.asked') }} as asked
-- Inner joins would do, but the optimiser then builds its hash table of every pair times every rating.
left join {{ ref('predict.neighbours') }} as neighbours on asked.item_id = neighbours.item_id
inner join {{ ref('predict.residuals') }} as residuals
    on asked.user_id = residuals.user_id and neighbours.other_id is not distinct from residuals.item_id
