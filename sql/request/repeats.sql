-- What each user keeps buying, when their own items are let back in. One row per user and repeated item.
{# Where hardly a row is a repeat and none is in an order, as with play counts, the quantity is the number of times. #}
{% set is_tallied = not (fact('has_stars') or fact('has_baskets')) and repeats_per_rating() | float < 0.01 %}
with again as (
    select
        chosen.user_id,
        chosen.item_id,
        {{ 'max(try_cast(ceil(chosen.quantity) as bigint)) - 1' if is_tallied else 'count(*)' }} as n
    from {{ ref('ratings' if is_tallied else 'superseded') }} as chosen
    inner join {{ ref('users') }} as users on chosen.user_id = users.user_id
    anti join {{ ref('barred_items') }} as barred on chosen.item_id = barred.item_id
    -- With stars, a repeat is a change of mind.
    where
        {{ 'chosen.quantity > 1' if is_tallied else 'chosen.is_repeat' }}
        and {{ option('include_rated') }} and {{ not fact('has_stars') }}
    group by chosen.user_id, chosen.item_id
)

select
    user_id,
    item_id,
    n + 1 as n_times,  -- How often they chose it.
    n / max(n) over (partition by user_id) as lift  -- 1 for their most repeated item.
from again
