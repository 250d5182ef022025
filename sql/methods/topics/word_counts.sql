-- Slow: reads all text. How often each word is used of each item. One row per item and word.
{% set filler = 'about after all also and any are because been but can could did does for from get had has have her
    him his how into its just like more most much not off one only other our out over she some such than that the
    their them then there these they this too very was were what when which who will with would you your' %}
with texts as (
    select item_id, tag as text from {{ ref('tags') }}
    union all
    select item_id, description from {{ ref('items') }}
    union all
    select item_id, review from {{ ref('topics.reviews') }}
),

written as (
    select
        item_id,
        unnest(regexp_extract_all(lower(text), '\pL[\pL\pN-]+[\pL\pN]')) as word
    from texts
),

-- An item often has only a word or two, too few to tell what it is about without its genres and its years.
words as (
    select item_id, word from written
    union all
    select item_id, lower(genre) as word from {{ ref('item_genres') }}
    where item_id in (select item_id from written)
    union all
    select item_id, (year - year % 2) || '-' || (year - year % 2 + 1) as word from {{ ref('items') }}
    where item_id in (select item_id from written)
)

select
    item_id,
    word,
    count(*) as n_uses  -- Times the word is used of the item.
from words
where word not in {{ filler.split() | literal }}
group by item_id, word
