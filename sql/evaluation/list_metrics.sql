-- How well one method's lists find the held-out likes, as means over users. One row.
{{ config(materialized='ephemeral') }}
{% set k = option('n') %}
{% set margin = '1.96 * stddev_samp(ndcg) / sqrt(count(*))' %}
with marked as (
    select
        lists.user_id,
        lists.item_id,
        lists.rank,
        coalesce(held_out.is_hit, false)::integer as hit,
        sum(hit) over (partition by lists.user_id order by lists.rank) as hits_so_far,
        -log2((stats.n_ratings + 1) / (select count(*) + 1 from {{ ref('user_stats') }})) as surprise,
        series.series
    from {{ given('lists') }} as lists
    inner join {{ ref('item_stats') }} as stats on lists.item_id = stats.item_id
    inner join {{ ref('series') }} as series on lists.item_id = series.item_id
    left join {{ given('held_out') }} as held_out
        on lists.user_id = held_out.user_id and lists.item_id = held_out.item_id
),

ideal as (
    select
        ranks.rank as n_hits,
        sum(1 / log2(ranks.rank + 1)) over (order by ranks.rank) as dcg
    from range(1, {{ k }} + 1) as ranks (rank)
),

per_user as (
    select
        coalesce(sum(marked.hit / log2(marked.rank + 1)), 0) / ideal.dcg as ndcg,
        coalesce(sum(marked.hit), 0) as found,
        judged.n_hits,
        coalesce(sum(marked.hit * marked.hits_so_far / marked.rank), 0) / judged.n_hits as average_precision,
        avg(marked.surprise) as novelty,
        count(distinct marked.series) as n_series,
        count(marked.item_id) as n_listed
    from {{ ref('judged_users') }} as judged
    inner join ideal on least(judged.n_hits, {{ k }}) = ideal.n_hits
    left join marked on judged.user_id = marked.user_id
    group by judged.user_id, judged.n_hits, ideal.dcg
),

genre_mix as (
    select count(distinct items.genres) / count(*) as share
    from marked
    inner join {{ ref('items') }} as items on marked.item_id = items.item_id
    group by marked.user_id
)

select
    count(*) as n_users,
    avg(ndcg) as ndcg,
    case when count(*) > 1 then greatest(0, avg(ndcg) - {{ margin }}) end as ndcg_low,
    case when count(*) > 1 then least(1, avg(ndcg) + {{ margin }}) end as ndcg_high,
    avg(found / {{ k }}) as precision,
    avg(found / n_hits) as recall,
    avg(average_precision) as map,
    avg((found > 0)::integer) as hit_rate,
    (select count(distinct item_id) from marked) / (select count(*) from {{ ref('items') }}) as coverage,
    avg(novelty) as novelty,
    list_avg([avg(n_series / nullif(n_listed, 0)), (select nullif(avg(share), 0) from genre_mix)]) as variety
from per_user
