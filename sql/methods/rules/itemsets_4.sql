-- The baskets that hold each frequent set of four items. One row per set.
{{ config(materialized='table') }}
{{ itemsets(4) }}
