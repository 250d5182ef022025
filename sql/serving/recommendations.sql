-- Slow unless filtered on user_id. Each user's list by this method. One row per user and rank.
select
    picks.user_id,
    picks.rank,
    picks.item_id,
    items.title,
    items.year,
    items.genres,
    round(picks.score, 9) + 0 as score,
    picks.method,
    coalesce(picks.reason, reasons.reason, {{ method.otherwise | literal }}) as reason
from {{ ref(method.name ~ '.picks') }} as picks
inner join {{ ref('items') }} as items on picks.item_id = items.item_id
left join {{ reasons_if_wanted(method) }} as reasons
    on picks.user_id = reasons.user_id and picks.item_id = reasons.item_id
order by picks.user_id, picks.rank
