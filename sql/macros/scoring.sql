{# From terms to candidates. `per` has the columns that name one list: the user, and in the hybrid the member too. #}

{# The sum of each open item's terms. #}
{% macro scores_from(terms, per='user_id') -%}
    with summed as (
        select
            {{ per }},
            item_id,
            sum(contribution) as score
        from {{ terms }}
        group by {{ per }}, item_id
    )

    {{ still_open('summed') }}
        and (summed.score >= 0 or {{ var('keep_negative_scores') }})
{%- endmacro %}

{# The `n` best scores, with their rank; of equals, the more popular item. #}
{% macro best_scores(scores, n, per='user_id', largest=none) -%}
    with keyed as (
        select
            {{ per }},
            scores.item_id,
            {{ sort_key('scores.score', 'stats.popularity_rank') }} as sort_key
        from {{ scores }} as scores
        inner join {{ ref('item_stats') }} as stats on scores.item_id = stats.item_id
    )

    {{ top_n('keyed', per, 'item_id', 'score', n, largest) }}
{%- endmacro %}
