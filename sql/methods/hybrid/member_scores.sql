-- Each member's scores, checked against the history all at once. One row per member, user and item.
{{ config(materialized='ephemeral') }}
with summed as (
    {%- for member in members() %}
    select
        {{ loop.index }}::tinyint as member,
        *
    from ({{ sums_of(in_blend(member, 'terms')) }})
    {% if not member.similar_factor %}where not {{ stands_for_an_item('user_id') }}{% endif %}
    {{ '' if loop.last else 'union all' }}
    {%- endfor %}
)

{{ still_open('summed') }} and {{ counts_as_score('summed.score') }}
