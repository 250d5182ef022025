-- What each user may buy again, when their own items are let back in. One row per user and item.
{# Where hardly a row is a repeat and none is in an order, as with play counts, the quantity is the number of times. #}
{% set several = 'select user_id, item_id, quantity from %s where quantity > 1' %}
{% set is_tallied = not (fact('has_stars') or fact('has_baskets'))
    and run_query(several % subquery('ratings') ~ ' limit 1')
    and repeats_per_rating(only_loaded=true) | float < 0.01 %}
with chosen as (
    select user_id, item_id, null::double as quantity
    from {{ ref('superseded') }}
    -- With stars, a repeat is a change of mind. Among tallies with no times, it is a new total.
    where is_repeat and {{ not fact('has_stars') and (fact('has_times') or not is_tallied) }}
    {%- if is_tallied %}
    union all
    {{ several % ref('ratings') }}
    {%- endif %}
    union all
    select user_id, item_id, 1 as quantity
    from {{ ref('history') }}
    -- Where a fifth of the rows are repeats, as in a shop, what was chosen once is likely to be again.
    where {{ repeats_per_rating() | float > 0.25 }}
),

counted as (
    select
        chosen.user_id,
        chosen.item_id,
        greatest(count(*) - count(chosen.quantity) + 1, max(try_cast(ceil(chosen.quantity) as bigint))) as n_times
    from chosen
    inner join {{ ref('users') }} as users on chosen.user_id = users.user_id
    semi join {{ ref('items') }} as items on chosen.item_id = items.item_id  -- An added item may be new.
    anti join {{ ref('barred_items') }} as barred on chosen.item_id = barred.item_id
    where {{ option('include_rated') }}
    group by chosen.user_id, chosen.item_id
)

select
    user_id,
    item_id,
    n_times,  -- How often they chose it.
    case n_times when 1 then 'You chose it once' else concat('You chose it ', n_times, ' times') end as reason,
    n_times / max(n_times) over (partition by user_id) as lift  -- 1 for their most repeated item.
from counted
