-- Slow unless filtered on user_id. What each method adds to an item's score. One row per user, item and method.
with candidates as (
    {{ best_items(
        ref('hybrid.member_scores'), ['user_id', 'member'], 'item_id', 'score', blend_depth(), largest='highest'
    ) }}
),

weights as (
    select
        users.user_id,
        members.member,
        members.name,
        members.weight
        * {{ if_ordered(1, 'coalesce(members.reach / greatest(users.n_ratings, members.reach), 1)') }}
        * case
            when {{ stands_for_an_item('users.user_id') }} then members.similar_factor
            when members.short_histories_only then 1 - users.n_ratings / {{ var('hybrid_short_history') }}
            else 1
        end as weight
    from {{ ref('users') }} as users
    cross join (
        values
        {%- for member in members() %}
        (
            {{ loop.index }}::tinyint, '{{ member.name }}', {{ var('hybrid_' ~ member.name) }}::double,
            {{ member.short_histories_only }}, {{ member.similar_factor }}::double,
            {{ member.unordered_history or 'null' }}::integer
        ){{ '' if loop.last else ',' }}
        {%- endfor %}
    ) as members (member, name, weight, short_histories_only, similar_factor, reach)
)

select
    candidates.user_id,
    candidates.item_id,
    weights.name as term,
    -- A long list's further candidates count for next to nothing, so that it begins as a short one does.
    weights.weight * candidates.score / (candidates.highest + 1e-30)
    * case when candidates.rank <= {{ var('hybrid_depth') }} then 1 else 1e-7 end as contribution
from candidates
inner join weights on candidates.user_id = weights.user_id and candidates.member = weights.member
