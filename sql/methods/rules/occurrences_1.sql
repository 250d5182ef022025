-- The baskets that hold each item that may grow. One row per basket and item.
{{ config(materialized='table') }}
{{ occurrences(1) }}
