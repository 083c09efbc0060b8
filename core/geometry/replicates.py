"""Replicates that are too noisy to be near-duplicates, yet share what no other sample has.

A subtype's samples share their likeness with all the others of it, so little of it is left between
any two. That makes the partial correlation between samples a far keener sign than their distance.
"""

import numpy as np

from core.geometry.duplicates import linked_groups

# A larger set cannot be told from a subtype.
LARGEST_SET = 4
FEWEST_SAMPLES, MOST_SAMPLES = 12, 2000
RIDGE = 0.03
# A set's weakest link is this many times its strongest to any other sample, and this many
# deviations above the usual link.
LEAD, DEVIATIONS = 2, 4
# Once this share of the samples is in sets, the study is replicated, and a smaller lead will do.
REPLICATED, LEAD_IF_REPLICATED = 1 / 4, 1.5
_MAD_TO_DEVIATION = 1.4826


def replicate_sets(gram: np.ndarray) -> np.ndarray:
    """A number per sample, shared by a few whose strongest links are all to one another."""
    n = len(gram)
    links = _partial_correlations(gram)
    every = links[np.triu_indices(n, 1)]
    usual = np.median(every)
    least = DEVIATIONS * _MAD_TO_DEVIATION * np.median(np.abs(every - usual))
    np.fill_diagonal(links, -np.inf)
    partners = np.argsort(-links, axis=1)[:, :LARGEST_SET]
    strengths = np.take_along_axis(links, partners, axis=1) - usual
    linked = _closed_sets(partners, strengths, least, LEAD)
    if linked.any(axis=1).mean() >= REPLICATED:
        linked = _closed_sets(partners, strengths, least, LEAD_IF_REPLICATED)
    return linked_groups(partners, linked)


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


def _partial_correlations(gram: np.ndarray) -> np.ndarray:
    n, lengths = len(gram), np.sqrt(np.maximum(gram.diagonal(), np.finfo(float).tiny ** 0.25))
    correlations = gram / np.outer(lengths, lengths)
    # Centred samples add up to nothing. Left in, that constraint would link them all.
    total = lengths / np.linalg.norm(lengths)
    precision = np.linalg.inv(correlations + RIDGE * np.eye(n) + n * np.outer(total, total))
    scales = np.sqrt(precision.diagonal())
    return -precision / np.outer(scales, scales)
