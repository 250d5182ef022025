"""Non-negative factors of the item-by-word matrix: how much of each word a topic holds. One row per pair.

word_rank: The word's place by number of items, from 1.
"""

import numpy as np

from recsys_sql.fitting import Inputs, Table

ROUNDS = 25


def model(inputs: Inputs) -> Table:
    """Hierarchical alternating least squares (Cichocki and Phan, 2009), from a fixed random start.

    scikit-learn's NMF does the same, but importing it takes longer than a small build's every fit together.
    """
    tfidf = inputs.matrix("topics.sample", rows="popularity_rank", columns="word_rank")
    count = min(inputs.var("topics_count"), *tfidf.shape)
    rng = np.random.default_rng(0)
    items, words = (rng.random((count, size)) / count for size in tfidf.shape)
    for _ in range(ROUNDS):
        for moving, fixed, target in ((items, words, tfidf), (words, items, tfidf.T)):
            gram, pull = fixed @ fixed.T, (target @ fixed.T).T
            for topic in range(count):
                step = (pull[topic] - gram[topic] @ moving) / (gram[topic, topic] + 1e-12)
                moving[topic] = np.maximum(moving[topic] + step, 0)
    words /= np.linalg.norm(words, axis=1, keepdims=True) + 1e-12
    topic, word = np.nonzero(words > 0.01)
    return {"factor": topic + 1, "word_rank": word + 1, "weight": words[topic, word].astype(np.float32)}
