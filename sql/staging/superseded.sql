-- Ratings that the same user's later rating of the same item replaced. One row per replaced line.
{{ config(materialized='table', follows_add=true) }}
with repeated as (
    select
        user_id,
        item_id
    from {{ ref('events') }}
    group by user_id, item_id
    having count(*) > 1
)

select
    repeated.user_id,
    events.item_id,
    events.line
from {{ ref('events') }} as events
inner join repeated on events.user_id = repeated.user_id and events.item_id = repeated.item_id
qualify
    row_number() over (
        partition by repeated.user_id, events.item_id order by events.rated_at desc nulls last, events.line desc
    ) > 1
