-- What each user keeps buying, when their own items are let back in. One row per user and repeated item.
select
    superseded.user_id,
    superseded.item_id,
    count(*) + 1 as n_times,  -- How often they chose it.
    count(*) / max(count(*)) over (partition by superseded.user_id) as lift  -- 1 for their most repeated item.
from {{ ref('superseded') }} as superseded
inner join {{ ref('users') }} as users on superseded.user_id = users.user_id
anti join {{ ref('barred_items') }} as barred on superseded.item_id = barred.item_id
-- With stars, a repeat is a change of mind.
where superseded.is_repeat and {{ option('include_rated') }} and {{ not fact('has_stars') }}
group by superseded.user_id, superseded.item_id
