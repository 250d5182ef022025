-- What orders ratings made at the same time: fixed, and no friend of low ids. One row per item.
{{ config(materialized='table') }}
select
    item_id,
    row_number() over (order by {{ scramble('item_id', 'item') }}, item_id)::integer as lot  -- Its place, from 1.
from {{ ref('items') }}
