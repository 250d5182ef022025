-- Slow unless filtered on user_id. Each neighbour's part of a weighted average. One row per user, item and neighbour.
select
    neighbours.user_id,
    theirs.item_id,
    neighbours.neighbour_id as term,
    neighbours.similarity * {{ centred('theirs.rating', var('user_based_centring')) }} / case
        when {{ var('user_based_averaging') }} = 0 then 1
        else pow(
            sum(neighbours.similarity) over (partition by neighbours.user_id, theirs.item_id),
            {{ var('user_based_averaging') }}
        )
    end as contribution
from {{ ref('timelines') }} as theirs
inner join {{ ref('user_based.neighbours') }} as neighbours on theirs.user_id = neighbours.neighbour_id
where {{ within('theirs.age + 1', var('user_based_neighbour_history')) }}
