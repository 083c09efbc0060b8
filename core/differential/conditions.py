"""Which samples of one subject are true repeats, and which are of other tissues or times."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from core.common.arrays import dense, evenly
from core.samples.labels import encode_labels

# With more samples than this a subject is a donor of cells, which are pooled.
MOST_PER_SUBJECT = 40
_TECHNICAL = re.compile(
    r"(?<![a-z])(rep|repl|repeat|replicate|aliquot|lane|run|injection|batch|plate|chip|well|"
    r"flowcell|library|technical|tech|techrep|leiden|louvain|cluster)s?(?![a-z])"
)
_MOST_KINDS, _MOST_SAMPLES, _GENES = 8, 2000, 2000


@dataclass(frozen=True)
class Conditions:
    """A code per sample, and what the codes stand for, in words."""

    codes: np.ndarray
    name: str = ""


def find_conditions(X: Any, units: np.ndarray, annotations: pd.DataFrame | None) -> Conditions:
    """From the sheet, or else from the values. `units` is -1 for samples that take no part."""
    used = np.flatnonzero(units >= 0)
    codes = np.zeros(len(units), dtype=int)
    _, units, sizes = np.unique(units[used], return_inverse=True, return_counts=True)
    if (sizes > 1).sum() < 2 or np.median(sizes) > MOST_PER_SUBJECT:
        return Conditions(codes)
    names = []
    for name, column in [] if annotations is None else annotations.iloc[used].items():
        if _TECHNICAL.search(str(name).lower()):
            continue
        levels = encode_labels(column, len(used)).codes + 1
        joined = np.unique(codes[used] * (levels.max() + 1) + levels, return_inverse=True)[1]
        if _divides(levels, units) and _recurs(joined, units) and joined.max() > codes.max():
            codes[used] = joined
            names.append(f"“{name}”")
    if names:
        return Conditions(codes, " and ".join(names))
    if len(used) <= _MOST_SAMPLES:
        codes[used] = _kinds(dense(X[:, evenly(X.shape[1], _GENES)][used]), units)
    return Conditions(codes, "kind (the values show this, as between tissues)")


def _divides(codes: np.ndarray, units: np.ndarray) -> bool:
    """Whether the codes differ within a third of the subjects that have several samples."""
    kinds = np.bincount(np.unique(np.c_[units, codes], axis=0)[:, 0])
    return bool((kinds > 1).sum() >= max(2, (np.bincount(units) > 1).sum() / 3))


def _recurs(codes: np.ndarray, units: np.ndarray) -> bool:
    """Whether conditions are shared by several subjects, unlike names and measurements."""
    subjects = np.bincount(np.unique(np.c_[units, codes], axis=0)[:, 1])
    return bool(np.mean(subjects[codes] >= 3) >= 0.8)


def _kinds(values: np.ndarray, units: np.ndarray) -> np.ndarray:
    """Clear clusters along the axes on which subjects differ from themselves; else one kind."""
    from scipy.cluster.hierarchy import fcluster, linkage

    table = pd.DataFrame(values, dtype=float)
    centred = np.nan_to_num((table - table.mean()).to_numpy())
    within = np.nan_to_num((table - table.groupby(units).transform("mean")).to_numpy())
    spreads, axes = (part[..., ::-1] for part in np.linalg.eigh(within @ within.T))
    free = min(len(units) - units.max() - 1, values.shape[1])
    for count in range(min(_MOST_KINDS, free), 1, -1):
        if spreads[count - 2] <= 2 * max(spreads[count - 1], 1e-9 * spreads[0]):
            continue
        places = centred @ (within.T @ axes[:, : count - 1] / np.sqrt(spreads[: count - 1]))
        codes = fcluster(linkage(places, "ward"), count, "maxclust") - 1
        centres = pd.DataFrame(places).groupby(codes).mean().to_numpy()
        apart = np.linalg.norm(centres[:, None] - centres, axis=2)[np.triu_indices(len(centres), 1)]
        scatter = np.sqrt(np.mean((places - centres[codes]) ** 2))
        if _divides(codes, units) and _recurs(codes, units) and apart.min() > 4 * scatter:
            return codes
    return np.zeros(len(units), dtype=int)
