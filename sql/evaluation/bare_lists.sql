-- What recommend_many lists, without the reasons, which no metric reads. One row per user and rank.
{{ config(materialized='macro', parameters='user_ids, ' ~ list_options('default_method')) }}
with {{ request_for_users('user_ids') }}

select
    lists.user_id,
    lists.rank,
    lists.item_id
from {{ answer('recommendations', worded=false) }} as lists
