-- Baskets that hold the antecedent tend to hold the consequent. Highest lift first. One row per rule.
{{ config(materialized='table', schema='main') }}
with itemsets as (
    {%- for size in (1, 2, 3, 4) %}
    select
        *,
        {{ size }} as size
    from {{ ref('rules.itemsets_' ~ size) }}
    {{ '' if loop.last else 'union all by name' }}
    {%- endfor %}
),

-- Each item of a set is the consequent in turn, and the others close up.
parted as (
    select
        case when consequent >= item_1 then item_2 else item_1 end as item_1,
        case when consequent >= item_2 then item_3 else item_2 end as item_2,
        case when consequent >= item_3 then item_4 else item_3 end as item_3,
        consequent,
        n_baskets
    from (
        select
            *,
            unnest([item_1, item_2, item_3, item_4]) as consequent
        from itemsets
        where size > 1
    )
    where consequent is not null
),

counted as (
    select
        parted.*,
        antecedents.size,
        antecedents.n_baskets as n_antecedent
    from parted
    inner join itemsets as antecedents
        on
            parted.item_1 = antecedents.item_1
            and parted.item_2 is not distinct from antecedents.item_2
            and parted.item_3 is not distinct from antecedents.item_3
    where antecedents.size < 4 and parted.n_baskets >= antecedents.n_baskets * {{ var('rules_min_confidence') }}
),

named as (
    select
        stats.popularity_rank as item,
        items.item_id,
        {{ label('items') }} as name
    from {{ ref('items') }} as items
    inner join {{ ref('item_stats') }} as stats on items.item_id = stats.item_id
)

select
    concat_ws(' + ', first_item.name, second_item.name, third_item.name) as antecedent,  -- One to three items.
    last_item.name as consequent,  -- The item that goes with them.
    counted.n_baskets / scope.n_baskets as support,  -- The share of all baskets that hold every item of the rule.
    counted.n_baskets / counted.n_antecedent as confidence,  -- The share of the antecedent's baskets that do.
    counted.n_baskets * scope.n_baskets / (counted.n_antecedent * alone.n_baskets)
        as lift,  -- How many times likelier the antecedent makes the consequent.
    counted.n_baskets,
    counted.size,  -- Items in the antecedent.
    first_item.item_id as antecedent_id_1,  -- The antecedent's rarest item.
    second_item.item_id as antecedent_id_2,  -- Its second item, if any.
    third_item.item_id as antecedent_id_3,  -- Its third item, if any.
    last_item.item_id as consequent_id  -- The consequent's item_id.
from counted
cross join {{ ref('rules.scope') }} as scope
inner join {{ ref('rules.itemsets_1') }} as alone on counted.consequent = alone.item_1
inner join named as last_item on counted.consequent = last_item.item
inner join named as first_item on counted.item_1 = first_item.item
left join named as second_item on counted.item_2 = second_item.item
left join named as third_item on counted.item_3 = third_item.item
order by lift desc, counted.n_baskets desc, counted.item_1, counted.item_2, counted.item_3, counted.consequent
