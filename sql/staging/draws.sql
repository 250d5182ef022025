-- A fixed draw from [0, 1), by which the fits sample users. One row per user.
select
    user_id,
    {{ draw('user_id') }} as draw  -- Worked out once a user, as hashing a text id for every rating is slow.
from {{ ref('user_stats') }}
