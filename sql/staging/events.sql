-- Every rating, purchase or click read, with repeats but no returns or quantities of 0. One row per line of input.
{# A return has a negative quantity, unless that is how the file writes its sales. A column of zeros says nothing. #}
{% set signs = 'select sum(sign(quantity)) as balance from recsys_raw.ratings where quantity <> 0' %}
{% set balance = run_query(signs)[0].balance %}
{% set sold = 'quantity > 0' if balance and balance > 0 else 'quantity <> 0' %}
{% set chosen = '' if balance is none else 'where coalesce(%s, true) or rating is not null' % sold %}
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
