-- The reviews that are read: past topics_reviews, a sample of each item's. One row per review.
with reviewed as (
    select
        item_id,
        count(*) as n_ratings
    from {{ ref('ratings') }}
    where review is not null
    group by item_id
),

shares as (
    {{ sample_shares('reviewed', var('topics_reviews')) }}
)

select
    ratings.item_id,
    ratings.review
from {{ ref('ratings') }} as ratings
inner join shares on ratings.item_id = shares.item_id
inner join {{ ref('draws') }} as draws on ratings.user_id = draws.user_id
where ratings.review is not null and draws.draw < shares.sample_share
