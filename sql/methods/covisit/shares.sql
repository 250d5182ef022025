-- The part of each item's raters whose visits are counted. One row per rated item.
{# A rating in a short history has few others around it, so more of those can be counted in the same time. #}
{% set filling = 'select sum(n_ratings * least(n_ratings, 30)) / sum(n_ratings) / 30 as share from %s' %}
{% set filled = run_query(filling % ref('user_stats'))[0].share or 1 %}
{{ sample_shares(ref('item_stats'), (var('covisit_ratings') / filled) | int) }}
