-- The baskets that hold each frequent pair of items. One row per pair.
{% set frequent = 'select item_1 from ' ~ ref('rules.itemsets_1') %}
{{ config(materialized='table', keys=frequent, slices=slices_of(100000, 24)) }}
{{ itemsets(2) }}
