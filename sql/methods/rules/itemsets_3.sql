-- The baskets that hold each frequent set of three items. One row per set.
{{ config(materialized='table') }}
{{ itemsets(3) }}
