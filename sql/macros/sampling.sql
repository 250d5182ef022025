{#
    The share of each item's raters to look at so that about `budget` ratings are used in all; 1 when they fit.
    Half the budget goes by an item's ratings, as most histories are made of popular items, and half by their root,
    so that rare items get neighbours too.
#}
{% macro sample_shares(items, budget) -%}
    select
        item_id,
        case
            when total <= {{ budget }} then 1
            else least(1, {{ budget / 2 }} * (1 / total + 1 / total_of_roots / sqrt(n_ratings)))
        end as sample_share
    from {{ items }}
    cross join (select sum(n_ratings) as total, sum(sqrt(n_ratings))::float as total_of_roots from {{ items }}) as totals
    where n_ratings > 0
{%- endmacro %}

{#
    The ratings of common items to pair up, from a relation with user_id, item_id, age and value. Past `budget`
    pairs, it keeps to the 5,000 most rated items, to stretches of 100 in a timeline, and to the stretches that hold
    a sample of each item's raters.
#}
{% macro ratings_to_pair(relation, budget) -%}
    {%- set sizes = 'select sum(n_ratings * n_ratings) as pairs from ' ~ ref('user_stats') -%}
    {#- Each user's rare items drop out, so about half the pairs remain. -#}
    {%- set is_sampled = budget and (run_query(sizes)[0].pairs or 0) > 2.5 * budget -%}
    {%- set paired -%}
        (
            select stats.item_id, stats.n_ratings
            from {{ ref('item_stats') }} as stats
            where stats.is_common and {{ within('stats.popularity_rank', 5000 if is_sampled else 0) }}
        )
    {%- endset %}
    with shares as (
        {%- if is_sampled %}
        {{ sample_shares(paired, budget // 80) }}
        {%- else %}
        select item_id, 1::double as sample_share from {{ paired }}
        {%- endif %}
    ),

    judged as (
        select
            given.user_id,
            given.item_id,
            given.value,  -- What is correlated.
            {{ 'given.age // 100' if is_sampled else 0 }} as stretch,  -- Only ratings in one stretch are paired.
            shares.sample_share,
            {{ 'draws.draw < shares.sample_share' if is_sampled else true }}
                as is_drawn  -- Whether the user is in this item's sample.
        from {{ relation }} as given
        inner join shares on given.item_id = shares.item_id
        {%- if is_sampled %}
        inner join {{ ref('draws') }} as draws on given.user_id = draws.user_id
        {%- endif %}
    )

    select judged.*
    from judged
    {%- if is_sampled %}
    semi join (select user_id, stretch from judged where is_drawn) as drawn using (user_id, stretch)
    {%- endif %}
    {%- if budget %}
    order by judged.item_id  -- The pairs then come an item at a time, and their sums stay in the cache.
    {%- endif %}
{%- endmacro %}

{# Two of those ratings by one user: item_id, other_id, value and other_value. Without stretches it joins faster. #}
{% macro co_ratings(sample, in_stretches=true) -%}
    select
        one.item_id,
        other.item_id as other_id,
        one.value,
        other.value as other_value,
        one.sample_share,
        other.sample_share as other_share
    from {{ sample }} as one
    -- As an inner join, the optimiser would move this to the end and pair up every item.
    semi join {{ ref('anchor_items') }} as wanted on one.item_id = wanted.item_id
    inner join {{ sample }} as other
        on one.user_id = other.user_id{{ ' and one.stretch = other.stretch' if in_stretches else '' }}
    where one.is_drawn and one.item_id <> other.item_id
{%- endmacro %}
