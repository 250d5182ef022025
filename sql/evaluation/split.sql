-- The ratings that are held out of training. One row per user and item.
{{ config(materialized='ephemeral') }}
{% set share = '%s::double' % given('test_share', 0.2) %}{# Rounding decimals is many times slower. #}
with placed as (
    select
        user_id,
        item_id,
        rating,
        rated_at,
        {%- if given('split') == 'latest' %}
        -- Each user has their own order among equal times. With one for all, every basket would give up the same
        -- items, and a method that reads timelines would learn which.
        row_number() over (
            partition by user_id
            -- Item 0 scrambles to 0, which no stirring would move.
            order by rated_at desc, greatest({{ scramble('item_id', 'item') }}, 1) * stir % 2147483647
        ) as place,
        total
    from {{ ref('choices') }}
    inner join (
        select
            user_id,
            n_ratings as total,
            {{ scramble('user_id', 'user') }} % 2147483645 + 2 as stir
        from {{ ref('user_stats') }}
    ) as users using (user_id)
        {%- elif given('split') == 'time' %}
        -- Equal times fall on the same side of the cut.
        count(*) over (order by rated_at desc) as place,
        count(*) over () as total
    from {{ ref('choices') }}
        {%- else %}
        total,
        (draw_order + total - 1 - round({{ given('fold', 0) }} * {{ share }} * total)::bigint) % total + 1 as place
    from {{ ref('shuffled') }}
        {%- endif %}
)

select
    user_id,
    item_id,
    rating,
    rated_at,
    {{ is_liked('rating') }} as is_hit  -- Whether listing it counts as a success.
from placed
-- At least one, as long as one is left to learn from.
where place <= least(total - 1, greatest(1, round({{ share }} * total)))
