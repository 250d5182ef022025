-- The users most like one user, going by all of both users' ratings: from similar_users(42).
{{ config(materialized='macro', schema='main', parameters='for_user, n := 10') }}
{% set own = '(select *, count(*) over (partition by user_id) as n_ratings from %s where user_id = %s)' %}
{% set whole = {
    'user_based.profiles': own % (ref('ratings'), as_id('for_user', 'user')),
    'user_based.panel': '(select item_id, user_id as neighbour_id, rating from %s)' % ref('ratings'),
} %}
select
    neighbours.user_id,
    neighbours.rank,
    neighbours.neighbour_id,
    round(neighbours.similarity, 9) as similarity,
    correlations.n_shared,
    round(correlations.correlation, 9) as correlation
from {{ ref('user_based.neighbours', n_neighbours='n', all_alike=true, **whole) }} as neighbours
inner join {{ ref('user_based.correlations', **whole) }} as correlations
    on neighbours.neighbour_id = correlations.neighbour_id
order by neighbours.rank
