-- Each user's list, before its reasons. One row per user and rank.
{{ config(materialized='ephemeral') }}
select
    user_id,
    item_id,
    score,
    method,
    reason,
    row_number() over (partition by user_id order by place)::integer as rank
from {{ if_reordering(method.name ~ '.reordered', otherwise=method.name ~ '.offers') }}
qualify rank <= {{ option('n') }}
