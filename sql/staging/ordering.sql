-- Whether times tell which of a user's ratings are the latest, going by about 2,000 users. One row.
{{ config(materialized='ephemeral') }}
with sittings as (
    select
        count(*) as n_ratings,
        sum(count(*)) over (partition by ratings.user_id) as n_in_history
    from {{ ref('ratings') }} as ratings
    inner join {{ subquery('draws') }} as draws on ratings.user_id = draws.user_id
    where {{ fact('has_times') }} and draws.draw < 2000 / (select count(*) + 1 from {{ ref('user_stats') }})
    group by ratings.user_id, ratings.rated_at
)

select
    coalesce(sum(n_ratings) filter (where n_ratings <= least(15, n_in_history - 1)) / sum(n_ratings) > 0.25, false)
        as is_known  -- False with no times, or if three quarters of the ratings come over 15 at a time, or all at once.
from sittings
where n_in_history > 1
