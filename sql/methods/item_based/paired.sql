-- The ratings that the correlations come from. One row per user and item.
{{ config(materialized='table' if var('item_based_pairs') else 'view') }}
{% set ratings = '(select user_id, item_id, age, rating as value from %s)' % ref('timelines') %}
{{ ratings_to_pair(ratings, var('item_based_pairs')) }}
