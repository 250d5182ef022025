{# A rating from 1, the top of the scale, through 0, indifference, to about -0.5. Without stars, always 1. #}
{% macro liking(rating) -%}
    {%- if fact('has_stars') -%}
        least(1, {{ centred(rating, 1) }} / {{ fact('highest') - fact('neutral') }})
    {%- else -%}
        1::double
    {%- endif -%}
{%- endmacro %}

{# A rating less `centring` times the neutral one: at 0 the plain rating, at 1 a dislike is negative. #}
{% macro centred(rating, centring) -%}
    {%- if fact('has_stars') -%}
        (coalesce({{ rating }}, {{ fact('liked_from') }}) - {{ centring * fact('neutral') }})
    {%- else -%}
        1::double
    {%- endif -%}
{%- endmacro %}

{# A purchase or a click has no stars, and counts as a like. #}
{% macro is_liked(rating) -%}
    coalesce({{ rating }} >= {{ fact('liked_from') }}, true)
{%- endmacro %}

{# From a row of predict.baselines and one of predict.user_biases, which a stranger lacks. #}
{% macro expected_rating(item, user) -%}
    ({{ item }}.baseline + coalesce({{ user }}.bias + {{ user }}.slope * ({{ item }}.baseline - {{ user }}.usual_baseline), 0))
{%- endmacro %}

{# `known` if times order the ratings. It reads no table that the file of an earlier release would lack. #}
{% macro if_ordered(known, unknown) -%}
    {{ known if run_query('select is_known from ' ~ subquery('ordering'))[0].is_known else unknown }}
{%- endmacro %}

{#
    Halves every `half_life` items back in a history, down to `floor`. 1 with no half life or no time. Where many
    ratings share a time, a few places back mean nothing, so it fades more slowly.
#}
{% macro recency(history, half_life, floor=0) -%}
    {%- if half_life -%}
        case
            when {{ history }}.rated_at is null then 1
            else {{ floor }} + {{ 1 - floor }} * pow(0.5, {{ history }}.age / {{ if_ordered(half_life, 8 * half_life) }})
        end
    {%- else -%}
        1
    {%- endif -%}
{%- endmacro %}

{#
    How many repeats there are for each rating that stands. An added row may be a loaded one again, or a new total,
    so it counts only where a time or a basket tells it apart, and never if `only_loaded`.
#}
{% macro repeats_per_rating(only_loaded=false) -%}
    {%- set counting -%}
        select count(*) / (select greatest(sum(n_ratings), 1) from {{ ref('item_stats') }}) as share
        from (
            select user_id, item_id from {{ ref('superseded') }}
            {%- if only_loaded or not (fact('has_times') or fact('has_baskets')) %}
            except all
            select user_id, item_id from recsys_raw.added
            {%- elif 'is_repeat' in run_query('select * from %s limit 1' % ref('superseded')) | first | default([]) %}
            where is_repeat  -- The file of an early release lacks it.
            {%- endif %}
        )
    {%- endset -%}
    {{ 0 if fact('has_stars') else run_query(counting)[0].share }}
{%- endmacro %}

{# Settings spell "no limit" as 0. #}
{% macro within(position, limit) -%}
    {%- if limit -%} {{ position }} <= {{ limit }} {%- else -%} true {%- endif -%}
{%- endmacro %}
