-- Slow unless filtered on item_id. One user's ratings of two common items. One row per pair of ratings.
select
    item_id,
    other_id,
    value as rating,
    other_value as other_rating,  -- The same user's stars for the other item.
    sample_share
from ({{ co_ratings(ref('item_based.paired'), in_stretches=var('item_based_pairs')) }})
