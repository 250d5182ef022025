{# The shapes that methods share. Each yields user_id, item_id, term and contribution. #}

{#
    One ranking for all: as far down it as a list can reach once the user's own items are gone. Only that much is
    numbered. Where `users` is costly to work out in full, `longest_among` names a cheap relation that holds them.
#}
{% macro terms_from_ranking(ranking, length=none) -%}
    select
        reach.user_id,
        allowed.item_id,
        allowed.term,
        allowed.score as contribution
    from (
        select
            user_id,
            unnest(range(1, n_ratings + {{ length or depth() }} + 1)) as place
        from {{ ref('users') }}
    ) as reach
    inner join (
        select
            ranking.item_id,
            ranking.term,
            ranking.score,
            row_number() over (order by ranking.rank) as place
        from {{ ranking }} as ranking
        anti join {{ ref('barred_items') }} as barred on ranking.item_id = barred.item_id
        where ranking.rank <= (
            select coalesce(max(n_ratings), 0) + {{ length or depth() }} + (select count(*) from {{ ref('barred_items') }})
            from {{ given('longest_among', ref('users')) }}
        )
    ) as allowed on reach.place = allowed.place
{%- endmacro %}

{#
    Each item in a profile (from `recent_items`) speaks for its neighbours. Old and lukewarm ratings weigh little, so
    they bring fewer: a top rating half of `n` at an age of `taper`, and a third at twice that; the latest eight
    always bring some. This only saves time, so with fewer than 20 million ratings it sets in later, in proportion. A
    user costs as much as a hundred ratings, however short the history.
    Joining on bands of five ranks skips the rest unread.
#}
{% macro terms_from_neighbours(profiles, neighbours, n, taper) -%}
    {%- set sizing = 'select greatest(sum(n_ratings), 100 * count(*), 1) as n from ' ~ ref('user_stats') -%}
    {%- set halved_at = ((taper or 1e9) * [1, 2e7 / run_query(sizing)[0].n | int] | max) | round(1) -%}
    select
        profiles.user_id,
        neighbours.other_id as item_id,
        profiles.item_id as term,
        profiles.weight * neighbours.similarity as contribution
    from (
        select
            user_id,
            item_id,
            weight,
            unnest(range(n_bands)) as band
        from (
            select
                *,
                (age + 1) / (liking * liking + 1e-9) - 1 as faintness,
                greatest(round({{ n / 5 }} / (1 + faintness / {{ halved_at }}::double))::integer, (age < 8)::integer)
                    as n_bands
            from {{ profiles }}
        )
        where n_bands > 0
    ) as profiles
    inner join {{ neighbours }} as neighbours
        on profiles.item_id = neighbours.item_id and profiles.band = (neighbours.rank - 1) // 5
{%- endmacro %}

{# Each of a user's `n` strongest features (genres, topics) speaks for the items that carry it. #}
{% macro terms_from_features(profiles, shortlists, feature, n) -%}
    select
        strongest.user_id,
        shortlists.item_id,
        strongest.{{ feature }} as term,
        strongest.share * shortlists.weight as contribution
    from (
        select
            user_id,
            {{ feature }},
            share,
            row_number() over (partition by user_id order by abs(share)::float desc, {{ feature }}) as place
        from {{ profiles }}
    ) as strongest
    inner join {{ shortlists }} as shortlists on strongest.{{ feature }} = shortlists.{{ feature }}
    where {{ within('strongest.place', n) }}
{%- endmacro %}
