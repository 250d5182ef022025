-- The rating an item gets from an average user. One row per item.
{{ config(materialized='table') }}
{% set damping = var('predict_item_damping') %}
with overall as (
    select sum(mean_rating * n_ratings) / sum(n_ratings) as mean
    from {{ ref('item_stats') }}
    where mean_rating is not null
),

-- An item rated mostly by generous users looks better than it is.
generosity as (
    select
        ratings.user_id,
        sum((ratings.rating - stats.mean_rating) * stats.n_ratings / (stats.n_ratings + 5))
        / (count(*) + {{ var('predict_user_damping') }}) as bias
    from {{ ref('ratings') }} as ratings
    inner join {{ ref('item_stats') }} as stats on ratings.item_id = stats.item_id
    group by ratings.user_id
),

excesses as (
    select
        ratings.item_id,
        sum(ratings.rating - overall.mean - generosity.bias) as excess,
        count(*) as n
    from {{ ref('ratings') }} as ratings
    inner join generosity on ratings.user_id = generosity.user_id
    cross join overall
    group by ratings.item_id
),

-- Rarely rated items tend to be worse, so an item's bias starts on the line through those of all items.
trend as (
    select
        coalesce(avg(excess / n), 0) as usual_bias,
        coalesce(avg(ln(n + 3)), 0) as usual_fame,
        coalesce(regr_sxy(excess / n, ln(n + 3)) / (regr_sxx(excess / n, ln(n + 3)) + 10), 0) as slope
    from excesses
    where n > 1
),

biases as (
    select
        stats.item_id,
        stats.popularity_rank,
        trend.usual_bias + trend.slope * (ln(stats.n_ratings + 3) - trend.usual_fame) as usual,
        coalesce((excesses.excess + {{ damping }} * usual) / (excesses.n + {{ damping }}), usual) as bias
    from {{ ref('item_stats') }} as stats
    left join excesses on stats.item_id = excesses.item_id
    cross join trend
)

select
    biases.item_id,
    (overall.mean + biases.bias)::float::double as baseline,  -- The overall mean plus the item's bias.
    row_number() over (order by baseline desc, biases.popularity_rank)::integer as rank
from biases
cross join overall
order by biases.item_id
