{# How many candidates each member brings: more for a long list, which would otherwise end in the fallback. #}
{% macro blend_depth() -%}
    case
        when {{ within(option('n'), var('hybrid_long_list')) }} then {{ var('hybrid_depth') }}
        else greatest({{ var('hybrid_depth') }}, {{ option('n') }})
    end
{%- endmacro %}

{# A member's `model` as the hybrid runs it: to the hybrid's depth and, for some, on short histories alone. #}
{% macro in_blend(member, model) -%}
    {%- set swaps = {} -%}
    {%- if member.short_histories_only -%}
        {%- set short = ref('hybrid.short_histories') -%}
        {%- set swaps = dict(users=short, history=only_for(short, ref('history'))) -%}
    {%- endif -%}
    {{ ref(member.name ~ '.' ~ model, depth=blend_depth(), **swaps) }}
{%- endmacro %}
