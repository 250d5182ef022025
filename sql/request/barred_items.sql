-- The items that a request's filters rule out. One row per item.
{{ config(materialized='ephemeral') }}
{% set genres = run_query('select distinct genre from %s order by genre limit 31' % ref('item_genres')) %}
{% set names = genres | join(', ', attribute='genre') %}
{% set choices = 'Choose from %s.' % names if genres else 'This data has no genres.' %}
{% set advice = 'The genres are in item_genres.' if genres | length > 30 else choices %}
{# A view has no filters, and would take half as long again to bind with them. -#}
{% set filters %}{% for name in options if options[name].default is none %}{{ given(name, '') }}{% endfor %}{% endset %}
{%- if filters %}
select items.item_id
from {{ ref('items') }} as items
inner join {{ ref('item_stats') }} as stats on items.item_id = stats.item_id
where not coalesce(
    ({{ option('genre') }} is null or items.item_id in (
        select item_genres.item_id
        from {{ ref('item_genres') }} as item_genres
        where lower(item_genres.genre) = (
            select coalesce(
                min(lower(known.genre)),
                error('No item has the genre "' || {{ option('genre') }} || '". ' || {{ advice | literal }})
            )
            from {{ ref('item_genres') }} as known
            where lower(known.genre) = lower({{ option('genre') }})
        )
    ))
    and ({{ option('min_year') }} is null or items.year >= {{ option('min_year') }})
    and ({{ option('max_year') }} is null or items.year <= {{ option('max_year') }})
    and ({{ option('min_ratings') }} is null or stats.n_ratings >= {{ option('min_ratings') }})
    and ({{ option('item_filter') }} is null or items.item_id in (
        select passing.item_id
        from query('from {{ ref("items") }} where ' || coalesce({{ option('item_filter') }}, 'true')) as passing
    ))
    -- list() of no rows is a NULL with a list's type: nothing is in stock, which is not the same as no filter.
    and (
        (typeof({{ option('only_items') }}) not like '%]' and {{ option('only_items') }} is null)
        or items.item_id in ({{ listed_ids(option('only_items'), 'item') }})
    )
    and ({{ option('except_items') }} is null or items.item_id not in (
        {{ listed_ids(option('except_items'), 'item') }}
    )),
    false
)
{% else %}
select item_id
from {{ ref('item_stats') }}
where false
{% endif %}
