"""Whether a gene is detected more often on one side: an exact test within blocks.

With one block and samples of equal quality it is Fisher's exact test, its smaller tail doubled.
"""

from dataclasses import dataclass

import numpy as np
from scipy import special

from core.differential.gene_auc import subsample
from core.differential.moderated_t import fit_genes

MOST_PER_SIDE = 500
# Stands for the typical gene's spread in the effect, which puts it on the scale of the others.
TYPICAL_SPREAD = 0.3
# Genes that differ this clearly do not help to judge how complete a sample is.
_CLEAR = 0.001


@dataclass(frozen=True)
class Detection:
    """Per gene; NaN where it is detected in all rows or in none."""

    effect: np.ndarray
    p_value: np.ndarray
    fdr: np.ndarray


def compare_detection(detected: np.ndarray, inside: np.ndarray, blocks: np.ndarray) -> Detection:
    """A gene must differ both as counted and beyond what the samples' completeness explains.

    Otherwise a side with less loading would seem to lack every faint protein.
    """
    chosen = subsample(inside, MOST_PER_SIDE)
    results = np.full((3, detected.shape[1]), np.nan)
    detected, inside, blocks = detected[chosen], inside[chosen], blocks[chosen]
    genes = np.flatnonzero(detected.any(axis=0) & ~detected.all(axis=0))
    if not genes.size:
        return Detection(*results)
    seen = detected[:, genes]
    counted, plain, smallest = _exact_test(seen, inside, blocks, np.zeros(len(seen)))
    clear = plain < _CLEAR
    for _ in range(3):
        excess, adjusted, _ = _exact_test(seen, inside, blocks, _completeness(seen[:, ~clear]))
        clear, before = (plain < _CLEAR) & (adjusted < _CLEAR), clear
        if np.array_equal(clear, before):
            break
    kept = np.clip(np.divide(excess, counted, out=np.zeros(len(genes)), where=counted != 0), 0, 1)
    p_value = np.where(kept > 0, np.maximum(plain, adjusted), 1)
    fits = fit_genes(seen.astype(np.float32), inside, blocks)
    effect = kept * fits.difference / (np.sqrt(fits.variance) + TYPICAL_SPREAD)
    results[:, genes] = effect, p_value, _discrete_fdr(p_value, smallest)
    return Detection(*results)


def _completeness(seen: np.ndarray) -> np.ndarray:
    """Each sample's log odds of detecting a gene, in Rasch's model, drawn a little toward zero."""
    seen = seen[:, :: max(1, seen.size // 400_000)]
    rate = seen.mean(axis=0)
    samples, genes = np.zeros(len(seen)), special.logit(rate)
    for _ in range(12):
        chance = special.expit(samples[:, None] + genes)
        step = ((seen - chance).sum(axis=1) - samples) / ((chance * (1 - chance)).sum(axis=1) + 1)
        samples += np.clip(step, -1, 1)
        chance = special.expit(samples[:, None] + genes)
        genes += np.clip((rate - chance.mean(axis=0)) / (chance * (1 - chance)).mean(axis=0), -1, 1)
    return samples


def _exact_test(
    seen: np.ndarray, inside: np.ndarray, blocks: np.ndarray, log_odds: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The group's detections less those expected, the p-value, and the smallest one possible."""
    n_genes = seen.shape[1]
    observed, expected, variance = np.zeros((3, n_genes))
    extremes, laws = np.ones((2, n_genes)), []
    for block in np.intersect1d(blocks[inside], blocks[~inside]):
        own, other = (blocks == block) & inside, (blocks == block) & ~inside
        law = _chances(log_odds[own], log_odds[other])
        found = seen[own].sum(axis=0)
        total, counts = found + seen[other].sum(axis=0), np.arange(law.shape[1])
        observed += found
        expected += (mean := (law @ counts)[total])
        variance += (law @ counts**2)[total] - mean**2
        extremes *= law[total, [np.maximum(total - other.sum(), 0), np.minimum(total, own.sum())]]
        laws.append((law, total))
    excess = np.round(observed - expected, 9)
    z = np.maximum(np.abs(excess) - 0.5, 0) / np.sqrt(np.maximum(variance, 1e-12))
    tail = special.ndtr(-z)
    # Across blocks the exact law is costly, and the normal one is close for small z or many counts.
    exact = np.flatnonzero(((z > 1.5) & (variance < 25)) | (len(laws) == 1))
    chances = np.ones((len(exact), 1))
    for law, total in laws:
        chances = _convolved(chances, law[total[exact]])
    beyond = (np.arange(chances.shape[1]) - observed[exact, None]) * np.sign(excess[exact, None])
    tail[exact] = (chances * (beyond >= 0)).sum(axis=1)
    return excess, np.minimum(2 * tail, 1), 2 * extremes.min(axis=0)


def _chances(own: np.ndarray, other: np.ndarray) -> np.ndarray:
    """Row t, column k: the chance that k of t detections fall among `own`, given the log odds."""
    counts = np.arange(len(own) + 1)[:, None]
    logs = np.full((len(own) + len(other) + 1, len(own) + 1), -np.inf)
    logs[counts + np.arange(len(other) + 1), counts] = _ways(own)[:, None] + _ways(other)
    return special.softmax(logs, axis=1)


def _ways(log_odds: np.ndarray) -> np.ndarray:
    """For each k, the log of the summed odds of all sets of k samples."""
    ways = np.r_[0, np.full(len(log_odds), -np.inf)]
    for odds in log_odds:
        ways[1:] = np.logaddexp(ways[1:], ways[:-1] + odds)
    return ways


def _convolved(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    short, long = sorted((first, second), key=lambda part: part.shape[1])
    sums = np.zeros((len(long), long.shape[1] + short.shape[1] - 1))
    for shift in range(short.shape[1]):
        sums[:, shift : shift + long.shape[1]] += short[:, [shift]] * long
    return sums


def _discrete_fdr(p_value: np.ndarray, smallest: np.ndarray) -> np.ndarray:
    """Benjamini-Hochberg, counting at each p only the genes whose number of gaps can reach it."""
    order = np.argsort(p_value)
    ordered, ranks = p_value[order], np.arange(1, len(order) + 1)
    able = np.maximum(np.searchsorted(np.sort(smallest), ordered * (1 + 1e-6)), ranks)
    fdr = np.empty(len(order))
    fdr[order] = np.minimum.accumulate((ordered * able / ranks)[::-1])[::-1]
    return fdr
