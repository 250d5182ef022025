{#
    A title as it is matched: without case, accents, spaces or punctuation, unless that is all it has.
    The pattern names what goes, since one that names all letters takes twice as long to compile.
#}
{% macro title_key(text) -%}
    {%- set folded = "replace(replace(lower(strip_accents(%s)), 'ς', 'σ'), 'ß', 'ss')" % text -%}
    coalesce(
        nullif(regexp_replace(replace({{ folded }}, '&', 'and'), '[\pP\pS\pZ\pC]', '', 'g'), ''),
        {{ text }}
    )
{%- endmacro %}

{# "The Matrix" and "Matrix, The" both as "Matrix". "Die" may be English, so it stays, but in front. #}
{% macro without_article(text) -%}
    {%- set article = '(?:the|an?|les?|la|il|el|der|das)' -%}
    regexp_replace({{ text }}, '^{{ article }} |, {{ article }}$|^([^,]*), (die)$', '\2\1', 'i')
{%- endmacro %}

{# How well a typed key fits a title's: 3 the same, 2 part of it, under 1 a likely typo, else 0. #}
{% macro resemblance(typed, known) -%}
    case
        when {{ known }} = {{ typed }} then 3
        when contains({{ known }}, {{ typed }}) then 2
        else jaro_winkler_similarity({{ known }}, {{ typed }}, 0.85)
    end
{%- endmacro %}

{# An item's title with its year, unless it ends in one, as messages and explanations name it. #}
{% macro label(items) -%}
    {%- set lacks_year = "{0}.title not like '%(19__)' and {0}.title not like '%(20__)'".format(items) -%}
    concat({{ items }}.title, case when {{ lacks_year }} then ' (' || {{ items }}.year || ')' end)
{%- endmacro %}

{% macro people(count) -%}
    case {{ count }} when 1 then '1 person' else format('{:,} people', {{ count }}) end
{%- endmacro %}

{# Matches "(1999)" or "(2006-2007)" at the end of a title, and captures the first year. #}
{% macro year_at_end() -%}
    '\s*\((\d{4})(?:\s*[-–—]\s*(?:\d{4})?)?\)\s*$'
{%- endmacro %}
