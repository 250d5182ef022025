-- A newcomer's entries matched to the catalogue, or one error that lists every bad entry. One row per entry.
{{ config(materialized='ephemeral') }}
{% set year_is_in_title = "contains(spellings.title, '(' || titled.year)" %}
{# The entries' type settles this before the query runs, so those with only ids or only titles skip the other half. #}
{% macro have(field) %}contains(lower(typeof({{ given('entries') }})), '{{ field }}'){% endmacro -%}
with entries as (
    select
        row_number() over () as entry,
        title,
        item_id,
        {%- if fact('has_stars') %}
        rating::double as rating,
        {%- else %}
        coalesce(rating::double, try_cast(quantity as double), try_cast(quantity as boolean)::double) as rating,
        {%- endif %}
        rated_at::timestamp as rated_at
    from (
        select unnest({{ given('entries') }}, max_depth := 2)
        union all by name
        select
            null::varchar as title,
            null::varchar as item_id,
            null::double as rating,
            null::varchar as quantity,
            null::timestamp as rated_at
        where false
    )
),

titled as (
    select
        entry,
        rating,
        rated_at,
        '"' || title || '"' as shown,
        trim(regexp_replace(title, {{ year_at_end() }}, '')) as name,
        {{ title_key(without_article('name')) }} as title_key,
        try_cast(regexp_extract(title, {{ year_at_end() }}, 1) as integer) as year
    from entries
    where item_id is null and {{ have('title') }}
),

matches as (
    select
        titled.* exclude (name, year),
        spellings.item_id,
        spellings.popularity_rank,
        {{ label('spellings') }} || ' [id ' || spellings.item_id || ']' as label
    from titled
    left join {{ ref('title_keys') }} as spellings
        on
            titled.title_key = spellings.title_key
            and (titled.year is null or titled.year = spellings.year or {{ year_is_in_title }})
    qualify rank() over (
        partition by titled.entry
        order by
            not {{ year_is_in_title }},
            not starts_with(lower(spellings.title) || ' (', lower(titled.name) || ' ('),
            spellings.looseness
    ) = 1
),

found as (
    select
        * exclude (item_id, popularity_rank, label),
        count(item_id) as n_matches,
        arg_min(item_id, popularity_rank) as item_id,
        arg_min(label, popularity_rank, 8) as labels
    from matches
    group by all

    union all by name

    select
        entries.entry,
        entries.rating,
        entries.rated_at,
        'Item ' || entries.item_id as shown,
        (stats.item_id is not null)::bigint as n_matches,
        stats.item_id
    from entries
    left join {{ ref('item_stats') }} as stats on {{ as_id('entries.item_id', 'item') }} = stats.item_id
    where case when {{ have('title') }} then {{ have('item_id') }} and entries.item_id is not null else true end
),

guesses as (
    select
        found.entry,
        arg_max(
            {{ label('spellings') }},
            ({{ resemblance('found.title_key', 'spellings.title_key') }}, -spellings.popularity_rank)
        ) as guess
    from {{ ref('title_keys') }} as spellings
    -- The equality makes it a hash join, which reads no title if every entry matched.
    inner join found on (spellings.looseness > 0) = (found.title_key is not null)
    where
        {{ have('title') }}
        and found.n_matches = 0
        and {{ resemblance('found.title_key', 'spellings.title_key') }} > 0
    group by found.entry
),

checked as (
    select
        entry,
        concat_ws(
            chr(10),
            case
                when shown is null then format('Entry {} needs a title or an item_id.', entry)
                when n_matches = 0 and title_key is null then shown || ' matches no item. Find its id with search.'
                when n_matches = 0
                    then shown || ' matches no item. ' || concat(
                        'Did you mean "' || guess || '"? ',
                        'Find its title with search, or give an id as --item, id:ID or item_id.'
                    )
                when n_matches > 1
                    then format(
                        '{} matches {} items: {}. Add the year, or use the id.',
                        shown, n_matches, array_to_string(labels, ', ')
                    )
                when row_number() over (partition by item_id order by entry) > 1
                    then shown || ' names an item that is given more than once. Keep one.'
                {%- if not fact('has_stars') %}
                when rating <= 0 then shown || ' would count as a like, as this data has no stars. Leave it out.'
                {%- endif %}
            end,
            {{ off_scale('shown', 'rating') }},
            case when entry = 1 then {{ misnamed_rating(given('entries')) }} end
        ) as problem
    from found
    left join guesses using (entry)
)

select
    -- The optimiser drops an error() that nothing reads, so the guard makes the key.
    coalesce(
        error((select string_agg(problem, chr(10) order by entry) filter (where problem <> '') from checked)),
        {{ stranger(given('stranger', 0)) }}
    ) as user_id,
    item_id,
    -- An entry with no rating is a favourite.
    case when {{ fact('has_stars') }} then coalesce(rating, {{ fact('highest') | literal }}) end as rating,
    case when {{ fact('has_stars') }} then null else rating end as quantity,
    rated_at
from found
