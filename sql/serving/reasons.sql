-- Why each pick was made, from the two largest terms of its score. One row per user and pick.
{{ config(materialized='ephemeral') }}
with behind as (
    select
        evidence.user_id,
        evidence.item_id,
        evidence.rated_id,
        evidence.phrase::varchar as phrase,
        evidence.wording,
        {{ sort_key(
            'evidence.contribution',
            'coalesce(stats.popularity_rank, (hash(evidence.rated_id, evidence.phrase::varchar) % 1000003)::integer)'
        ) }} as sort_key
    from {{ ref(method.name ~ '.evidence') }} as evidence
    inner join {{ ref(method.name ~ '.leads') }} as leads
        on evidence.user_id = leads.user_id and evidence.item_id = leads.item_id
    left join {{ ref('item_stats') }} as stats on evidence.rated_id = stats.item_id
    -- As one test it comes after the join, where few rows are left. Text in the join's key would be slow.
    where case
        when evidence.method = leads.method
            then evidence.contribution > 0 or (evidence.contribution = 0 and evidence.phrase is not null)
    end
),

largest as (
    select
        user_id,
        item_id,
        any_value(wording) as wording,
        arg_max(rated_id, sort_key, 2) as rated_ids,
        {{ 'null::varchar[]' if method.term == 'item' else 'arg_max(phrase, sort_key, 2)' }} as phrases
    from behind
    group by user_id, item_id
)

{% set unliked = '(select user_id, item_id from %s where not %s)' % (ref('history'), is_liked('rating')) -%}
select
    largest.user_id,
    largest.item_id,
    case
        when first_item.title is null then replace(largest.wording, '{}', array_to_string(largest.phrases, ' and '))
        else case
            when {{ not fact('has_stars') }} then 'Because you chose '
            when first_unliked.item_id is null and second_unliked.item_id is null then 'Because you liked '
            else 'Because you rated '
        end || concat_ws(' and ', first_item.title, nullif(second_item.title, first_item.title))
    end as reason
from largest
left join {{ ref('items') }} as first_item on largest.rated_ids[1] = first_item.item_id
left join {{ ref('items') }} as second_item on largest.rated_ids[2] = second_item.item_id
left join {{ unliked }} as first_unliked
    on largest.user_id = first_unliked.user_id and largest.rated_ids[1] = first_unliked.item_id
left join {{ unliked }} as second_unliked
    on largest.user_id = second_unliked.user_id and largest.rated_ids[2] = second_unliked.item_id
