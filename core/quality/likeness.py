"""How alike samples' profiles are, measured on a log scale whatever scale they came in."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from core.common.arrays import dense, evenly
from core.common.threads import in_threads
from core.preparation.defaults import LARGEST_LOG
from core.stats.contrasts import VARIANCE_FLOOR
from core.stats.sparse_sums import row_runs, run_of, take_columns

MOST_GENES = 2000
# In a large study, the most suspicious samples are compared with this many ordinary ones.
ORDINARY_SAMPLES = 1000
SUSPICIOUS_SAMPLES = 300


@dataclass(frozen=True)
class Likeness:
    """`agreement` covers every sample. The other arrays cover the samples in `rows`."""

    agreement: np.ndarray  # correlation with the median profile
    rows: np.ndarray
    ordinary: np.ndarray  # which of them were taken without regard to their values
    profiles: np.ndarray  # each centred and of unit length
    correlations: np.ndarray
    spread: np.ndarray  # deviation across genes, relative to the typical sample's
    nearest: np.ndarray  # highest correlation with another sample
    gap: np.ndarray  # Euclidean distance to the nearest sample
    spacing: float  # typical distance between two samples
    has_baseline: bool  # most values are above zero, as measured amounts are

    def nearest_of_all(self) -> np.ndarray:
        nearest = np.full(len(self.agreement), np.nan)
        nearest[self.rows] = self.nearest
        return nearest

    def varies_alike(self, group: np.ndarray, rest: np.ndarray) -> bool:
        """Whether a group's members differ from one another in ways that the rest also do.

        Different tissues still share technical and biological variation. Once the genes are
        shuffled, any likeness between the two kinds of variation is chance.
        """
        parts = self.profiles[group], self.profiles[rest]
        inner, outer = (unit_rows(part - part.mean(axis=0)) for part in parts)
        observed = np.mean((inner @ outer.T) ** 2)
        # By chance, a squared correlation averages one over the number of genes.
        return bool(observed > 2.5 / self.profiles.shape[1])


def measure_likeness(X: Any) -> Likeness:
    ordinary = evenly(X.shape[0], ORDINARY_SAMPLES)
    X = comparable_values(X)
    reference = dense(X[ordinary])
    has_baseline = bool(np.mean(reference > 0) > 0.58)
    sparse_like = np.mean(reference == 0) > 0.5
    profile = reference.mean(axis=0) if sparse_like else np.sort(reference.T)[:, len(ordinary) // 2]
    agreement, distance = _against_profile(X, profile)
    suspicious = [np.argsort(score)[:SUSPICIOUS_SAMPLES] for score in (agreement, -distance)]
    rows = np.unique(np.concatenate([ordinary, *suspicious]))
    block = dense(X[rows])
    levels = block.mean(axis=1)
    block -= levels[:, None]
    lengths = np.linalg.norm(block, axis=1)
    profiles = unit_rows(block)
    correlations = profiles @ profiles.T
    squared = np.add.outer(lengths**2, lengths**2) - 2 * np.outer(lengths, lengths) * correlations
    squared += X.shape[1] * np.subtract.outer(levels, levels) ** 2
    is_ordinary, itself = np.isin(rows, ordinary), np.eye(len(rows), dtype=bool)
    return Likeness(
        agreement=agreement,
        rows=rows,
        ordinary=is_ordinary,
        profiles=profiles,
        correlations=correlations,
        spread=lengths / max(np.median(lengths), 1e-300),
        nearest=np.where(itself, -1, correlations).max(axis=1),
        gap=np.sqrt(np.maximum(np.where(itself, np.inf, squared).min(axis=1), 0)),
        spacing=float(np.sqrt(2 * np.median(distance**2))),
        has_baseline=has_baseline,
    )


def comparable_values(X: Any) -> Any:
    """A copy of some expressed genes, logged if linear. A gap gets its gene's mean."""
    X = X.tocsr() if sparse.issparse(X) else X
    glance = np.nan_to_num(dense(X[evenly(X.shape[0], 32)]))
    seen = (glance != 0).mean(axis=0)
    # Genes seen in a handful of samples say little about the others.
    enough = min(0.2, np.sort(seen)[-min(MOST_GENES, len(seen))])
    genes = np.flatnonzero(seen >= max(enough, 1e-9) if seen.any() else seen == 0)
    genes = genes[evenly(len(genes), MOST_GENES)]
    X = take_columns(X, genes) if sparse.issparse(X) else X.take(genes, axis=1)
    if not sparse.issparse(X) and (gaps := np.isnan(X)).any():
        np.copyto(X, np.nansum(X, axis=0) / np.maximum((~gaps).sum(axis=0), 1), where=gaps)
    glance = dense(X[evenly(X.shape[0], 32)])
    low, middle, high = np.quantile(glance, [0.005, 0.5, 0.995])
    if high > LARGEST_LOG and high - middle > 2 * (middle - low):
        floor = np.quantile(glance[glance > 0], 0.1)
        stored = X.data if sparse.issparse(X) else X
        np.log2(1 + np.maximum(stored, 0) / floor, out=stored)
    return X


def _against_profile(X: Any, profile: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each sample's correlation with the profile, and its distance from it."""
    direction = unit_rows(profile[None] - profile.mean())[0]
    if sparse.issparse(X):
        return _sparse_against_profile(X, profile, direction)
    agreement, distance = np.empty((2, X.shape[0]))
    for start in range(0, X.shape[0], 256):
        rows = slice(start, start + 256)
        block = dense(X[rows])
        distance[rows] = np.linalg.norm(block - profile, axis=1)
        agreement[rows] = unit_rows(block - block.mean(axis=1, keepdims=True)) @ direction
    return agreement, distance


def _sparse_against_profile(
    X: Any, profile: np.ndarray, direction: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    def measure(rows: slice) -> np.ndarray:
        run, ones = run_of(X, rows).astype(np.float64), np.ones(X.shape[1])
        run.sum_duplicates()
        sums = [run @ ones, run @ direction, run @ profile]
        np.square(run.data, out=run.data)
        return np.array([*sums, run @ ones])

    totals, along, products, squares = np.hstack(list(in_threads(measure, row_runs(X))))
    spread = squares - totals**2 / X.shape[1]
    agreement = along / np.sqrt(np.where(spread > VARIANCE_FLOOR * squares, spread, np.inf))
    return agreement, np.sqrt(np.maximum(squares - 2 * products + profile @ profile, 0))


def unit_rows(rows: np.ndarray) -> np.ndarray:
    lengths = np.sqrt(np.einsum("ij,ij->i", rows, rows))
    return rows / np.where(lengths > 0, lengths, 1)[:, None]
