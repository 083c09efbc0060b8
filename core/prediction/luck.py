"""Whether a few labels agree with the expression values better than luck would have them."""

import numpy as np

from core.prediction.learning import representatives
from core.prediction.space import Space
from core.samples.labels import UNLABELLED
from core.subtypes.views import TINY

PLACINGS, MOST_LABELS = 1999, 40


def evidence_against_luck(space: Space, codes: np.ndarray, units: np.ndarray, seed: int) -> float:
    """A Bayes factor, from placing the same labels on random samples. 1 is no evidence.

    The statistic is the mean cosine between labels of one class, less that between classes.
    """
    # In an order of their own, so that the file's order does not change the draws.
    order = np.lexsort((space.sizes, codes == UNLABELLED))
    pool = order[np.sort(np.unique(units[order], return_index=True)[1])]
    labels = np.flatnonzero(codes[pool] != UNLABELLED)
    labels = labels[representatives(codes[pool[labels]], MOST_LABELS, seed)]
    same = codes[pool[labels], None] == codes[pool[labels]]
    within, between = np.triu(same, 1), np.triu(~same, 1)
    if not (within.any() and between.any()):
        return 1.0
    rng = np.random.default_rng(seed)
    others = np.setdiff1d(np.arange(len(pool)), labels)
    share = min(1, 10 * MOST_LABELS / len(pool))
    rows = pool[np.concatenate([labels, rng.permutation(others)[: int(share * len(others))]])]
    places = space.places[rows] / np.sqrt(space.lengths[rows, None] + TINY)
    cosines, contrast = places @ places.T, within / within.sum() - between / between.sum()
    placed = rng.random((PLACINGS + 1, len(rows))).argsort(axis=1)[:, : len(labels)]
    placed[0] = np.arange(len(labels))
    first, second = np.nonzero(contrast)
    agreement = cosines[placed[:, first], placed[:, second]] @ contrast[first, second]
    p = min(np.mean(agreement >= agreement[0] - 1e-9), 1 / np.e)
    # The most that a p-value can say against its null hypothesis.
    return float(-1 / (np.e * p * np.log(p)))
