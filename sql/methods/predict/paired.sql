-- The residuals that the neighbours come from. One row per user and item.
{{ config(materialized='table') }}
{{ ratings_to_pair(ref('predict.residuals'), var('predict_pairs')) }}
