"""`auto`: spread the labels to similar samples, then choose genes that together predict them.

The constants were set on the development studies of `benchmarks/auto_halves.py` alone.
"""

import numpy as np

from core.geometry import EXACT_SAMPLES
from core.ranking.evidence import Evidence
from core.ranking.forward_selection import choose_panel
from core.ranking.genes import StandardGenes
from core.ranking.label_spreading import main_axes, spread_labels, unit_columns
from core.ranking.scores import RankSettings, Scores

AXES = 30
CANDIDATES = 600
PANEL = 150
LEAST_PRIOR = 0.1
# The share of genes, at the top by deviation, among which the prior stops rising.
PRIOR_PLATEAU = 0.003
# With this many labels per class, the prior has lost half its say.
PRIOR_LABELS = 10
# Added to a standardised gene's variance over the labelled samples, which few labels understate.
VARIANCE_SHRINKAGE = 0.5
DOUBT_WEIGHT = 1.5
# The power of the prior on the axes that labels spread along.
SPREADING_PRIOR = 0.6
# The labels' own share of a gene's relevance; the beliefs have the rest.
LABELS_SHARE = 0.6


def auto_score(evidence: Evidence, settings: RankSettings) -> Scores:
    """Scores above 1 mark the chosen panel; the other genes follow on their own merit."""
    genes, classes = evidence.genes, evidence.classes
    prior = genes.memo.get("prior", lambda: variance_prior(genes.deviations))
    notes: tuple[str, ...] = ()
    if genes.n > EXACT_SAMPLES:
        notes = (f"With {genes.n:,} samples, the principal axes behind auto are approximate.",)
    if len(classes.names) < 2:
        targets = main_axes(_coordinates(genes, prior, 1))
        relevance = np.linalg.norm(_correlations(genes, targets), axis=0)[None]
        note = "With fewer than two classes labelled, Auto ranks by the study's main patterns."
        return _rank(genes, targets, relevance, prior, np.sqrt(prior), (note, *notes))
    if classes.labelled.all():
        # There is nothing to spread or to doubt, so no axes are needed.
        beliefs = unit_columns(np.eye(len(classes.names))[classes.codes])
        doubts, believed, notes = np.empty((genes.n, 0)), _contrasts(evidence), ()
    else:
        beliefs, doubts = spread_labels(_coordinates(genes, prior, SPREADING_PRIOR), classes)
        believed = _correlations(genes, beliefs)
    labelled = _shrunken_contrasts(evidence)
    relevance = np.abs((1 - LABELS_SHARE) * believed + LABELS_SHARE * labelled)
    doubt = DOUBT_WEIGHT * np.mean(~classes.labelled)
    targets = np.hstack([beliefs / np.sqrt(beliefs.shape[1]), np.sqrt(doubt) * doubts])
    say = PRIOR_LABELS / (PRIOR_LABELS + classes.sizes.mean())
    return _rank(genes, targets, relevance, prior, prior ** (say / 2), notes)


def variance_prior(deviations: np.ndarray) -> np.ndarray:
    """From `LEAST_PRIOR` to 1, by a gene's place among the others, so logs need not be taken."""
    varying = np.sort(deviations[deviations > 0])
    share_above = 1 - np.searchsorted(varying, deviations, side="right") / len(varying)
    by_place = np.log(PRIOR_PLATEAU + (1 - PRIOR_PLATEAU) * share_above) / np.log(PRIOR_PLATEAU)
    # Where all genes vary alike, as z-scores do, their places mean nothing.
    by_size = np.minimum(deviations / np.quantile(varying, 1 - PRIOR_PLATEAU), 1) ** 8
    return LEAST_PRIOR + (1 - LEAST_PRIOR) * np.maximum(by_place, by_size)


def _coordinates(genes: StandardGenes, prior: np.ndarray, power: float) -> np.ndarray:
    """Principal coordinates under the prior, scaled so that all axes together have variance 1."""
    weights, count = prior**power, min(AXES, genes.n - 1)
    weights /= np.linalg.norm(weights[~genes.constant])
    return genes.memo.get(("axes", power), lambda: genes.principal_coordinates(weights, count))


def _correlations(genes: StandardGenes, targets: np.ndarray) -> np.ndarray:
    """Targets x genes, for centred targets of unit length."""
    return genes.products(targets) / np.sqrt(genes.n)


def _contrasts(evidence: Evidence) -> np.ndarray:
    """Each gene's covariance with each standardised class, on the labelled samples alone."""
    sizes = evidence.moments.sizes
    return evidence.moments.offsets * np.sqrt(sizes / (sizes.sum() - sizes))[:, None]


def _shrunken_contrasts(evidence: Evidence) -> np.ndarray:
    """As correlations, shrunk."""
    moments = evidence.moments
    variance = (moments.within + moments.between) / moments.sizes.sum()
    return _contrasts(evidence) / np.sqrt(variance + VARIANCE_SHRINKAGE)


def _rank(
    genes: StandardGenes,
    targets: np.ndarray,
    relevance: np.ndarray,
    prior: np.ndarray,
    favour: np.ndarray,
    notes: tuple[str, ...],
) -> Scores:
    merit = _best_for_some_class(relevance * favour)
    order = np.argsort(np.where(genes.constant, 1, -merit), kind="stable")
    pool = order[: min(CANDIDATES, np.count_nonzero(~genes.constant))]
    strongest = relevance.max(axis=0)
    picks, gains = choose_panel(
        genes.columns(pool), targets, (strongest * favour)[pool] ** 2, PANEL
    )
    panel = pool[picks]
    still_to_gain = np.cumsum(gains[::-1])[::-1]
    score = merit.copy()
    score[panel] = 1 + still_to_gain / (still_to_gain[0] or 1)
    order = np.concatenate([panel, order[~np.isin(order, panel)]])
    return Scores(score, {"relevance": strongest, "prior": prior}, order, notes)


def _best_for_some_class(merits: np.ndarray) -> np.ndarray:
    """From 0 to 1, with each class's best genes on one level, so that a faint class is served."""
    best = min(20, merits.shape[1])
    levels = np.partition(merits, -best, axis=1)[:, -best:].mean(axis=1, keepdims=True)
    merit = (merits / np.where(levels > 0, levels, 1)).max(axis=0)
    return (merit / (merit.max() or 1)).round(12)
