-- Slow unless filtered on user_id. How far above the baselines each user rates. One row per user.
{% set quarter_of_scale = (fact('highest') - fact('lowest')) / 4 %}
select
    history.user_id,
    sum(history.rating - baselines.baseline) / (count(*) + {{ var('predict_user_damping') }})
        as bias,  -- In stars, damped towards 0.
    stddev_pop(history.rating - baselines.baseline) as spread,  -- How far the ratings scatter about that.
    avg(baselines.baseline) as usual_baseline,  -- The mean baseline of what the user rated.
    regr_sxy(history.rating - baselines.baseline, baselines.baseline)
    / (regr_sxx(history.rating, baselines.baseline) + {{ 20 * quarter_of_scale ** 2 }})
        as slope  -- How the bias grows with an item's baseline. Above 0, the user follows the crowd more than most.
from {{ ref('history') }} as history
inner join {{ ref('predict.baselines') }} as baselines on history.item_id = baselines.item_id
where history.rating is not null
group by history.user_id
