-- Each member's scores, worked out together since one plan is quicker than several. One row per member, user and item.
{{ config(materialized='ephemeral') }}
{% set terms %}(
    {%- for member in members() %}
    select user_id, {{ loop.index }}::tinyint as member, item_id, contribution from {{ in_blend(member, 'terms') }}
    {% if not member.similar_factor %}where not {{ stands_for_an_item('user_id') }}{% endif %}
    {{ '' if loop.last else 'union all' }}
    {%- endfor %}
){% endset %}
{{ scores_from(terms, per='user_id, member') }}
