-- Everyone's list by the default method, as of the last build or add. One row per user and rank.
{{ config(materialized='table', batches='users', twins='from %s()' % ref('twins'), follows_add=true) }}
{{ config(coded=true, method=chosen('default_method')) }}
select *
from {{ ref('recommend_many') }}(getvariable('batch'), n := {{ var('mart_size') }})
