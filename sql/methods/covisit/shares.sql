-- The part of each item's raters whose visits are counted. One row per rated item.
{{ sample_shares(ref('item_stats'), var('covisit_ratings')) }}
