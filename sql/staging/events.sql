-- Every rating, purchase or click read, with repeats but no returns or quantities of 0. One row per line of input.
{# A return has a negative quantity, unless that is how the file writes its sales. A column of zeros says nothing. #}
{% set loaded = run_query(
    'select sum(sign(quantity)) as balance, max(abs(quantity)) as most from recsys_raw.ratings where quantity is not null'
)[0] %}
{% set sold = '> 0' if loaded.most is none or loaded.balance > 0 else '<> 0' if loaded.most else '>= 0' %}
{% set chosen = 'where coalesce(quantity %s, true) or rating is not null' % sold %}
select
    *,
    rowid as line  -- Order of arrival.
from recsys_raw.ratings
{{ chosen if loaded.most else "" }}
union all
select
    *,
    1000000000000 + rowid as line
from recsys_raw.added
{{ chosen }}
