-- Timelines in stretches of 200 items, sampled down to session_pairs pairs. One row per stretch and item.
with share as (
    select {{ var('session_pairs') }} / sum(n_ratings * least(n_ratings, 200)) as sample_share
    from {{ ref('user_stats') }}
)

select
    hash(timelines.user_id, timelines.age // 200) as session_id,  -- The stretch.
    stats.popularity_rank,
    -- Quarters add up exactly, so the fit does not depend on the order of the rows.
    case
        when {{ is_liked('timelines.rating') }} then 1
        else {{ var('session_unliked_weight') }}
    end::float as weight  -- 1 for a like, less for any other rating.
from {{ ref('timelines') }} as timelines
inner join {{ ref('item_stats') }} as stats on timelines.item_id = stats.item_id
inner join {{ ref('draws') }} as draws on timelines.user_id = draws.user_id
cross join share
where draws.draw < share.sample_share
