-- The baskets that hold one item and another. One row per frequent pair, each way round.
{% set frequent = 'select consequent as item_1 from ' ~ ref('rules.counts_0') %}
{{ config(materialized='table', keys=frequent, slices=slices_of(100000, 24)) }}
{{ counts(1) }}
