-- The terms of every method in the blend. One row per user, item, method and term.
{{ config(materialized='ephemeral') }}
{% for member in members() %}
select user_id, item_id, method, rated_id, phrase::varchar as phrase, wording, contribution
from {{ in_blend(member, 'evidence') }}
{{ '' if loop.last else 'union all' }}
{% endfor %}
