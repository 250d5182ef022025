{# A user's latest `n` items, weighted by liking and recency, with settings named after `method`. #}
{% macro recent_items(method) -%}
    {%- set liked = 'greatest({0}, {1} * {0})'.format(liking('history.rating'), var('dislike_weight')) -%}
    select
        history.user_id,
        history.item_id,
        history.age,
        {{ liked }} as liking,  -- 1 at the top of the scale. A little below 0 for a dislike.
        {{ liked }}
        * {{ recency('history', var(method ~ '_half_life'), var(method ~ '_floor')) }}
            as weight  -- Liking times recency. Negative for a dislike.
    from {{ ref('history') }} as history
    where {{ within('history.age + 1', var(method ~ '_history')) }}
{%- endmacro %}

{# A rating, centred as far as `method` says, times its recency. #}
{% macro rating_weight(history, method) -%}
    {{ centred(history ~ '.rating', var(method ~ '_centring')) }} * {{ recency(history, var(method ~ '_half_life'), 0.1) }}
{%- endmacro %}

{# How much a user leans to each feature: their items' weights, summed over the features those carry. #}
{% macro feature_profiles(weighted_items, features, feature) -%}
    select
        user_id,
        {{ feature }},
        weight,  -- The sum of the user's weights for items that carry it.
        weight / nullif(sum(abs(weight)) over (partition by user_id), 0)
            as share  -- Its part of all the user's weights. Negative for a dislike.
    from (
        select
            rated.user_id,
            features.{{ feature }},
            sum(rated.weight * features.weight) as weight
        from {{ weighted_items }} as rated
        inner join {{ features }} as features on rated.item_id = features.item_id
        group by rated.user_id, features.{{ feature }}
    )
{%- endmacro %}

{# Each feature's `n` best items. `prior` is how far being widely liked orders items that match alike. #}
{% macro feature_shortlists(features, feature, prior, n) -%}
    select
        item_id,
        {{ feature }},
        weight  -- How strongly the item carries it, times how widely the item is liked.
    from (
        select
            features.item_id,
            features.{{ feature }},
            stats.popularity_rank,
            features.weight * pow((stats.n_likes + 1) / (max(stats.n_likes) over () + 1), {{ prior }}) as weight
        from {{ features }} as features
        inner join {{ ref('item_stats') }} as stats on features.item_id = stats.item_id
    )
    {%- if n %}
    qualify row_number() over (partition by {{ feature }} order by weight::float desc, popularity_rank) <= {{ n }}
    {%- endif %}
{%- endmacro %}
