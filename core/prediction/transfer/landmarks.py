"""A sketch of the first study's samples: to draw others among them, and to know them again."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from core.prediction.transfer.summary import DECIMALS, principal_axes

MOST_SAMPLES, GENES, AXES, NEIGHBOURS = 2000, 768, 8, 5
# With fewer genes, chance alone makes two samples' fingerprints agree.
FEWEST_GENES = 40
# The fingerprints of two like tumours correlate by up to 0.4, and twins' mostly by over 0.5.
# Once several twins are sure, the studies are known to overlap, and likely ones count too.
SURE, LIKELY, SEVERAL = 0.45, 0.35, 5
# With few genes, a twin must also be this many standard errors beyond chance.
LEAD = 5.5


@dataclass(frozen=True)
class Landmarks:
    """The first study's samples on a few principal axes of its most variable genes.

    Attributes
    ----------
    genes, centre, axes
        Positions among the classifier's genes, their mean deviations, and a row per axis.
    names, codes, scores
        Each sample's name, its class or -1, and its place on `axes`.
    signs
        Its fingerprint: whether each gene is above what `scores` predict.
    coords, axis_names
        Its place in the eigenplot.
    """

    genes: np.ndarray
    centre: np.ndarray
    axes: np.ndarray
    names: tuple[str, ...]
    codes: np.ndarray
    scores: np.ndarray
    signs: np.ndarray
    coords: np.ndarray
    axis_names: tuple[str, ...]

    @classmethod
    def fit(
        cls,
        deviations: np.ndarray,
        names: tuple[str, ...],
        codes: np.ndarray,
        coords: np.ndarray,
        axis_names: tuple[str, ...],
    ) -> "Landmarks":
        genes = np.sort(np.argsort(-deviations.var(axis=0), kind="stable")[:GENES])
        centre = deviations[:, genes].mean(axis=0).round(DECIMALS)
        centred = deviations[:, genes] - centre
        axes = principal_axes(centred, min(AXES, max(len(genes) // 4, 1))).round(DECIMALS)
        scores = centred @ np.linalg.pinv(axes)
        signs = centred > scores @ axes
        digits = 4 - int(np.ceil(np.log10(np.abs(coords).max() or 1)))
        places = scores.round(DECIMALS), signs, coords.astype(float).round(digits)
        return cls(genes, centre, axes, names, codes, *places, axis_names)

    def among(self, shared: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The positions in `genes`, and in `shared`, of the genes that are in both."""
        return np.intersect1d(self.genes, shared, return_indices=True)[1:]

    def place(self, deviations: np.ndarray, own: np.ndarray) -> np.ndarray:
        """Coordinates from the genes `own`: a linear map, mended by its errors at the nearest."""
        scores = (deviations - self.centre[own]) @ np.linalg.pinv(self.axes[:, own])
        old, new = (np.column_stack([each, np.ones(len(each))]) for each in (self.scores, scores))
        line = np.linalg.lstsq(old, self.coords)[0]
        sizes, count = np.linalg.norm(self.axes, axis=1), min(NEIGHBOURS, len(old))
        far, near = KDTree(self.scores * sizes).query(scores * sizes, range(1, count + 1))
        weights = 1 / (far**2 + 1e-9)
        errors = np.einsum("ik,ikd->id", weights, (self.coords - old @ line)[near])
        return new @ line + errors / weights.sum(axis=1, keepdims=True)

    def twins(self, deviations: np.ndarray, own: np.ndarray) -> np.ndarray:
        """For each new sample, the position of the same sample among `names`, or -1."""
        axes = self.axes[:, own]
        inverse = np.linalg.pinv(axes)

        def detail(values: np.ndarray) -> np.ndarray:
            values = values - values @ inverse @ axes
            return values / np.maximum(np.linalg.norm(values, axis=1, keepdims=True), 1e-9)

        old = detail(2.0 * self.signs[:, own] - 1).T
        # The cohort's own centre takes out another preparation's shifts, if it has enough samples.
        centres = [self.centre[own], deviations.mean(axis=0)][: 1 + (len(deviations) > 2)]
        agreement = np.maximum.reduce([detail(deviations - centre) @ old for centre in centres])
        best, chance = agreement.max(axis=1), np.tanh(LEAD / np.sqrt(len(own)))
        bar = LIKELY if np.sum(best > max(SURE, chance)) >= SEVERAL else SURE
        return np.where(best > max(bar, chance), agreement.argmax(axis=1), -1)
