-- The method's terms in one shape, whatever they stand for. One row per user, item and term.
{{ config(materialized='ephemeral') }}
{% set is_item = method.term == 'item' %}
select
    user_id,
    item_id,
    '{{ method.name }}' as method,
    {{ 'term' if is_item else 'null' }}::{{ id_type('item') }} as rated_id,
    {{ 'null::varchar' if is_item else 'term' }} as phrase,  -- Made text by its readers, for the few rows they keep.
    {{ method.reason | literal }} as wording,
    contribution
from {{ ref(method.name ~ '.terms') }}
