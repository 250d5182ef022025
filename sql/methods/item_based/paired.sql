-- The ratings that the correlations come from. One row per user and item.
{{ config(materialized='table' if var('item_based_pairs') else 'view') }}
{# Only a sample needs the order of the ratings. #}
{% set ratings = '(select user_id, item_id, %s as age, rating as value from %s)' % (
    ('age', ref('timelines')) if var('item_based_pairs') else (0, ref('ratings'))
) %}
{{ ratings_to_pair(ratings, var('item_based_pairs')) }}
