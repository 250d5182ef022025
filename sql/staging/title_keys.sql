-- The spellings by which what is typed finds an item: its titles, and its id. One row per item and spelling.
{{ config(materialized='table') }}
with spellings as (
    select
        item_id,
        -- The whole title, then what stands before its brackets, then what stands in them.
        [title, regexp_replace(title, '(.)\s\(.*', '\1')]
        || regexp_extract_all(title, '\s\((?:a\.k\.a\. )?([^()]+)\)', 1) as names
    from {{ ref('items') }}
),

named as (
    select
        item_id,
        unnest(names) as name,
        generate_subscripts(names, 1) as looseness
    from spellings
),

keyed as (
    select
        item_id,
        {{ title_key(without_article('name')) }} as title_key,
        least(min(looseness), 3)::integer as looseness
    from named
    group by all

    union all

    select
        item_id,
        {{ id_key('item_id') }} as title_key,
        0 as looseness
    from {{ ref('items') }}
)

select
    keyed.item_id,
    items.year,
    keyed.title_key,  -- Without case, accents, punctuation or article.
    keyed.looseness,  -- 0 the id, 1 whole title, 2 without brackets, 3 other name.
    items.title,
    stats.popularity_rank
from keyed
inner join {{ ref('items') }} as items on keyed.item_id = items.item_id
inner join {{ ref('item_stats') }} as stats on keyed.item_id = stats.item_id
order by keyed.title_key
