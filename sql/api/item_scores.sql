-- Slow for some methods unless filtered on user_id. Each user's score for one item, which audience() ranks.
{{ config(materialized='macro', schema='recsys_staging', parameters='for_item, ' ~ audience_method()) }}
{% set item = as_id('for_item', 'item') %}
{# A method that scores only as many items as a list needs is left no other item to choose. -#}
{% set others = '(select item_id from %s where item_id <> %s)' % (ref('item_stats'), item) %}
{% set everyone = '(select user_id, %s as item_id from %s)' % (item, ref('users')) %}
{% set choosy = served_methods() | selectattr('stops_short') | map(attribute='name') | list %}
with listed as (  -- noqa: ST03
    select user_id, item_id, score
    from query(format('from {}.scores', {{ checked_method('method') }}))
)
{%- for name in choosy %},

by_{{ name }} as (  -- noqa: ST03
    {%- if name == 'predict' %}
    -- Asked for the item outright, it is twenty times as fast.
    select user_id, item_id, prediction as score
    from {{ subquery('predict.estimates', **{'predict.asked': everyone}) }}
    {%- else %}
    select user_id, item_id, score
    from {{ subquery(name ~ '.scores', barred_items=others) }}
    {%- endif %}
)
{%- endfor %}

select
    scores.user_id,
    scores.score
from query_table(case when method in {{ (choosy or ['']) | literal }} then 'by_' || method else 'listed' end) as scores
where scores.item_id = {{ item }} and scores.score > 0
