"""Replicates that are too noisy to be near-duplicates, yet share what no other sample has.

A subtype's samples share their likeness with all the others of it, so little of it is left between
any two. That makes the partial correlation between samples a far keener sign than their distance.
"""

import numpy as np

from core.geometry.duplicates import linked_groups
from core.samples.folds import merge_units
from core.samples.labels import UNLABELLED

# A larger set cannot be told from a subtype.
LARGEST_SET = 4
FEWEST_SAMPLES, MOST_SAMPLES = 12, 2000
# Partial correlations grow noisy as the samples approach the genes in number. The ridge then grows
# with the square of that ratio, and draws them towards plain correlations.
RIDGE, RIDGE_AT_PARITY = 0.03, 10
# A set's weakest link is this many times its strongest to any other sample, and this many
# deviations above the usual link.
LEAD, DEVIATIONS = 2, 4
# Once this share of the samples is in sets, the study is replicated, and a smaller lead will do.
REPLICATED, LEAD_IF_REPLICATED = 1 / 4, 1.5
# A few pairs arise by chance, and mislead little. Larger sets seldom do.
NOTABLE_SHARE, NOTABLE_IN_LARGER_SETS = 1 / 8, 5
# A class made of fewer sets than this may be an experiment's conditions, each with its replicates.
FEWEST_SETS = 5
_MAD_TO_DEVIATION = 1.4826


def replicate_sets(gram: np.ndarray, n_genes: int) -> np.ndarray:
    """A number per sample, shared by a few whose strongest links are all to one another."""
    links = _partial_correlations(gram, RIDGE + RIDGE_AT_PARITY * (len(gram) / n_genes) ** 2)
    every = links[np.tri(len(links), k=-1, dtype=bool)]
    usual = np.median(every)
    least = DEVIATIONS * _MAD_TO_DEVIATION * np.median(np.abs(every - usual))
    np.fill_diagonal(links, -np.inf)
    partners = np.argpartition(links, range(-LARGEST_SET, 0), axis=1)[:, : -LARGEST_SET - 1 : -1]
    strengths = np.take_along_axis(links, partners, axis=1) - usual
    linked = _closed_sets(partners, strengths, least, LEAD)
    if linked.any(axis=1).mean() >= REPLICATED:
        linked = _closed_sets(partners, strengths, least, LEAD_IF_REPLICATED)
    return linked_groups(partners, linked)


def with_replicates(
    units: np.ndarray, sets: np.ndarray, codes: np.ndarray | None, notable_share: float
) -> np.ndarray:
    """`units` joined by `sets`, if those are notable, except in classes made of a few sets."""
    merged = merge_units(units, sets)
    sizes = np.bincount(merged)[merged]
    if np.sum(sizes > 2) < NOTABLE_IN_LARGER_SETS and np.mean(sizes > 1) < notable_share:
        return units
    if codes is None:
        return merged
    conditions = np.zeros(len(units), bool)
    for members in (codes == code for code in np.unique(codes[codes != UNLABELLED])):
        before, after = len(set(units[members])), len(set(merged[members]))
        conditions[members] = after < FEWEST_SETS and 2 * after <= before
    return merge_units(units, np.where(conditions, np.nan, sets))


def _closed_sets(
    partners: np.ndarray, strengths: np.ndarray, least: float, lead: float
) -> np.ndarray:
    """Which of each sample's `partners`, strongest first, are in a set with it."""
    linked = np.zeros(partners.shape, bool)
    for count in range(1, LARGEST_SET):
        sets = np.sort(np.column_stack([np.arange(len(partners)), partners[:, :count]]), axis=1)
        clear = strengths[:, count - 1] > np.maximum(lead * strengths[:, count], least)
        closed = (sets[sets] == sets[:, None]).all(axis=(1, 2))
        linked[closed & clear[sets].all(axis=1), :count] = True
    return linked


def _partial_correlations(gram: np.ndarray, ridge: float) -> np.ndarray:
    n, lengths = len(gram), np.sqrt(np.maximum(gram.diagonal(), np.finfo(float).tiny ** 0.25))
    correlations = gram / np.outer(lengths, lengths)
    # Centred samples add up to nothing. Left in, that constraint would link them all.
    total = lengths / np.linalg.norm(lengths)
    precision = np.linalg.inv(correlations + ridge * np.eye(n) + n * np.outer(total, total))
    scales = np.sqrt(precision.diagonal())
    return -precision / np.outer(scales, scales)
