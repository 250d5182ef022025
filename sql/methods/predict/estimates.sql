-- Slow unless filtered on user_id. Both biases plus a weighted average of residuals. One row per user and item.
with averaged as (
    select
        user_id,
        item_id,
        {{ var('predict_damping') }} + sum(weight) as total_weight,
        sum(weight * value) / ({{ var('predict_damping') }} + sum(weight)) as shift
    from {{ ref('predict.witnesses') }}
    group by user_id, item_id
)

select
    asked.user_id,
    asked.item_id,
    averaged.total_weight,  -- The witnesses' weights, and the damping.
    coalesce(averaged.shift, 0) as shift,  -- The average of their residuals.
    least({{ fact('highest') }}, greatest(
        {{ fact('lowest') }}, {{ expected_rating('baselines', 'biases') }} + coalesce(averaged.shift, 0)
    )) as prediction  -- The rating, kept within the scale.
from {{ ref('predict.asked') }} as asked
inner join {{ ref('predict.baselines') }} as baselines on asked.item_id = baselines.item_id
left join {{ ref('predict.user_biases') }} as biases on asked.user_id = biases.user_id
left join averaged on asked.user_id = averaged.user_id and asked.item_id = averaged.item_id
