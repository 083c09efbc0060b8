"""Which samples are broken, as opposed to merely different.

A real class can be far from the rest, so distance from the average proves nothing. A sample
fails only if it is shallow, mostly missing, resembles no other sample, or belongs to a few
that share nothing at all with the study.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from core.common.wording import counted
from core.geometry import Geometry
from core.quality.likeness import Likeness, measure_likeness

FEWEST_SAMPLES = 6
FEWEST_COMPARED_GENES = 50
# Below this typical correlation the samples share no profile to be compared with.
SHARED_PROFILE = 0.5
UNRELATED = 0.25  # as a share of the typical correlation
# A copy is at most this share as far from its twin as from the next sample.
COPY_CLOSENESS = 0.1
MOST_SAMPLES_FOR_COPIES = 10_000


@dataclass(frozen=True)
class SampleQuality:
    """The findings of the quality checks.

    Attributes
    ----------
    table : pandas.DataFrame
        Per sample: depth, loading, missing, agreement and nearest; NaN where unknown.
    failed : numpy.ndarray
        A mask of the samples that fail.
    reasons : tuple of str
        One per sample; empty for a sample that passes.
    duplicates : numpy.ndarray
        Pairs of positions, k x 2.
    notes : tuple of str
        What was adjusted or left out, in plain words.
    """

    table: pd.DataFrame
    failed: np.ndarray
    reasons: tuple[str, ...]
    duplicates: np.ndarray
    notes: tuple[str, ...]

    def take(self, rows: np.ndarray) -> "SampleQuality":
        """The findings on the samples at the sorted positions `rows`."""
        copies = self.duplicates[np.isin(self.duplicates, rows).all(axis=1)]
        return replace(
            self,
            table=self.table.iloc[rows].reset_index(drop=True),
            failed=self.failed[rows],
            reasons=tuple(self.reasons[i] for i in rows),
            duplicates=rows.searchsorted(copies),
        )


def assess_quality(
    geometry: Geometry,
    *,
    values: Any = None,
    depth: np.ndarray | None = None,
    missing: np.ndarray | None = None,
    loading: np.ndarray | None = None,
) -> SampleQuality:
    """Check every sample for low depth, gaps, outlying values and duplicates.

    Parameters
    ----------
    geometry : Geometry
        It is enough by itself, whether its values are raw, logged or filtered.
    values, depth, missing : optional
        As in `Prepared`. They sharpen the checks.
    loading : numpy.ndarray, optional
        As in `Prepared`. It fails no sample, and is kept for verdicts.

    Returns
    -------
    SampleQuality
        The measures, and the samples that fail.
    """
    if values is None and depth is None and missing is None and loading is None:
        return geometry.cached("quality", lambda: _assess(geometry, geometry.X, None, None, None))
    return _assess(geometry, geometry.X if values is None else values, depth, missing, loading)


def _assess(
    geometry: Geometry,
    X: Any,
    depth: np.ndarray | None,
    missing: np.ndarray | None,
    loading: np.ndarray | None,
) -> SampleQuality:
    n = geometry.n
    depth = _depth_of_counts(X) if depth is None else depth
    comparable = n >= FEWEST_SAMPLES and X.shape[1] >= FEWEST_COMPARED_GENES
    likeness = measure_likeness(X) if comparable else None
    # Later findings replace earlier ones, so causes come after their symptoms.
    found: dict[int, str] = {}
    if likeness is not None:
        found |= _isolated(likeness) | _unrelated(likeness)
    found |= _shallow(depth) | _mostly_missing(missing)
    failed = np.isin(np.arange(n), list(found))
    duplicates, notes = _duplicates(geometry)
    if not comparable:
        least = f"{FEWEST_SAMPLES} samples and {FEWEST_COMPARED_GENES} genes"
        notes += (f"Looking for outliers takes at least {least}.",)
    elif likeness and np.median(likeness.agreement) < SHARED_PROFILE:
        notes += ("The samples share no common profile, so one with shuffled genes would pass.",)
    columns = {
        "depth": depth,
        "loading": loading,
        "missing": missing,
        "agreement": likeness and likeness.agreement,
        "nearest": likeness and likeness.nearest_of_all(),
    }
    table = pd.DataFrame(columns, index=range(n), dtype=float)
    return SampleQuality(
        table, failed, tuple(found.get(i, "") for i in range(n)), duplicates, notes
    )


def _depth_of_counts(X: Any) -> np.ndarray | None:
    some = X[:: max(1, X.shape[0] // 8)]
    some = some.data if sparse.issparse(some) else some
    counts = some.size and some.min() >= 0 and some.max() > 20 and np.all(some == np.rint(some))
    return (
        X @ np.ones(X.shape[1], X.dtype) if counts and X.shape[1] >= FEWEST_COMPARED_GENES else None
    )


def _shallow(depth: np.ndarray | None) -> dict[int, str]:
    if depth is None or not np.median(depth) > 0:
        return {}
    share = depth / np.median(depth)
    low = ((share < 0.2) & (_robust_z(np.log(np.maximum(share, 1e-12))) < -3)) | (share < 0.02)
    return {
        i: f"Its total signal is {100 * share[i]:.2g}% of the typical sample's."
        for i in np.flatnonzero(low).tolist()
    }


def _mostly_missing(missing: np.ndarray | None) -> dict[int, str]:
    if missing is None:
        return {}
    typical = np.median(missing)
    gappy = (1 - missing < 0.55 * (1 - typical)) & (_robust_z(missing) > 3)
    return {
        i: f"{missing[i]:.0%} of its values are missing; {typical:.0%} is typical."
        for i in np.flatnonzero(gappy).tolist()
    }


def _isolated(likeness: Likeness) -> dict[int, str]:
    """Samples with no neighbour. The members of a rare class have one another."""
    nearest, gap, ordinary = likeness.nearest, likeness.gap, likeness.ordinary
    far = (
        (gap > 2 * likeness.spacing) & (_robust_z(gap, gap[ordinary]) > 6) & (likeness.spacing > 0)
    )
    found = {
        int(sample): f"It is {distance / likeness.spacing:.1f} times as far from every other "
        "sample as samples usually are from one another."
        for sample, distance in zip(likeness.rows[far], gap[far], strict=True)
    }
    if (typical := np.median(nearest[ordinary])) >= SHARED_PROFILE:
        poor = (nearest < 0.75 * typical) & (1 - nearest > 4 * (1 - typical))
        poor |= (nearest < 0.4 * typical) & (_robust_z(nearest, nearest[ordinary]) < -4)
        poor &= gap > 1.2 * np.median(gap[ordinary])
        found |= {
            int(sample): f"It resembles no other sample: its best correlation is {best:.2f}, "
            f"where {typical:.2f} is typical."
            for sample, best in zip(likeness.rows[poor], nearest[poor], strict=True)
        }
    return found


def _unrelated(likeness: Likeness) -> dict[int, str]:
    """A minority that agrees within itself but has nothing in common with any other sample."""
    agreement = likeness.agreement[likeness.rows]
    typical = np.median(likeness.agreement)
    suspect = agreement < 2 * UNRELATED * typical
    if typical < SHARED_PROFILE or not suspect.any():
        return {}
    best = likeness.correlations[:, ~suspect].max(axis=1)
    island = suspect & (best < UNRELATED * typical) & (likeness.spread > 0.6)
    # Where zero is the usual value, or the middle one, unrelated classes are natural.
    most = 0.4 if likeness.has_baseline else 0.1
    if not 2 <= island.sum() <= most * len(likeness.agreement):
        return {}
    if likeness.varies_alike(island, ~suspect):
        return {}
    return {
        int(sample): f"It has nothing in common with the rest of the study (correlation at most "
        f"{highest:.2f}, where {typical:.2f} is typical). "
        "Its values may be against the wrong genes."
        for sample, highest in zip(likeness.rows[island], best[island], strict=True)
    }


def _duplicates(geometry: Geometry) -> tuple[np.ndarray, tuple[str, ...]]:
    """Pairs of copies, each sample with the first of its set, and a note on looser likenesses."""
    if geometry.n > MOST_SAMPLES_FOR_COPIES:
        note = f"Duplicates are not sought among more than {MOST_SAMPLES_FOR_COPIES:,} samples."
        return np.empty((0, 2), int), (note,)
    groups = geometry.near_duplicates()
    neighbours, distances = geometry.neighbours(16)
    distances = np.sqrt(distances) if geometry.metric == "correlation" else distances
    twin = groups[neighbours] == groups[:, None]
    beyond = np.where(twin, np.inf, distances).min(axis=1, keepdims=True)
    copy = twin & ((distances <= COPY_CLOSENESS * beyond) & np.isfinite(beyond) | (distances == 0))
    first = np.where(copy, neighbours, geometry.n).min(axis=1)
    later = np.flatnonzero(first < np.arange(geometry.n))
    alike = int(np.sum(twin.any(axis=1) & ~copy.any(axis=1)))
    note = (
        f"Not copies, but alike enough to be replicates: {counted(alike, 'sample')}. "
        "Replicates stay together when samples are split for testing."
    )
    return np.column_stack([first[later], later]), (note,) if alike else ()


def _robust_z(values: np.ndarray, reference: np.ndarray | None = None) -> np.ndarray:
    reference = values if reference is None else reference
    centre = np.median(reference)
    return (values - centre) / max(1.4826 * np.median(np.abs(reference - centre)), 1e-12)
