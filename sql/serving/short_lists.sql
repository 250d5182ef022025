-- Slow unless filtered on user_id. Users for whom the method found too few items. One row per user.
-- Counted in a union, because a filter on one user would not get through an anti join to the candidates.
select
    user_id,
    max(n_ratings) as n_ratings
from (
    select user_id, n_ratings from {{ ref('users') }}
    union all
    select user_id, null as n_ratings from {{ ref(method.name ~ '.candidates') }}
)
group by user_id
having count(*) <= {{ drawn_on() }}
