{#
    Apriori, a size at a time. rules.itemsets_<size> counts the baskets that hold `size` items: item_1 and on, by
    popularity rank, the rarest first. A set grows only by a more popular item, so each is counted once.
#}

{# The rows that growing the sets of `size` items may take. At a support of a few baskets, each may make a set. #}
{% macro work_allowed(size) -%}
    {%- if var('rules_min_support') -%}
        {{ var('rules_work') }}::bigint * (select least(50, 2 * least_count) from {{ ref('rules.scope') }})
    {%- else -%}
        {{ var('rules_work') * (24 if size == 1 else 1) }}
    {%- endif -%}
{%- endmacro %}

{# The frequent sets of `size` items. The most frequent fit, for as long as the work of growing them allows. #}
{% macro growing(size) -%}
    (
        select *, sum(work) over (order by n_baskets desc) <= {{ work_allowed(size) }} as fits
        from {{ ref('rules.itemsets_' ~ size) }}
    )
{%- endmacro %}

{# Each basket's sets of `size` items that may be frequent: those made of two smaller ones that differ in their last. #}
{% macro candidates(size) -%}
    {%- if size == 1 -%}
        (select basket_id, item as item_1, n_more_popular from {{ ref('rules.contents') }})
    {%- else -%}
        {%- set smaller, last = ref('rules.occurrences_' ~ (size - 1)), 'item_' ~ (size - 1) -%}
        (
            select basket_id, {{ item_columns(size - 2) }} one.{{ last }}, other.{{ last }} as item_{{ size }},
                other.n_more_popular
            from {{ smaller }} as one
            inner join {{ smaller }} as other using ({{ item_columns(size - 2) }} basket_id)
            where other.{{ last }} < one.{{ last }}
        )
    {%- endif -%}
{%- endmacro %}

{% macro itemsets(size) -%}
    select
        {{ item_columns(size) }}
        count(*) as n_baskets,
        sum(n_more_popular)::bigint as work
    from {{ candidates(size) }} as candidates
    group by {{ item_columns(size - 1) }} item_{{ size }}
    having count(*) >= (select least_count from {{ ref('rules.scope') }})
{%- endmacro %}

{# Each size is a table: in one query, the optimiser may join the baskets to themselves first, and prune last. #}
{% macro occurrences(size) -%}
    select candidates.*
    from {{ candidates(size) }} as candidates
    semi join (select * from {{ growing(size) }} where fits) as kept using ({{ item_columns(size - 1) }} item_{{ size }})
{%- endmacro %}

{% macro item_columns(size) -%}
    {% for place in range(1, size + 1) %}item_{{ place }}, {% endfor %}
{%- endmacro %}
