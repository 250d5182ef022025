{#
    With config(keys=a query of one column, slices=N), DuckDB builds a table one range of that column at a time,
    so that each sort or hash table fits the cache. Every slice scans its input, so their number is capped.
#}
{% macro slices_of(ratings, most) -%}
    {{ [total_ratings() | int // ratings, most] | min }}
{%- endmacro %}

{% macro total_ratings() -%}
    {{ run_query('select coalesce(sum(n_ratings), 1) as n from ' ~ ref('user_stats'))[0].n }}
{%- endmacro %}

{% macro common_item_ids() -%}
    select item_id from {{ ref('item_stats') }} where is_common
{%- endmacro %}
