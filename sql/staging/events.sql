-- Every rating, purchase or click that was read, with repeats but without returns. One row per line of input.
{# A return has a negative quantity, unless that is how the file writes its sales. #}
{% set sales = 'select sum(sign(quantity)) > 0 as are_positive from recsys_raw.ratings' %}
{% set no_returns = 'where coalesce(quantity >= 0, true) or rating is not null' %}
{% set chosen = no_returns if run_query(sales)[0].are_positive else '' %}
select
    *,
    rowid as line  -- Order of arrival.
from recsys_raw.ratings
{{ chosen }}
union all
select
    *,
    1000000000000 + rowid as line
from recsys_raw.added
{{ chosen }}
