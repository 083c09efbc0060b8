"""Scores from a gene set, a pasted signature or an axis. `gradients` has what scores share."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from math import ceil
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from core.analysis import gene_sets
from core.analysis.gene_lists import pasted_genes
from core.analysis.gradients import SCORE, Score
from core.analysis.provenance import fitted_labels
from core.analysis.record import Derivation
from core.common.errors import InputError
from core.common.wording import counted, listed
from core.embeddings import METHODS
from core.stats.signature_scores import Standardised, score_samples

if TYPE_CHECKING:
    from core.analysis.analysis import Analysis

# A list is scored if a third of it is measured, or this many genes; never on a single gene.
ENOUGH_GENES, FEWEST_GENES = 10, 2


@dataclass(frozen=True)
class SignatureScore(Score):
    """A `Score` made from listed genes.

    Attributes
    ----------
    matched, listed : int
        How many genes are used, and how many the lists have.
    notes : tuple of str
        What was left out or is in doubt, in plain words.
    """

    matched: int
    listed: int
    notes: tuple[str, ...]


def signature_score(
    analysis: Analysis, up: Iterable[str] | str, down: Iterable[str] | str = ()
) -> SignatureScore:
    """Score each sample by the mean z-score of some genes, less that of genes of like level.

    Parameters
    ----------
    up, down : list of str, or pasted text
        The genes that are high, and those that are low, in a sample with a high score.

    Returns
    -------
    SignatureScore

    Raises
    ------
    InputError
        If too few of either list are measured, or a gene is in both.
    """
    (ups, lacking), (downs, lacking_down) = (_named(analysis, genes) for genes in (up, down))
    if len(both := np.intersect1d(ups, downs)):
        names = listed(analysis.genes["name"].iloc[both])
        raise InputError(f"A gene cannot be both high and low. Take {names} out of one list.")
    sizes = len(ups) + len(lacking), len(downs) + len(lacking_down)
    if not sum(sizes):
        raise InputError("Paste the names of the genes to score.")
    missing = [*lacking, *lacking_down]
    notes = [f"Not measured in this study: {listed(missing, 10)}."] * bool(missing)
    return _scored(analysis, (ups, downs), sizes, "a pasted signature", notes)


def gene_set_score(analysis: Analysis, name: str, collection: str | None = None) -> SignatureScore:
    """As `signature_score`, for the genes of a shipped or uploaded set.

    Parameters
    ----------
    name : str
        The set.
    collection : str, optional
        Such as "Hallmark". By default the first that has a set of this name.

    Returns
    -------
    SignatureScore
    """
    titles = [collection] if collection else gene_sets.collection_titles(analysis)
    title = next((t for t in titles if name in gene_sets.collection(analysis, t).names), None)
    if title is None:
        raise InputError(f"There is no gene set “{name}” in {listed(titles)}.")
    rows = gene_sets.set_rows(analysis, title, name)
    size = max(len({*gene_sets.collection(analysis, title)[name]}), len(rows))
    return _scored(analysis, (rows, rows[:0]), (size, 0), f"“{name}” ({title})", [])


def axis_score(
    analysis: Analysis, method: str, axis: int = 1, kappa: int = 10, flipped: bool = False
) -> Score:
    """Each sample's place on one axis of the eigenplot.

    Parameters
    ----------
    method, kappa
        As for `embedding`.
    axis : int
        Counted from 1.
    flipped : bool
        Whether to reverse it.

    Returns
    -------
    Score
        Its derivation names the labels, if any, that shaped the axis.
    """
    nested = method not in METHODS or METHODS[method].nested
    picture = analysis.embedding(method, kappa) if nested else analysis.embedding(method, kappa, 3)
    about = METHODS[method]
    if axis not in range(1, picture.coords.shape[1] + 1):
        raise InputError(f"{about.short_title} has axes 1 to {picture.coords.shape[1]} here.")
    labels = fitted_labels(analysis, method)
    description = (
        f"Each sample’s place on axis {axis} of {about.short_title}"
        + f" at κ = {picture.kappa}" * bool(picture.kappa)
        + ", reversed" * flipped
        + (f", made from {analysis.panel.title}" if analysis.panel else "")
        + f"{_within(analysis)}."
        + f" It was fitted to {listed(f'“{name}”' for name in labels)}." * bool(labels)
    )
    values = pd.Series(picture.coords[:, axis - 1] * (-1 if flipped else 1), analysis.names, float)
    return Score(values, Derivation(SCORE, description, labels=labels))


def _named(analysis: Analysis, genes: Iterable[str] | str) -> tuple[np.ndarray, list[str]]:
    """Of several probes for a gene, the one that gene sets use, unless only others are named."""
    pasted = genes if isinstance(genes, str) else "\n".join(map(str, genes))
    rows, unknown = pasted_genes(analysis, pasted)
    rows = np.asarray(rows, int)
    chosen = gene_sets.stand_ins(analysis)[rows]
    return rows[(chosen == rows) | ~np.isin(chosen, rows)], unknown


def _scored(
    analysis: Analysis,
    lists: tuple[np.ndarray, np.ndarray],
    sizes: tuple[int, int],
    source: str,
    notes: list[str],
) -> SignatureScore:
    z = analysis.from_values("z-scores", lambda: Standardised(analysis.prepared.measured))
    up, down = (rows[z.varies[rows]] for rows in lists)
    for rows, size, word in zip((up, down), sizes, ("high ", "low "), strict=True):
        _require_enough(len(rows), size, word * all(sizes), notes)
    matched, size = len(up) + len(down), sum(sizes)
    if matched < FEWEST_GENES:
        raise InputError(
            " ".join([f"A score needs at least {FEWEST_GENES} measured genes.", *notes])
        )
    places, controlled = analysis.memoised(
        "signature", lambda: score_samples(z, up, down), up, down
    )
    if 2 * matched < size:
        notes.append("Under half of the genes are measured, so the score may not speak for all.")
    if blank := int(np.isnan(places).sum()):
        notes.append(f"Samples that lack most of these genes ({blank:,}) get no score.")
    description = (
        f"The mean z-score of the genes of {source}{_within(analysis)}"
        + f", with the {len(down):,} that should be low counted against it" * bool(len(down))
        + ", less that of other genes of like level" * controlled
        + f". It uses {matched:,} of the {counted(size, 'gene')} listed."
    )
    ids = analysis.genes["id"]
    genes = {"up": ids.iloc[up].tolist(), "down": ids.iloc[down].tolist()}
    derivation = Derivation(SCORE, description, signature=genes)
    values = pd.Series(places.round(4), analysis.names)
    return SignatureScore(values, derivation, matched, size, tuple(notes))


def _require_enough(matched: int, size: int, kind: str, notes: list[str]) -> None:
    if matched < (needed := min(ENOUGH_GENES, ceil(size / 3))):
        have = f"Only {matched} of" if matched else "None of"
        reason = (
            f"{have} the {counted(size, f'{kind}gene')} {'are' if matched > 1 else 'is'} measured "
            f"in this study, and a score needs at least {max(needed, FEWEST_GENES * (not kind))}."
        )
        raise InputError(" ".join([reason, *notes]))


def _within(analysis: Analysis) -> str:
    return f" within {analysis.subset_name}" if analysis.subset else ""
