-- A fixed draw from [0, 1), by which the fits sample users. One row per user.
{{ config(materialized='table') }}
select
    user_id,
    {{ draw('user_id') }} as draw  -- From 0 to 1. Stored, as hashing a text id is slow.
from {{ ref('user_stats') }}
