-- The catalogue, and every item that was rated but is missing from it. One row per item.
{{ config(materialized='table', schema='main') }}
{% set titled_year = 'try_cast(regexp_extract(catalogue.title, %s, 1) as integer)' % year_at_end() %}
with rated as (
    select distinct item_id from {{ ref('events') }}
),

genre_lists as (
    select
        item_id,
        string_agg(genre, '|' order by place) as genres
    from {{ ref('item_genres') }}
    group by item_id
)

select
    item_id,
    coalesce(
        nullif(
            regexp_replace(
                case
                    -- Beside another year, that in a title is part of it: Europe (1914-1945).
                    when nullif(catalogue.year, 0) <> {{ titled_year }} then catalogue.title
                    else trim(regexp_replace(catalogue.title, {{ year_at_end() }}, ''))
                end,
                -- "Boot, Das" is turned round, but not "Live, Work, Die".
                '^(?:([^(]+), (The|An?|Les?|La|Il|El|Der|Das)|([^(,]+), (Die))( \(.*)?$',
                '\2\4 \1\3\5'
            ),
            ''
        ),
        item_id::varchar
    ) as title,
    coalesce(nullif(catalogue.year, 0), {{ titled_year }}) as year,
    genre_lists.genres,
    split_part(genre_lists.genres, '|', 1) as primary_genre,  -- The first genre listed.
    catalogue.* exclude (item_id, title, year, genres)
from recsys_raw.items as catalogue
full join rated using (item_id)
left join genre_lists using (item_id)
order by item_id
