{% macro is_reordered() -%}
    {{ option('diversity') }} > 0 or {{ option('boost') }} is not null or {{ option('include_rated') }}
{%- endmacro %}

{# The list's length. A reordered one draws on as much as the stored one, and `spare` more, so both begin alike. #}
{% macro drawn_on(spare=0) -%}
    case
        when {{ is_reordered() }} then greatest({{ option('n') }}, {{ var('mart_size') }}) + {{ spare }}
        else {{ option('n') }}
    end
{%- endmacro %}

{# How many candidates to keep. #}
{% macro depth() -%}
    {{ given('depth', drawn_on(spare=50)) }}
{%- endmacro %}

{#
    `model` if a boost, diversity or repeats may reorder the list. Planning is much of one user's time, and DuckDB
    plans only the CTE that query_table() names.
#}
{% macro if_reordering(model, otherwise) -%}
    {%- if given('diversity') is none -%}
        {{ ref(model if var('diversity') or var('boost') or var('include_rated') else otherwise) }}
    {%- else -%}
        query_table(case when {{ is_reordered() }} then '{{ ref(model) }}' else '{{ ref(otherwise) }}' end)
    {%- endif -%}
{%- endmacro %}

{# Likewise the reasons, which similar items go without. #}
{% macro reasons_if_wanted(method) -%}
    {%- set reasons = ref(method.name ~ '.reasons') -%}
    {%- if given('worded') is none -%}
        {{ reasons }}
    {%- else -%}
        query_table(case when {{ given('worded') }} then '{{ reasons }}' else '{{ ref("no_reasons") }}' end)
    {%- endif -%}
{%- endmacro %}

{# The rows of the CTE `offers` whose item the user has not rated and the filters allow. Ends in a WHERE clause. #}
{% macro still_open(offers) -%}
    select {{ offers }}.*
    from {{ offers }}
    -- Not an anti join, which a filter on one user would not pass through.
    left join {{ ref('history') }} as rated
        on
            {{ offers }}.user_id = rated.user_id
            and {{ offers }}.item_id = rated.item_id
            and not {{ option('include_rated') }}
    anti join {{ ref('barred_items') }} as barred on {{ offers }}.item_id = barred.item_id
    where rated.item_id is null
{%- endmacro %}

{# The sum of each open item's terms. #}
{% macro scores_from(terms, any_sign=false) -%}
    with summed as (
        {{ sums_of(terms) }}
    )

    {{ still_open('summed') }} and {{ any_sign or counts_as_score('summed.score') }}
{%- endmacro %}

{% macro sums_of(terms) -%}
    select
        user_id,
        item_id,
        sum(contribution) as score
    from {{ terms }}
    group by user_id, item_id
{%- endmacro %}

{% macro counts_as_score(score) -%}
    ({{ score }} >= 0 or {{ var('keep_negative_scores') }})
{%- endmacro %}

{# The rows of `relation` that belong to `users`. #}
{% macro only_for(users, relation) -%}
    (
        select theirs.*
        from {{ relation }} as theirs
        inner join {{ users }} as chosen on theirs.user_id = chosen.user_id
    )
{%- endmacro %}

{# Ranks the CTE `scored` (item_id, score, term), the same for everyone. #}
{% macro ranking(scored) -%}
    select
        {{ scored }}.item_id,
        {{ scored }}.score::float::double as score,
        {{ scored }}.term,
        row_number() over (order by {{ scored }}.score::float desc, stats.popularity_rank)::integer as rank
    from {{ scored }}
    inner join {{ ref('item_stats') }} as stats on {{ scored }}.item_id = stats.item_id
    order by rank
{%- endmacro %}
