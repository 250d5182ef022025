-- Items like each of several: from similar_to_many([{title: 'Alien'}, {item_id: 1}]).
{{ config(materialized='macro', parameters='entries, ' ~ list_options('similar_method')) }}
-- Each item stands in for a user who loves it and has rated nothing else. It is never in its own list.
with {{ request(ref('timelines', ratings=ref('typed_ratings', entries='entries', stranger='entry'))) }}

select
    asked_history.item_id as like_item_id,
    lists.rank,
    lists.item_id,
    lists.title,
    lists.year,
    lists.genres,
    lists.score,
    lists.method
from {{ answer('recommendations', worded=false, include_rated=false) }} as lists
inner join asked_history on lists.user_id = asked_history.user_id
order by asked_history.item_id, lists.rank
