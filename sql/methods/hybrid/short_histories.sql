-- The users with too few ratings for their neighbours alone to go by. One row per user.
select
    user_id,
    n_ratings
from {{ ref('users') }}
where n_ratings between 1 and {{ var('hybrid_short_history') }} - 1
