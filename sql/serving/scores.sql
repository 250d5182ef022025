-- Slow unless filtered on user_id. The sum of each item's terms. One row per user and unrated item.
{{ scores_from(ref(method.name ~ '.terms'), any_sign=method.scores_are_ratings) }}
