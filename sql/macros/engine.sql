{# What must be said differently to each engine. Write both in DuckDB's dialect: Spark's is translated. #}

{#
    The `n` best rows of each `group` in `relation`, which has `sort_key` and the column `keep`.
    Yields group, keep, `value` (what the key was made from) and rank, and as `largest`, if named, the greatest
    absolute value kept. In DuckDB a heap per group is several times faster than row_number(), which sorts every
    row. Spark cuts each group short before it shuffles.
#}
{% macro top_n(relation, group, keep, value, n, largest=none) -%}
    {%- if engine == 'duckdb' -%}
    select
        {{ group }},
        unnest({{ 'sort_keys' if keep == 'sort_key' else 'kept' }}) as {{ keep }},
        unnest(sort_keys)::float::double as {{ value }},
        {%- if largest %}
        greatest(abs(sort_keys[1]), abs(sort_keys[-1]))::float::double as {{ largest }},
        {%- endif %}
        generate_subscripts(sort_keys, 1)::integer as rank
    from (
        select
            {{ group }},
            {% if keep != 'sort_key' %}arg_max({{ keep }}, sort_key, {{ n or 999999 }}) as kept,{% endif %}
            arg_max(sort_key, sort_key, {{ n or 999999 }}) as sort_keys  -- max() would reserve all n at once.
        from {{ relation }}
        group by {{ group }}
    )
    {%- else -%}
    select *{% if largest %}, max(abs({{ value }})) over (partition by {{ group }}) as {{ largest }}{% endif %}
    from (
        select
            {{ group }},
            {{ keep }},
            sort_key::float::double as {{ value }},
            row_number() over (partition by {{ group }} order by sort_key desc) as rank
        from {{ relation }}
        qualify rank <= {{ n or 999999 }}
    )
    {%- endif -%}
{%- endmacro %}

{#
    Joins the costly view `model` on item_id, as `alias`. A plain join would compute it for every item, so DuckDB
    computes it for `item_id` alone. Spark cannot, and in a batch for everyone has no need to.
#}
{% macro join_on_demand(model, alias, item_id) -%}
    {%- if engine == 'duckdb' -%}
    cross join lateral {{ subquery(model, anchor_items='(select %s)' % item_id) }} as {{ alias }}
    {%- else -%}
    inner join {{ ref(model) }} as {{ alias }} on {{ item_id }} = {{ alias }}.item_id
    {%- endif -%}
{%- endmacro %}

{#
    One triangle of the sums of products between the `columns` of a relation's weights, counted from 0. Beside DuckDB,
    SciPy multiplies the matrix itself. On Spark that would bring every row to the driver.
#}
{% macro gram_sums(relation, rows, columns, width) -%}
    with cells as (
        select {{ rows }} as line, {{ columns }}::integer - 1 as place, weight
        from {{ relation }}
        where weight <> 0 and {{ within(columns, width) }}
    )

    select one.place, other.place as other_place, sum(one.weight * other.weight) as total
    from cells as one
    inner join cells as other on one.line = other.line and one.place <= other.place
    group by one.place, other.place
{%- endmacro %}

{# Text with JSON's escapes undone, or NULL if they are not JSON's. #}
{% macro from_json_text(text) -%}
    {%- set read = "json_extract_string('[\"' || %s || '\"]', '$[0]')" % text -%}
    {{ 'try(%s)' % read if engine == 'duckdb' else read }}
{%- endmacro %}
