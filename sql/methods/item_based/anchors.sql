-- Slow unless filtered on user_id. Each user's best rated common items. One row per user and anchor.
with best as (
    select
        history.user_id,
        history.item_id,
        {{ rating_weight('history', 'item_based') }} as strength
    from {{ ref('history') }} as history
    inner join {{ ref('common_items') }} as common on history.item_id = common.item_id
    qualify
        row_number() over (
            partition by history.user_id order by strength desc, history.rated_at desc, history.item_id
        ) <= {{ var('item_based_anchors') }}
)

select
    user_id,
    item_id,
    coalesce(strength / nullif(sum(abs(strength)) over (partition by user_id), 0), 1)
        as weight  -- Its part of all the user's anchors. Negative for a dislike.
from best
