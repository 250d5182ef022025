-- Slow for some methods unless filtered on user_id. Each user's score for one item, which audience() ranks.
{{ config(materialized='macro', schema='recsys_staging', parameters='for_item, ' ~ audience_method()) }}
select
    scores.user_id,
    scores.score
from query(format('from {}.scores', {{ checked_method('method') }})) as scores
where scores.item_id = {{ as_id('for_item', 'item') }} and scores.score > 0
