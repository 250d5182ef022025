-- What kind of data this is: its scale, its ids and the inputs it has. One row.
{{ config(materialized='table') }}
{% set enough = 'greatest(1, %s::double * seen.n_rows)' % var('least_filled') %}
with used as (
    select
        rating,
        count(*) as n,
        min(rated_at) as first_rated_at,
        max(rated_at) as last_rated_at,
        count(rated_at) as n_timed,
        count(basket_id) as n_in_baskets,
        bool_or(review is not null) as has_reviews
    from {{ ref('events') }}
    group by rating
),

-- Surveys write -9 or -99 for no answer. A scale that reached so far would have steps on the way, or go as far up.
codes as (
    select
        bool_and(rating >= -3 or rating in (-7, -8, -9, -77, -88, -97, -98, -99, -998, -999, -9999))
        and max(rating) >= -3 and max(rating) <> -min(rating) as are_used
    from used
    where rating is not null
),

cumulative as (
    select
        rating,
        n,
        sum(n) over (order by rating) / sum(n) over () as percentile
    from used
    cross join codes
    where rating >= -3 or (rating < -3 and not codes.are_used)
),

spread as (
    select
        min(rating) as least_given,
        max(rating) as most_given,
        min(rating) filter (where percentile >= 0.999) as most_usual,
        sum(rating * n) / sum(n) as mean,
        bool_and(rating = floor(rating)) as is_whole
    from cumulative
),

scale as (
    select
        *,
        -- A stray 50 among stars must not stretch the scale, nor a file of fours and fives shrink it.
        coalesce(
            nullif({{ var('rating_max') }}, 0)::double,
            case when most_given > 1.5 * most_usual and most_usual > 0 then most_usual else most_given end
        ) as highest,
        least(least_given, case when is_whole then ceil(highest / 5) else highest / 5 end) as lowest
    from spread
)

select
    scale.lowest,  -- The bottom of the rating scale.
    scale.highest,  -- The top of the rating scale.
    coalesce(scale.lowest + 0.35 * (scale.highest - scale.lowest), 0) as neutral,  -- Less than this is a dislike.
    coalesce(scale.lowest + 0.75 * (scale.highest - scale.lowest), 0) as liked_from,  -- This or more is a like.
    -- Counts are whole numbers that pile up at the bottom of a long range.
    coalesce(
        case {{ var('rating_kind') | literal }}
            when 'counts' then false
            when 'stars' then scale.highest > scale.lowest
            else
                2 * seen.n_rated >= seen.n_rows
                and (scale.least_given < scale.most_given or scale.most_given > 1)
                and not (scale.is_whole and scale.highest > 5 and scale.mean - scale.least_given < scale.highest / 6)
        end,
        false
    ) as has_stars,  -- False for purchases, clicks and play counts.
    seen.first_rated_at,
    seen.last_rated_at,
    coalesce(seen.n_timed >= {{ enough }} and seen.first_rated_at < seen.last_rated_at, false)
        as has_times,  -- Whether times order the ratings.
    coalesce(seen.n_in_baskets >= {{ enough }}, false) as has_baskets,  -- Whether enough rows name an order or basket.
    seen.n_rows,  -- Rows of events.
    seen.n_rated,  -- Those with a rating.
    seen.n_timed,  -- Those with a time.
    seen.n_in_baskets,  -- Those that name an order or basket.
    exists (select 1 from recsys_raw.tags)
    or (select count(description) > 0 from recsys_raw.items)
    or coalesce(seen.has_reviews, false) as has_text,  -- Whether there are tags, reviews or descriptions.
    typeof((select min(user_id) from recsys_raw.added)) as user_id_type,  -- BIGINT or VARCHAR.
    typeof((select min(item_id) from recsys_raw.added)) as item_id_type  -- BIGINT or VARCHAR.
from scale
cross join (
    select
        min(first_rated_at) as first_rated_at,
        max(last_rated_at) as last_rated_at,
        sum(n)::bigint as n_rows,
        sum(case when rating is null then 0 else n end)::bigint as n_rated,
        sum(n_timed)::bigint as n_timed,
        sum(n_in_baskets)::bigint as n_in_baskets,
        bool_or(has_reviews) as has_reviews
    from used
) as seen
