-- Every item by its number of ratings. One row per item.
{{ config(materialized='table') }}
with scored as (
    select
        item_id,
        n_ratings as score,
        case
            when n_ratings = 0 then 'New: nobody has tried it yet'
            when n_ratings < 5 then '{{ "Rated" if fact("has_stars") else "Chosen" }} by ' || {{ people('n_ratings') }}
            else format(
                'Popular: {{ "rated" if fact("has_stars") else "chosen" }} by {}',
                {{ people('n_ratings') }}
            )
        end as term
    from {{ ref('item_stats') }}
)

{{ ranking('scored') }}
