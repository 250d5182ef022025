-- The baskets that hold each set of three that may grow. One row per basket and set.
{{ config(materialized='table') }}
{{ occurrences(3) }}
