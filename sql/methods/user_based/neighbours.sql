-- Slow unless filtered on user_id. The most alike users who have rated something more. One row per user and neighbour.
with similar_enough as (
    select
        correlations.user_id,
        correlations.neighbour_id,
        {{ agreement('correlations.correlation', var('user_based_trust')) }} * pow(
            correlations.overlap * correlations.n_shared / (stats.n_ratings + 20),
            {{ var('user_based_overlap_power') / 2 }}
        ) as similarity
    from {{ ref('user_based.correlations') }} as correlations
    inner join {{ ref('user_stats') }} as stats on correlations.neighbour_id = stats.user_id
    where
        ({{ given('all_alike', false) }} or stats.n_ratings > correlations.n_shared)
        {%- if var('user_based_min_overlap') > 0 or var('user_based_min_correlation') > -1 %}
        and correlations.overlap > {{ var('user_based_min_overlap') }}
        and coalesce(correlations.correlation, 0) >= {{ var('user_based_min_correlation') }}
        {%- endif %}
),

keyed as (
    select
        user_id,
        neighbour_id,
        {{ sort_key('similarity', '(%s // 32)' % scramble('neighbour_id', 'user')) }} as sort_key
    from similar_enough
)

select *
from (
    {{ top_n('keyed', 'user_id', 'neighbour_id', 'similarity', given('n_neighbours', var('user_based_neighbours'))) }}
)
where similarity > 0  -- Before the ranking, this would work every similarity out twice.
