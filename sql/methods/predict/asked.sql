-- Slow unless filtered on user_id. The pairs to predict: for a list, the best open items. One row per user and item.
{% set pool = 'greatest(%s, %s)' % (var('predict_pool'), option('n')) %}
with best as (
    {{ terms_from_ranking('(select *, baseline as score, 0 as term from %s)' % ref('predict.baselines'), pool) }}
)

select
    user_id,
    item_id
from ({{ still_open('best') }})
qualify row_number() over (partition by user_id order by contribution desc, item_id) <= {{ pool }}
