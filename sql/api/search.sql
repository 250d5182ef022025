-- Items whose titles resemble some text, best match first: from search('matrix').
{{ config(materialized='macro', parameters='text, n := 10') }}
with typed as (
    select
        name,
        {{ title_key(without_article('name')) }} as title_key
    from (select regexp_replace(trim(text::varchar), {{ year_at_end() }}, '') as name)
),

fits as (
    select
        spellings.item_id,
        max({{ resemblance('typed.title_key', 'spellings.title_key') }}) as fit
    from {{ ref('title_keys') }} as spellings
    cross join typed
    group by spellings.item_id
)

select
    items.item_id,
    items.title,
    items.year,
    items.genres,
    stats.n_ratings,
    round(stats.mean_rating, 2) as mean_rating
from fits
inner join {{ ref('items') }} as items on fits.item_id = items.item_id
inner join {{ ref('item_stats') }} as stats on fits.item_id = stats.item_id
cross join typed
-- Likely typos are offered only when nothing holds the text itself.
where fits.fit > 0 and (fits.fit > 1 or (select max(best.fit) from fits as best) <= 1)
order by
    fits.fit desc,
    lower(items.title) <> lower(typed.name),
    not contains(lower(items.title), lower(typed.name)),
    stats.popularity_rank
limit n
