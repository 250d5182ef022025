{# The type of a user's or an item's id. Where text ids are coded, the comment marks what to change. #}
{% macro id_type(kind) -%}
    {{ 'BIGINT' if fact(kind ~ '_id_type') == 'BIGINT' else 'VARCHAR /* id */' }}
{%- endmacro %}

{#
    `value` as an id of `kind` (user or item). NULL unless it survives the round trip: '042' is not 42, and nor is '42.0',
    but the number 42.0 is. `typed` is what had the type, if `value` is text by now.
#}
{% macro as_id(value, kind, typed=none) -%}
    {%- set id = 'try_cast(' ~ value ~ '::varchar as ' ~ id_type(kind) ~ ')' -%}
    {%- set fraction = "case when typeof(%s) like 'VARCHAR%%' then '' else '.0' end" % (typed or value) -%}
    case when {{ value }}::varchar in ({{ id }}::varchar, {{ id }}::varchar || {{ fraction }}) then {{ id }} end
{%- endmacro %}

{# The ids in a list, as a query. #}
{% macro listed_ids(list, kind) -%}
    select {{ as_id('listed.id', kind, list) }} as listed_id
    from (select unnest({{ list }}::varchar[]) as id) as listed
    where listed_id is not null
{%- endmacro %}

{# A user id that no real user has, for a newcomer or for an item that stands in for a user. #}
{% macro stranger(number=0) -%}
    cast(-9000000000000000000 + {{ number }} as {{ id_type('user') }})
{%- endmacro %}

{# As text, negative numbers are in the opposite order. #}
{% macro stands_for_an_item(user_id) -%}
    {%- set ends = stranger(1) ~ ', ' ~ stranger(10000000000) -%}
    ({{ user_id }} between least({{ ends }}) and greatest({{ ends }}))
{%- endmacro %}

{#
    A fixed number below 2^31 for an id, unrelated to its order. Unlike hash(), alike in every version. It goes by
    the id as written, so in a model with config(coded=true) it fails for text ids. Read `lots` or `draws` there.
#}
{% macro scramble(id, kind) -%}
    {%- if fact(kind ~ '_id_type') == 'BIGINT' -%}
        (abs({{ id }} % 2147483647) * 1327217885 % 2147483647)
    {%- else -%}
        (md5_number_lower({{ id }}) % 2147483647)::bigint
    {%- endif -%}
{%- endmacro %}

{# A fixed draw from [0, 1) for each user. #}
{% macro draw(user_id) -%}
    ({{ scramble(user_id, 'user') }} / 2147483647)
{%- endmacro %}
