-- The genres or categories of each item. One row per item and genre.
{{ config(materialized='table', schema='main') }}
with bracketed as (
    select
        item_id,
        -- Postgres writes a list as {...}, and R as c(...).
        regexp_replace(
            regexp_replace(genres, '\s*[\r\n]\s*', ' ', 'g'), '^(?:\{((?:"[^"]*"|[^ {}"])*)\}|c\((".*")\))$', '[\1\2]'
        ) as genres
    from recsys_raw.items
    where lower(genres) not in ('character(0)', {{ words_for_nothing | map('literal') | join(', ') }})
),

split as (
    select
        item_id,
        case
            -- A list as JSON or pandas writes it: of objects that have a name, or of the names.
            when left(genres, 2) = '[{' or left(genres, 3) = '[ {'
                then regexp_extract_all(genres, '["'']name["'']: ?["''](.*?)["''] ?[,}]', 1)
            when genres like '[%]' and not contains(genres, '|') then string_split(
                regexp_replace(genres, '[\[, ]+(?:"([^"]*)"|''([^'']*)''|([^,\]]*))(?:\s*\])?', '\1\2\3|', 'g'), '|'
            )
            -- Where bars separate the genres, a comma is part of a name.
            when (select bool_or(contains(genres, '|')) from recsys_raw.items) then string_split(genres, '|')
            else string_split(replace(genres, ';', ','), ',')
        end as names,
        genres like '[%' and contains(genres, chr(92)) as is_escaped
    from bracketed
),

written as (
    select
        item_id,
        is_escaped,
        trim(unnest(names)) as name,
        generate_subscripts(names, 1) as place
    from split
),

listed as (
    select
        item_id,
        place,
        coalesce(case when is_escaped then {{ from_json_text('name') }} end, name) as spelling
    from written
),

spellings as (
    select
        spelling,
        first_value(spelling) over (partition by lower(spelling) order by count(*) desc, spelling) as genre
    from listed
    where lower(spelling) not in ('', '(no genres listed)')
    group by spelling
)

select
    listed.item_id,
    spellings.genre,
    min(listed.place)::integer as place  -- Where it stands among the item's genres, from 1.
from listed
inner join spellings on listed.spelling = spellings.spelling
group by listed.item_id, spellings.genre
order by listed.item_id, place
