-- Slow unless filtered on user_id. The sum of each item's terms. One row per user and unrated item.
{# The members have already left out what is rated or barred. #}
{{ sums_of(ref('hybrid.terms')) }}
having {{ counts_as_score('score') }}
