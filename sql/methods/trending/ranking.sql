-- Every item by its recent likes. One row per item.
{{ config(materialized='table') }}
{% set latest = '(select epoch_ms(last_rated_at) from %s)' % ref('facts') %}
with hourly as (
    select
        ({{ latest }} - epoch_ms(rated_at)) // 3600000 as hours_ago,
        count(*) as n_ratings
    from {{ ref('ratings') }}
    where rated_at is not null
    group by hours_ago
),

marks as (
    select
        min(hours_ago) filter (where later >= total / 100) as hundredth,
        min(hours_ago) filter (where later >= total / 10) as tenth
    from (
        select
            hours_ago,
            sum(n_ratings) over (order by hours_ago) as later,
            sum(n_ratings) over () as total
        from hourly
    ) as counted
),

pace as (
    select
        min(hourly.hours_ago) as present,
        coalesce(
            nullif({{ var('trending_half_life_days') }}, 0) * 24, min(marks.tenth) - min(hourly.hours_ago) + 1
        )::double as half_life
    from hourly
    cross join marks
    -- A few ratings long after the rest, such as one added today to old data, do not move the present.
    where hourly.hours_ago >= marks.hundredth - (marks.tenth - marks.hundredth)
),

faded as (
    select
        ratings.item_id,
        sum(pow(
            0.5, greatest(0, ({{ latest }} - epoch_ms(ratings.rated_at)) / 3600000 - pace.present) / pace.half_life
        )) as recent_likes
    from {{ ref('ratings') }} as ratings
    cross join pace
    where {{ is_liked('ratings.rating') }} and ratings.rated_at is not null
    group by ratings.item_id
),

scored as (
    select
        popular.item_id,
        round(coalesce(faded.recent_likes, 0), 9) as score,
        case
            when faded.recent_likes >= 3 then 'Trending: {{ "liked" if fact("has_stars") else "chosen" }} often lately'
            else popular.term
        end as term
    from {{ ref('popular.ranking') }} as popular
    left join faded on popular.item_id = faded.item_id
)

{{ ranking('scored') }}
