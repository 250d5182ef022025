-- The baskets that hold each pair that may grow. One row per basket and pair.
{{ config(materialized='table') }}
{{ occurrences(2) }}
