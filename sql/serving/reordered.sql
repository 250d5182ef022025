-- The offers with repeats and boosts lifted, and look-alikes pushed down. One row per user and item.
{{ config(materialized='ephemeral') }}
{% set best_first = 'lifted.merit desc, lifted.place, lifted.item_id' %}
with pool as (
    select *
    from (
        select * from {{ ref(method.name ~ '.offers') }}
        union all
        select * from {{ ref('extra_offers') }}
    )
    qualify row_number() over (partition by user_id, item_id order by place) = 1
),

lifted as (
    select
        pool.*,
        repeats.reason as habit,
        4 * coalesce(repeats.lift, 0) as by_habit,
        -- A share of the user's best score. Scores from a later method are on another scale, and count as 0.
        coalesce(boosts.lift, 0) + by_habit + case
            when pool.method = arg_min(pool.method, pool.place) over whole_list and pool.score > 0
                then pool.score / arg_min(pool.score, pool.place) over whole_list
            else 0
        end as merit
    from pool
    left join {{ ref('boosts') }} as boosts on pool.item_id = boosts.item_id
    left join {{ ref('repeats') }} as repeats on pool.user_id = repeats.user_id and pool.item_id = repeats.item_id
    window whole_list as (partition by pool.user_id)
),

diversified as (
    select
        lifted.*,
        -- Each better item from the same series takes `diversity` off; each with the same genres, a quarter of it.
        case
            when {{ option('diversity') }} = 0 then lifted.merit
            else (lifted.merit + 1e-9) * pow(
                1 - {{ option('diversity') }} * 0.999,
                row_number() over (partition by lifted.user_id, series.series order by {{ best_first }})
                + row_number() over (partition by lifted.user_id, series.genres order by {{ best_first }}) / 4
            )
        end as adjusted
    from lifted
    left join {{ ref('series') }} as series
        on lifted.item_id = series.item_id and {{ option('diversity') }} > 0
)

select
    user_id,
    item_id,
    score,
    method,
    case when 2 * by_habit > merit then habit else reason end as reason,
    row_number() over (partition by user_id order by adjusted desc, place, item_id) as place
from diversified
