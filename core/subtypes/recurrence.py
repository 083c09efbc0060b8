"""The groups that many rough starts agree on. Their vote is nearer the truth than any one."""

import numpy as np

from core.groups.results import FEWEST

# Starts begin to vote for a group at the first overlap, and are spent on it at the second.
KINDRED, SPENT = 0.5, 0.72
# A vote that ends this near to an earlier one is no new group.
REPEATED = 0.85
# From this share of the samples, either side of a start may be the smaller side of the group.
NEARLY_HALF = 0.42


def overlaps(masks: np.ndarray, others: np.ndarray) -> np.ndarray:
    """The Jaccard index of each of `masks` with one other mask, or with each of several."""
    ours, theirs = masks.astype(np.float32), others.astype(np.float32)
    shared = ours @ theirs.T
    either = np.add.outer(ours.sum(axis=-1), theirs.sum(axis=-1)) - shared
    return shared / np.maximum(either, 1)


def kinship(masks: np.ndarray, others: np.ndarray) -> np.ndarray:
    """From 0 for unrelated groups to 1 for the same."""
    return np.maximum(overlaps(masks, others) - KINDRED, 0) / (1 - KINDRED)


def smaller_sides(starts: np.ndarray) -> np.ndarray:
    sides = np.vstack([starts, ~starts])
    sizes = sides.sum(axis=1)
    return sides[(sizes >= FEWEST - 1) & (sizes <= (1 - NEARLY_HALF) * sides.shape[1])]


def recurring(sides: np.ndarray, most: int) -> np.ndarray:
    """A row for each group, the commonest first: the share of its starts that hold each sample."""
    kin, masks = kinship(sides, sides), sides.astype(np.float32)
    votes = np.empty((0, sides.shape[1]), np.float32)
    spent = np.zeros(len(sides), bool)
    for at in np.argsort(-np.einsum("ij,ij->i", kin, kin), kind="stable"):
        if spent[at]:
            continue
        spent |= kin[at] >= (SPENT - KINDRED) / (1 - KINDRED)
        vote = kin[at] @ masks / kin[at].sum()
        if (vote > 0.5).sum() >= FEWEST and (overlaps(votes > 0.5, vote > 0.5) < REPEATED).all():
            votes = np.vstack([votes, vote])
            if len(votes) == most:
                break
    return votes
