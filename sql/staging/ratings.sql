-- Each user's latest rating, purchase or click of each item. One row per user and item.
{{ config(schema='main') }}
{% set low, high = fact('lowest'), fact('highest') %}
{% set strays = 'select rating from %s where rating < %s or rating > %s limit 1' % (subquery('events'), low, high) %}
select
    events.user_id,
    events.item_id,
    case
        {%- if fact('has_stars') and run_query(strays) %}
        when events.rating < {{ low }} then {{ low }}
        when events.rating > {{ high }} then {{ high }}
        {%- endif %}
        when {{ fact('has_stars') }} then events.rating
    end as rating,
    events.rated_at,
    year(events.rated_at)::integer as rating_year,  -- The year of rated_at.
    month(events.rated_at)::integer as rating_month,  -- The month of rated_at, 1 to 12.
    day(events.rated_at)::integer as rating_day,  -- The day of the month of rated_at.
    coalesce(events.quantity, case when {{ fact('has_stars') }} then null else events.rating end) as quantity,
    events.* exclude (user_id, item_id, rating, rated_at, quantity, line)
from {{ ref('events') }} as events
anti join {{ ref('superseded') }} as superseded
    on events.user_id = superseded.user_id and events.line = superseded.line
