-- Ratings that the same user's later rating of the same item replaced. One row per replaced line.
{{ config(materialized='table', follows_add=true) }}
-- Only a sieve: a hash takes far less memory than two text ids.
with repeated as (
    select hash(user_id, item_id) as pair
    from {{ ref('events') }}
    group by pair
    having count(*) > 1
)

select
    events.user_id,
    events.item_id,
    events.line,
    (events.basket_id is null and (events.rated_at is null or {{ not fact('has_times') }}))
    or row_number() over (
        partition by events.user_id, events.item_id, events.rated_at, events.basket_id order by events.line desc
    ) = 1 as is_repeat  -- False if a later row has the same time and basket, as when a row arrives twice.
from {{ ref('events') }} as events
inner join repeated on hash(events.user_id, events.item_id) = repeated.pair
qualify
    row_number() over (
        partition by events.user_id, events.item_id
        order by {{ 'events.rating is null,' if fact('has_stars') }} events.rated_at desc nulls last, events.line desc
    ) > 1
