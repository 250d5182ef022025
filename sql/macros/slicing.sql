{#
    With config(keys=a query of one column, slices=N), DuckDB builds a table one range of that column at a time,
    so that each sort or hash table fits the cache. Every slice scans its input, so their number is capped.
#}
{% macro slices_of(ratings, most) -%}
    {{ [total_ratings() | int // ratings, most] | min }}
{%- endmacro %}

{#
    In input that is sorted by user, a range of users lies in a few row groups, and slices are nearly free. In a log,
    which is sorted by time, each slice reads everything, so there are only as many as memory calls for.
#}
{% macro slices_of_users() -%}
    {%- set reach -%}
        select avg((stats.user_id between opening.lowest and opening.highest)::integer) as share
        from {{ ref('user_stats') }} as stats, (
            select min(user_id) as lowest, max(user_id) as highest
            from (select user_id from recsys_raw.ratings limit 100000)
        ) as opening
    {%- endset -%}
    {%- set many = slices_of(500000, 24) | int -%}
    {%- set is_log = engine == 'duckdb' and many > 6 and run_query(reach)[0].share > 0.25 -%}
    {{ [6, slices_of(10000000, 24) | int] | max if is_log else many }}
{%- endmacro %}

{% macro total_ratings() -%}
    {{ run_query('select coalesce(sum(n_ratings), 1) as n from ' ~ ref('user_stats'))[0].n }}
{%- endmacro %}

{% macro common_item_ids() -%}
    select item_id from {{ ref('item_stats') }} where is_common
{%- endmacro %}
