-- What the person who built the file should know about the data. One row per notice.
{{ config(materialized='ephemeral') }}
select format(
    'Rated items missing from the catalogue: {:,}, such as {}. Their ratings ({:,}) are kept, under their ids.',
    count(*), min(stats.item_id), sum(stats.n_ratings)::bigint
) as notice
from {{ ref('item_stats') }} as stats
anti join recsys_raw.items as catalogue on stats.item_id = catalogue.item_id
having count(*) > 0 and exists (select 1 from recsys_raw.items)

union all

select format(
    '{:,} ratings lie above the scale''s top of {:g} and count as that. To widen it, --set rating_max={:g}.',
    count(*), {{ fact('highest') or 0 }}::double, max(rating)
) as notice
from {{ ref('events') }}
where {{ fact('has_stars') }} and rating > {{ fact('highest') or 0 }}
having count(*) > 0

union all

select format(
    '{:,} ratings, such as {:g}, lie below the scale and count as {:g}. If that means unrated, leave those rows out.',
    count(*), min(rating), {{ fact('lowest') or 0 }}::double
) as notice
from {{ ref('events') }}
where {{ fact('has_stars') }} and rating < {{ fact('lowest') or 0 }}
having count(*) > 0

union all

select format(
    '{:,} ratings are {:g}, and count as dislikes. If that means unrated, --map rating= counts every row as a like.',
    count(*), min(rating)
) as notice
from {{ ref('events') }}
where
    {{ fact('has_stars') and fact('highest') >= 5 and fact('lowest') in (0, -1) }}
    and rating = {{ fact('lowest') or 0 }}
having count(*) > (select sum(n_ratings) / 10 from {{ ref('item_stats') }})

union all

{% for count, thing, least, if_enough, if_few in [
    ('n_rated', 'rating', 0.5, 'count as likes', 'every row counts as a like'),
    ('n_timed', 'time', var('least_filled'), 'count as the oldest', 'the methods use none'),
    ('n_in_baskets', 'basket or order', var('least_filled'), 'make no rules', 'all items of a user are one basket')
] if 0 < (fact(count) or 0) < (fact('n_rows') or 0) %}
select
    {%- if fact(count) >= least * fact('n_rows') %}
    format('Rows with no {{ thing }}, which {{ if_enough }}: {:,} of {:,}.', n_rows - {{ count }}, n_rows) as notice
    {%- else %}
    format('Only {:,} of {:,} rows have a {{ thing }}, so {{ if_few }}.', {{ count }}, n_rows) as notice
    {%- endif %}
from {{ ref('facts') }}

union all

{% endfor %}
select format(
    'The times run from {} to {}. If that is wrong, see --date-format; --map time= goes without them.',
    first_rated_at::date, last_rated_at::date
) as notice
from {{ ref('facts') }}
where year(first_rated_at) < 1971 or year(last_rated_at) > year(current_date) + 1

union all

{% for kind in ('user', 'item') if fact(kind ~ '_id_type') == 'VARCHAR' %}
select format(
    'Some {{ kind }} ids differ only in case or in zeros, as "{}" and "{}" do. They count apart.',
    min(one), arg_min(other, one)
) as notice
from (
    select
        min({{ kind }}_id) as one,
        max({{ kind }}_id) as other
    from {{ ref(kind ~ '_stats') }}
    group by regexp_replace(lower({{ kind }}_id), '^0+|\.0+$', '', 'g')
    having count(*) > 1
) as twins
having count(*) > 0

union all

select format(
    'One {{ kind }} has the id "{}", with {:,} ratings. If that means none, leave those rows out.', {{ kind }}_id, n_ratings
) as notice
from {{ ref(kind ~ '_stats') }}
where lower({{ kind }}_id) in ({{ words_for_nothing | map('literal') | join(', ') }})

union all

{% endfor %}
select 'The catalogue has no titles, so items go by their ids. To name them, use --map title=COLUMN.' as notice
from recsys_raw.items
having count(*) > 0 and count(title) = 0

union all

select 'The ratings look like counts, so each row counts as a like. If they are stars, --set rating_kind=stars.'
from {{ ref('facts') }}
where not has_stars and highest > 1 and 2 * n_rated >= n_rows and {{ var('rating_kind') | literal }} = 'auto'

union all

select format(
    'No item has more than common_item_ratings={} ratings, so user_based and item_based find nothing. '
    || 'Try --set common_item_ratings={}.',
    {{ var('common_item_ratings') }}, min(n_ratings) filter (where popularity_rank <= 400 and n_ratings > 0) - 1
) as notice
from {{ ref('item_stats') }}
having {{ 'user_based' in served() or 'item_based' in served() }} and not bool_or(is_common) and max(n_ratings) > 0
