-- The spellings by which a typed title finds an item. One row per item and spelling.
{{ config(materialized='table') }}
with spellings as (
    select
        item_id,
        -- The whole title with and without a year, then what stands before its brackets, then what stands in them.
        [title, regexp_replace(title, {{ year_at_end() }}, ''), regexp_replace(title, '(.)\s\(.*', '\1')]
        || regexp_extract_all(title, '\s\((?:a\.k\.a\. )?([^()]+)\)', 1) as names
    from {{ ref('items') }}
),

named as (
    select
        item_id,
        unnest(names) as name,
        greatest(generate_subscripts(names, 1) - 1, 1) as looseness
    from spellings
),

keyed as (
    select
        item_id,
        {{ title_key(without_article('name')) }} as title_key,
        least(min(looseness), 3)::integer as looseness
    from named
    where name <> ''
    group by all
)

select
    keyed.item_id,
    items.year,
    keyed.title_key,  -- Without case, accents, punctuation or article.
    keyed.looseness,  -- 1 whole title, 2 without brackets, 3 other name.
    items.title,
    stats.popularity_rank
from keyed
inner join {{ ref('items') }} as items on keyed.item_id = items.item_id
inner join {{ ref('item_stats') }} as stats on keyed.item_id = stats.item_id
order by keyed.title_key
