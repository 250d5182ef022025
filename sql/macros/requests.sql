{#
    A request is four relations, named <request>_users, _history, _barred and _boosts, and five values.
    The macros in sql/api/ lay one out; each method's <stage>_for macro reads it.
#}
{% set REQUEST_PARAMETERS = 'request, list_length, let_rated_in, diversity_level, is_boosted, is_worded' %}

{% macro for_request(model) -%}
    {{ ref(
        model,
        users="query_table(request || '_users')",
        history="query_table(request || '_history')",
        barred_items="query_table(request || '_barred')",
        boosts="query_table(request || '_boosts')",
        n='list_length',
        include_rated='let_rated_in',
        diversity='diversity_level',
        boost='is_boosted',
        worded='is_worded'
    ) }}
{%- endmacro %}

{# The named arguments of every macro that gives a list. `setting` names the default method. #}
{% macro list_options(setting, defaults={}) -%}
    method := {{ chosen(setting) | literal }}
    {%- for name in options %}, {{ name }} := {{ defaults.get(name, option(name)) }}{% endfor %}
{%- endmacro %}

{% macro audience_method() -%}
    method := {{ ('covisit' if 'covisit' in served() else chosen('default_method')) | literal }}
{%- endmacro %}

{% macro same_options() -%}
    method := method{% for name in options %}, {{ name }} := {{ name }}{% endfor %}
{%- endmacro %}

{# The CTEs of a request for `history`; with `users`, also for those who have none. #}
{% macro request(history, users=none) -%}
    {%- set as_parameters = dict(zip(options, options)) -%}
    asked_history as (
        select * from {{ history }}
    ),

    asked_users as (
        {{ users or 'select user_id, count(*) as n_ratings from asked_history group by user_id' }}
    ),

    asked_barred as (
        select * from {{ ref('barred_items', **as_parameters) }}
    ),

    asked_boosts as (
        select * from {{ ref('boosts', **as_parameters) }}
    )
{%- endmacro %}

{# The request for a list of user ids. One that cannot be an id of this file becomes the stranger. #}
{% macro request_for_users(user_ids) -%}
    {%- set ids -%}
        list_transform(
            {{ user_ids }}::varchar[],
            lambda typed_id: coalesce({{ as_id('typed_id', 'user', user_ids) }}, {{ stranger() }})
        )
    {%- endset -%}
    {%- set history -%}
        (
            select * from {{ ref('history') }} as history
            -- Only constants reach the scan, but a long list of them is slow to plan.
            where
                history.user_id between list_min({{ ids }}) and list_max({{ ids }})
                and case
                    when len({{ user_ids }}) <= 100 then list_contains({{ ids }}, history.user_id)
                    else history.user_id in (select unnest({{ ids }}))
                end
        )
    {%- endset -%}
    {%- set users -%}
        select wanted.user_id, coalesce(stats.n_ratings, 0) as n_ratings
        from (select unnest(list_distinct({{ ids }})) as user_id) as wanted
        left join (
            select * from {{ ref('user_stats') }} where user_id between list_min({{ ids }}) and list_max({{ ids }})
        ) as stats on wanted.user_id = stats.user_id
    {%- endset -%}
    {{ request(history, users) }}
{%- endmacro %}

{# The answer to the request at `stage`. query() binds only the method asked for, where a union would bind all. #}
{% macro answer(stage, worded=true, length='n', include_rated='include_rated') -%}
    query(
        case
            when {{ length }} is null or {{ length }} not between 1 and 100000 then error('n must be from 1 to 100000.')
            when diversity is null or diversity not between 0 and 1 then error('diversity must be from 0 to 1.')
            else format(
                'from {}.{{ stage }}_for(''asked'', {}, {}, {}, {}, {{ worded }})',
                {{ checked_method('method') }},
                {{ length }}::integer,
                coalesce({{ include_rated }}::boolean, false),
                diversity::double,
                case when boost <> '' then 'true' else 'null' end
            )
        end
    )
{%- endmacro %}

{% macro checked_method(name) -%}
    case
        when {{ name }} in {{ served() | literal }} then {{ name }}
        {%- for absent, why in unserved().items() %}
        when {{ name }} = '{{ absent }}' then error({{ why | literal }})
        {%- endfor %}
        else error(concat(
            'There is no method "', {{ name }}, '". Choose from {{ served() | join(", ") }}.'
        ))
    end
{%- endmacro %}

{# What is wrong with a rating for this file's scale, or NULL. #}
{% macro off_scale(shown, rating) -%}
    {%- if fact('has_stars') -%}
        case
            when {{ rating }} not between {{ fact('lowest') }} and {{ fact('highest') }} then format(
                '{} is rated {:g}, but the scale runs from {{ "%g to %g" % (fact("lowest"), fact("highest")) }}.',
                {{ shown }}, {{ rating }}
            )
        end
    {%- else -%}
        null::varchar
    {%- endif -%}
{%- endmacro %}

{# A complaint if the rating seems to stand under another name, where a dislike would count as a favourite. #}
{% macro misnamed_rating(entries) -%}
    {%- set fields -%}
        regexp_extract_all(lower(typeof({{ entries }})), '[(,] ?"?(\w+)"? ', 1)
    {%- endset -%}
    case
        when {{ fact('has_stars') }} and not list_contains({{ fields }}, 'rating')
            then 'The entries have no rating, but a field "'
                || list_filter({{ fields }}, lambda field: field not in ('title', 'item_id', 'rated_at'))[1]
                || '". Name it rating, or leave it out.'
    end
{%- endmacro %}
