-- Each user's ratings, latest first. One row per user and item.
{{ config(materialized='table' if var('store_timelines') else 'view', follows_add=true) }}
{{ config(keys='select user_id from ' ~ ref('user_stats'), slices=slices_of_users()) }}
{% set time = 'given.rated_at' if fact('has_times') else 'null::timestamp' %}
select
    given.user_id,
    given.item_id,
    given.rating,
    {{ time }} as rated_at,
    -- One integer sorts much faster than two: the millisecond, then the item's lot. With no time, the best come first.
    row_number() over (
        partition by given.user_id
        order by
            greatest(-4300000000000, least(4300000000000, coalesce(
                epoch_ms({{ time }}), 4000000000000 + (1000 * coalesce(given.rating, given.quantity, 0))::bigint
            ))) * 2097152 - coalesce(lots.lot, 0) desc
    )::integer - 1 as age
from {{ ref('ratings') }} as given
left join {{ ref('lots') }} as lots on given.item_id = lots.item_id
