-- What stands for the reasons where none is shown. No rows.
{{ config(materialized='ephemeral') }}
select
    null::{{ id_type('user') }} as user_id,
    null::{{ id_type('item') }} as item_id,
    null::varchar as reason
where false
