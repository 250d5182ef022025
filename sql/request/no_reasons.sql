-- What stands for the reasons where none is shown. No rows.
{{ config(materialized='ephemeral') }}
select
    null::{{ fact('user_id_type') }} as user_id,
    null::{{ fact('item_id_type') }} as item_id,
    null::varchar as reason
where false
