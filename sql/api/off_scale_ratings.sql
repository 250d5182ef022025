-- What is wrong with each rating in the named relation that lies off this file's scale.
{{ config(materialized='macro', schema='recsys_staging', parameters='relation_name') }}
select
    {{ off_scale("format('Item {} of user {}', item_id, user_id)", 'rating') }}
    || case
        when rating > {{ fact('highest') or 0 }} then format(' To widen it, build with --set rating_max={:g}.', rating)
        else ''
    end as problem
from query_table(relation_name)
where problem is not null
