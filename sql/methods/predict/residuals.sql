-- Slow unless filtered on user_id. What the biases leave unexplained of each rating. One row per user and item.
select
    history.user_id,
    history.item_id,
    history.age,
    biases.spread,  -- How far the user's ratings scatter.
    history.rating - {{ expected_rating('baselines', 'biases') }} as value  -- The rating less both biases.
from {{ ref('history') }} as history
inner join {{ ref('predict.baselines') }} as baselines on history.item_id = baselines.item_id
inner join {{ ref('predict.user_biases') }} as biases on history.user_id = biases.user_id
where history.rating is not null
