-- The terms of every score, in words. One row per user, item and term.
{{ config(materialized='ephemeral') }}
select
    evidence.user_id,
    evidence.item_id,
    evidence.method,
    case
        when evidence.rated_id is not null
            then concat({{ label('items') }}, ', rated ' || printf('%g', history.rating))
        else coalesce(
            replace({{ method.label | literal }}, '{}', evidence.phrase::varchar), {{ method.otherwise | literal }}
        )
    end as term,
    evidence.contribution
from {{ ref(method.name ~ '.evidence') }} as evidence
left join {{ ref('items') }} as items on evidence.rated_id = items.item_id
left join {{ ref('history') }} as history on evidence.user_id = history.user_id and evidence.rated_id = history.item_id
