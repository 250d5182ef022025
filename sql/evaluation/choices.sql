-- The ratings, each at the time a list could have foretold it. One row per user and item.
{{ config(materialized='ephemeral') }}
-- A list leaves out what its user has had, so that is the first time. With include_rated it is the latest.
with earlier as (
    select
        events.user_id,
        events.item_id,
        min(events.rated_at) as first_at,
        count(events.rated_at) = count(*) as are_timed
    from {{ ref('events') }} as events
    semi join {{ ref('superseded') }} as superseded
        on events.user_id = superseded.user_id and events.line = superseded.line
    where {{ not var('include_rated') }}
    group by events.user_id, events.item_id
)

select
    ratings.user_id,
    ratings.item_id,
    ratings.rating,
    case when coalesce(earlier.are_timed, true) then least(ratings.rated_at, earlier.first_at) end as rated_at
from {{ ref('ratings') }} as ratings
left join earlier on ratings.user_id = earlier.user_id and ratings.item_id = earlier.item_id
