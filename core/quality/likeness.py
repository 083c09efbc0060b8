"""How alike samples' profiles are, measured on a log scale whatever scale they came in."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from core.common.arrays import dense, evenly
from core.common.threads import in_threads
from core.geometry.matrix import slices
from core.preparation.defaults import LARGEST_LOG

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
    X = X.tocsr() if sparse.issparse(X) else X
    read = _reader(X)
    reference = dense(read(ordinary))
    has_baseline = bool(np.mean(reference > 0) > 0.58)
    sparse_like = np.mean(reference == 0) > 0.5
    profile = reference.mean(axis=0) if sparse_like else np.sort(reference.T)[:, len(ordinary) // 2]
    agreement, distance = _against_profile(read, X.shape[0], profile)
    suspicious = [np.argsort(score)[:SUSPICIOUS_SAMPLES] for score in (agreement, -distance)]
    rows = np.unique(np.concatenate([ordinary, *suspicious]))
    block = dense(read(rows))
    levels = block.mean(axis=1)
    block -= levels[:, None]
    lengths = np.linalg.norm(block, axis=1)
    profiles = unit_rows(block)
    correlations = profiles @ profiles.T
    squared = np.add.outer(lengths**2, lengths**2) - 2 * np.outer(lengths, lengths) * correlations
    squared += len(profile) * np.subtract.outer(levels, levels) ** 2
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


def comparable_values(X: Any) -> np.ndarray:
    """A copy of some expressed genes, logged if linear. A gap gets its gene's mean."""
    return _reader(X.tocsr() if sparse.issparse(X) else X)(np.arange(X.shape[0]))


def _reader(X: Any) -> Callable[[np.ndarray], np.ndarray]:
    """Gives some rows of `comparable_values`. Of a sparse matrix no more than those is copied."""
    some = evenly(X.shape[0], 32)
    seen = (np.nan_to_num(dense(X[some])) != 0).mean(axis=0)
    # Genes seen in a handful of samples say little about the others.
    enough = min(0.2, np.sort(seen)[-min(MOST_GENES, len(seen))])
    genes = np.flatnonzero(seen >= max(enough, 1e-9) if seen.any() else seen == 0)
    genes = genes[evenly(len(genes), MOST_GENES)]
    if not sparse.issparse(X):
        X = X.take(genes, axis=1)
        if (gaps := np.isnan(X)).any():
            np.copyto(X, np.nansum(X, axis=0) / np.maximum((~gaps).sum(axis=0), 1), where=gaps)

    def as_given(rows: np.ndarray) -> np.ndarray:
        return X[rows][:, genes].toarray() if sparse.issparse(X) else X[rows]

    glance = dense(as_given(some))
    low, middle, high = np.quantile(glance, [0.005, 0.5, 0.995])
    if high <= LARGEST_LOG or high - middle <= 2 * (middle - low):
        return as_given
    floor = float(np.quantile(glance[glance > 0], 0.1))
    return lambda rows: np.log2(1 + np.maximum(as_given(rows), 0) / floor)


def _against_profile(
    read: Callable[[np.ndarray], np.ndarray], n: int, profile: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each sample's correlation with the profile, and its distance from it."""
    direction = unit_rows(profile[None] - profile.mean())[0]

    def measure(rows: slice) -> np.ndarray:
        block = read(np.arange(rows.start, rows.stop))
        block = block.astype(np.result_type(block, np.float32), copy=False)
        offsets = block - profile.astype(block.dtype)
        distances = np.sqrt(np.einsum("ij,ij->i", offsets, offsets))
        # From its first value, a flat sample is exactly zero.
        np.subtract(block, block[:, :1], out=offsets)
        offsets -= (offsets @ np.full(len(profile), 1 / len(profile), block.dtype))[:, None]
        lengths = np.sqrt(np.einsum("ij,ij->i", offsets, offsets))
        along = offsets @ direction.astype(block.dtype)
        return np.array([along / np.where(lengths > 0, lengths, 1), distances], float)

    agreement, distance = np.hstack(list(in_threads(measure, slices(n, 8 * len(profile)))))
    return agreement, distance


def unit_rows(rows: np.ndarray) -> np.ndarray:
    lengths = np.sqrt(np.einsum("ij,ij->i", rows, rows))
    return rows / np.where(lengths > 0, lengths, 1)[:, None]
