-- Each user's ratings, latest first. One row per user and item.
{{ config(materialized='table' if var('store_timelines') else 'view', follows_add=true) }}
{{ config(keys='select user_id from ' ~ ref('user_stats'), slices=slices_of_users()) }}
{# A stored rating with no time is among the oldest, and one that a newcomer types among the latest. #}
{% set dated = "coalesce(given.rated_at, '%s'::timestamp)" % fact('first_rated_at') %}
{% set time = ('given.rated_at' if given('ratings') else dated) if fact('has_times') else 'null::timestamp' %}
{% set seed = 'coalesce(abs(epoch_us(%s) // 1000), 0)' % time if fact('has_times') else 'lengths.n * 1000003' %}
select
    given.user_id,
    given.item_id,
    given.rating,
    {{ time }} as rated_at,
    -- With no time, the best come first. Among equals, each time, or else each length of history, shuffles the lots its
    -- own way. If not, the same items would always be the latest, and always side by side. A wider key sorts slower.
    row_number() over (
        partition by given.user_id
        order by
            coalesce(epoch_us({{ time }}), (4e15 + 1000 * coalesce(given.rating, given.quantity, 0))::bigint) desc,
            coalesce(lots.lot // 2097143 * 2097143 + lots.lot * ({{ seed }} % 2097142 + 1) % 2097143, 0)::integer
    )::integer - 1 as age
from {{ ref('ratings') }} as given
left join {{ ref('lots') }} as lots on given.item_id = lots.item_id
{%- if not fact('has_times') %}
inner join (
    select
        user_id,
        count(*) as n
    from {{ ref('ratings') }}
    group by user_id
) as lengths on given.user_id = lengths.user_id
{%- endif %}
