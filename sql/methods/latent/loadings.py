"""The leading singular vectors of the session-by-item matrix, the weaker scaled down. One row per item and factor."""

import numpy as np
from scipy.linalg import eigh

from recsys_sql.fitting import Inputs, Table


def model(inputs: Inputs) -> Table:
    gram = inputs.gram("sessions", rows="session_id", columns="popularity_rank", width=inputs.var("latent_items"))
    count = min(inputs.var("latent_factors"), (len(gram) + 1) // 2)  # at full rank an item resembles only itself
    squares, vectors = eigh(gram.astype(np.float32), subset_by_index=(len(gram) - count, len(gram) - 1))
    strengths = np.sqrt(np.abs(squares) / (squares[-1] or 1))
    vectors = (vectors * strengths ** inputs.var("latent_damping"))[:, ::-1]
    vectors *= np.sign(vectors[np.abs(vectors).argmax(axis=0), range(count)])  # a vector's sign is arbitrary
    item, factor = np.indices(vectors.shape).reshape(2, -1)
    return {"popularity_rank": item + 1, "factor": factor + 1, "weight": vectors.ravel()}
