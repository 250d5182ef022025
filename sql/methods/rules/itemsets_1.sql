-- The baskets that hold each frequent item. One row per item.
{{ config(materialized='table') }}
{{ itemsets(1) }}
