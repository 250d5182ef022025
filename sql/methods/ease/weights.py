"""The largest weights of EASE (Steck, 2019), with items by popularity rank. One row per pair.

other_rank: The popularity rank of the item that the weight leads to.
"""

import numpy as np
from scipy.linalg import inv

from recsys_sql.fitting import Inputs, Table


def model(inputs: Inputs) -> Table:
    gram = inputs.gram("sessions", rows="session_id", columns="popularity_rank", width=inputs.var("ease_items"))
    likes = np.diag(gram).copy()
    gram[np.diag_indices_from(gram)] += inputs.var("ease_penalty") + inputs.var("ease_popularity_penalty") * likes
    precision = inv(gram.T, assume_a="pos", overwrite_a=True).T  # symmetric, and turned it needs no copy
    precision /= -np.diag(precision) * (1 + likes / 10) ** inputs.var("ease_popularity")
    weights = precision.astype(np.float32)
    keep = min(inputs.var("ease_neighbours"), len(weights))
    least_kept = np.array([[np.partition(row, -keep)[-keep]] for row in weights])
    item, other = np.nonzero((weights >= least_kept) & (weights > 1e-7))
    return {"popularity_rank": item + 1, "other_rank": other + 1, "weight": weights[item, other]}
