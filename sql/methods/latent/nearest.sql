-- Slow unless filtered on user_id. The open items nearest each user, with a few to spare. One row per user and item.
with products as (
    select
        users.user_id,
        items.item_id,
        array_inner_product(users.vector, items.vector) as score
    from {{ ref('latent.user_vectors') }} as users
    cross join {{ ref('latent.item_vectors') }} as items
)

{{ best_items('(%s)' % still_open('products'), ['user_id'], 'item_id', 'score', depth() ~ ' + 2') }}
