-- What a list may hold besides a method's offers: repeats, then the most boosted items. One row per offer.
{{ config(materialized='ephemeral') }}
with boosted as (
    select
        users.user_id,
        most_lifted.*
    from {{ ref('users') }} as users
    cross join (
        select
            boosts.item_id,
            boosts.reason
        from {{ ref('boosts') }} as boosts
        anti join {{ ref('barred_items') }} as barred on boosts.item_id = barred.item_id
        where boosts.lift > 0
        order by boosts.lift desc, boosts.item_id
        limit 100
    ) as most_lifted
)

select
    user_id,
    item_id,
    n_times as score,
    'repeat' as method,
    reason,
    2000000 as place
from {{ ref('repeats') }}

union all

select
    user_id,
    item_id,
    0 as score,
    'boost' as method,
    reason,
    3000000 as place
from ({{ still_open('boosted') }})
