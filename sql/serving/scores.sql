-- Slow unless filtered on user_id. The sum of each item's terms. One row per user and unrated item.
with summed as (
    {{ sums_of(ref(method.name ~ '.terms')) }}
)

{{ still_open('summed') }} and {{ counts_as_score('summed.score') }}
