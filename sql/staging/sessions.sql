-- Timelines in stretches of 200 items, sampled down to session_pairs pairs. One row per stretch and item.
with voices as (
    select
        user_id,
        n_ratings,
        pow(least(n_ratings, 200) + 5, -{{ var('session_length_power') }}) as voice
    from {{ ref('user_stats') }}
),

totals as (
    select
        {{ var('session_pairs') }} / sum(n_ratings * least(n_ratings, 200)) as sample_share,
        (sum(n_ratings * voice) / sum(n_ratings))::float as usual_voice
    from voices
),

sampled as (
    select
        voices.user_id,
        sqrt(voices.voice / totals.usual_voice) as scale
    from voices
    inner join {{ ref('draws') }} as draws on voices.user_id = draws.user_id
    cross join totals
    where draws.draw < totals.sample_share
)

select
    hash(timelines.user_id, timelines.age // 200) as session_id,  -- The stretch.
    stats.popularity_rank,
    sampled.scale * case when {{ is_liked('timelines.rating') }} then 1 else {{ var('session_unliked_weight') }} end
        as weight  -- About 1 for a like. Less for any other rating, and in a long history.
from {{ ref('timelines') }} as timelines
inner join {{ ref('item_stats') }} as stats on timelines.item_id = stats.item_id
inner join sampled on timelines.user_id = sampled.user_id
