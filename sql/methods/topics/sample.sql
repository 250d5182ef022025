-- The words that topics are learned from: past topics_cells, those of a sample of items. One row per item and word.
select
    popularity_rank,
    word_rank,  -- The word's place by number of items, from 1.
    weight
from {{ ref('topics.tfidf') }}
where
    popularity_rank * 0.6180339887::double % 1  -- Evenly spread from the most rated to the least.
    < {{ var('topics_cells') }} / (select count(*) + 1 from {{ ref('topics.tfidf') }})
