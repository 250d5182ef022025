-- The residuals that the neighbours come from. One row per user and item.
{{ config(materialized='table') }}
{# A small residual says little about two items, and leaving those out saves over half the pairs. #}
{% set telling = '(select * from %s where abs(value) >= %s * spread)' %}
{{ ratings_to_pair(telling % (ref('predict.residuals'), var('predict_least_residual')), var('predict_pairs')) }}
