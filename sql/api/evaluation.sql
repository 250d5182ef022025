-- The latest result of recsys-sql evaluate for each method, split, k and diversity. One row per result.
select
    method,  -- The method that was judged.
    split,  -- What was held out: latest, time or random.
    k,  -- The length of the lists.
    diversity,  -- The diversity setting of the lists.
    n_users,  -- Users judged.
    ndcg,  -- Hits weighted by rank, as a share of the best possible list.
    ndcg_low,  -- The lower end of a 95% interval on ndcg.
    ndcg_high,  -- The upper end of that interval.
    precision,  -- The share of listed items that are hits.
    recall,  -- The share of a user's held-out likes that are listed.
    map,  -- Mean average precision, over all of a user's held-out likes.
    hit_rate,  -- The share of users with at least one hit.
    coverage,  -- The share of the catalogue that is listed for anyone.
    novelty,  -- How little known the listed items are, in bits.
    variety,  -- Distinct series, and genre sets if there are any, per listed item.
    rmse,  -- For predict: root mean squared error, in stars.
    mae,  -- For predict: mean absolute error, in stars.
    evaluated_at  -- When it was measured, in UTC.
from recsys_meta.evaluation
