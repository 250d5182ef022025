-- A user's taste by genre: from profile(42).
{{ config(materialized='macro', parameters='for_user') }}
{% set asked = '(select %s as user_id)' % as_id('for_user', 'user') %}
{% set rated = '(select * from %s where user_id = %s)' % (ref('timelines'), as_id('for_user', 'user')) %}
{% set fondness = 'rated.rating' if fact('has_stars') else 'habits.n_times' %}
select
    item_genres.genre,
    count(*) as n_ratings,
    round(count(*) / (select count(*) from {{ rated }}), 4) as share,
    round(avg(rated.rating), 2) as mean_rating,
    arg_min(items.title, (-coalesce({{ fondness }}, 0), stats.popularity_rank))
    filter (where {{ liking('rated.rating') }} > 0) as favourite
from {{ rated }} as rated
inner join {{ ref('item_genres') }} as item_genres on rated.item_id = item_genres.item_id
inner join {{ ref('items') }} as items on rated.item_id = items.item_id
inner join {{ ref('item_stats') }} as stats on rated.item_id = stats.item_id
{%- if not fact('has_stars') %}
left join {{ ref('repeats', users=asked, history=rated, include_rated=true) }} as habits
    on rated.item_id = habits.item_id
{%- endif %}
group by item_genres.genre
order by count(*) desc, item_genres.genre
