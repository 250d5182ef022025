-- Slow unless filtered on user_id. How strongly each user leans to each genre. One row per user and genre.
with rated as (
    select
        history.user_id,
        history.item_id,
        {{ rating_weight('history', 'content') }} as weight
    from {{ ref('history') }} as history
    where {{ within('history.age + 1', var('content_history')) }}
)

{{ feature_profiles('rated', ref('content.features'), 'genre') }}
