-- Slow unless filtered on user_id. Each user's best items; of equals, the more popular. One row per user and item.
{{ best_scores(ref(method.name ~ '.scores'), depth()) }}
