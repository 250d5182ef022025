-- Slow unless filtered on user_id. Each user's best items; of equals, the more popular. One row per user and item.
{{ best_items(ref(method.name ~ '.scores'), ['user_id'], 'item_id', 'score', depth()) }}
