-- The offers, each item at its best place. One row per user and item.
{{ config(materialized='ephemeral') }}
{{ first_offers(ref(method.name ~ '.offers')) }}
