-- Slow for some methods unless filtered on user_id. Each user's score for one item, which audience() ranks.
{{ config(materialized='macro', schema='recsys_staging', parameters='for_item, ' ~ audience_method()) }}
{% set item = as_id('for_item', 'item') %}
{# A list by predict scores only the best rated items, but any item can be predicted. #}
{% set can_predict = 'predict' in served() %}
{% set everyone = '(select user_id, %s as item_id from %s)' % (item, ref('users')) %}
with listed as (  -- noqa: ST03
    select user_id, item_id, score
    from query(format('from {}.scores', {{ checked_method('method') }}))
)
{%- if can_predict %},

predicted as (  -- noqa: ST03
    select user_id, item_id, prediction as score
    from {{ subquery('predict.estimates', **{'predict.asked': everyone}) }}
)
{%- endif %}

select
    scores.user_id,
    scores.score
from query_table(case when {{ can_predict }} and method = 'predict' then 'predicted' else 'listed' end) as scores
where scores.item_id = {{ item }} and scores.score > 0
