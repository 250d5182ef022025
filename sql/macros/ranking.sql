{#
    One number to sort by. Parallel sums differ in their last bits, so the value is cut to single precision,
    and the freed bits hold `tiebreak` (below 2^26, lowest first).
#}
{% macro sort_key(value, tiebreak) -%}
    ({{ value }}::float::double - (abs({{ value }}::float)::double + 1e-200) * ({{ tiebreak }}) * 4.5e-16)
{%- endmacro %}

{# The tiebreak that went into a sort key. #}
{% macro tiebreak_of(key) -%}
    try_cast(round(({{ key }}::float::double - {{ key }}) / (abs({{ key }}::float)::double + 1e-200) / 4.5e-16) as integer)
{%- endmacro %}

{#
    For each `per` in `relation`, the `n` rows with the greatest `value`, and their rank; of equals, the one whose
    `item` is the more popular. Only the sort keys are ranked, since each names its item by its popularity rank.
    A relation that has that rank at hand names it as `popularity`, and saves a join.
#}
{% macro best_items(relation, per, item, value, n, largest=none, popularity=none) -%}
    {%- set keyed -%}
        (
            select
                {% for column in per %}offered.{{ column }}, {% endfor %}
                {{ sort_key('offered.' ~ value, popularity or 'stats.popularity_rank') }} as sort_key
            from {{ relation }} as offered
            {%- if not popularity %}
            inner join {{ ref('item_stats') }} as stats on offered.{{ item }} = stats.item_id
            {%- endif %}
        )
    {%- endset %}
    select
        {% for column in per %}best.{{ column }}, {% endfor %}
        stats.item_id as {{ item }},
        best.{{ value }},
        {%- if largest %}
        best.{{ largest }},
        {%- endif %}
        best.rank
    from ({{ top_n(keyed, per | join(', '), 'sort_key', value, n, largest) }}) as best
    inner join {{ ref('item_stats') }} as stats on {{ tiebreak_of('best.sort_key') }} = stats.popularity_rank
{%- endmacro %}

{# Each item's `n` most similar, from a relation of item_id, other_id and similarity. #}
{% macro nearest_items(relation, n, popularity=none) -%}
    select * from ({{ best_items(relation, ['item_id'], 'other_id', 'similarity', n, popularity=popularity) }})
{%- endmacro %}
