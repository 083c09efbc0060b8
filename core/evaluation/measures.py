"""What is measured of an embedding, and the measures that need labels."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Measure:
    """A way to score a picture.

    Attributes
    ----------
    name : str
        Its column in the result tables.
    title, definition : str
        Its name for people, and how it is computed.
    larger_is_better, share : bool
        Its direction, and whether it is shown as a percentage.
    """

    name: str
    title: str
    definition: str
    larger_is_better: bool = True
    share: bool = False


_SCALED = "It is measured on the test samples, with each axis scaled to run from 0 to 1."
_PLAIN = "The share of test samples that are put in the right class by {}."
_BALANCED = _PLAIN + " Every class counts equally, however few samples it has."
_SVM = "a classifier that draws straight boundaries (a linear SVM)"
_C45 = "a few if-then rules (C4.5)"

MEASURES = {
    measure.name: measure
    for measure in (
        Measure("balanced_accuracy", "SVM balanced accuracy", _BALANCED.format(_SVM), share=True),
        Measure("accuracy", "SVM accuracy", _PLAIN.format(_SVM), share=True),
        Measure(
            "c45_balanced_accuracy", "C4.5 balanced accuracy", _BALANCED.format(_C45), share=True
        ),
        Measure("c45_accuracy", "C4.5 accuracy", _PLAIN.format(_C45), share=True),
        Measure(
            "icd",
            "Centroid distance",
            f"How far apart the centres of the classes lie, on average (ICD). {_SCALED}",
        ),
        Measure(
            "radius",
            "Mean radius",
            f"How far a class's samples lie from its centre, on average. {_SCALED}",
            larger_is_better=False,
        ),
        Measure(
            "spread",
            "SD of radius",
            f"How much a class's samples differ in their distance from its centre. {_SCALED}",
            larger_is_better=False,
        ),
        Measure(
            "silhouette",
            "Silhouette",
            "How much nearer a sample is to its own class than to the next, from −1 to 1. "
            f"Near 0 means that the classes overlap. {_SCALED}",
        ),
        Measure(
            "trustworthiness",
            "Trustworthiness",
            "Whether samples that lie close together in the picture have similar expression. "
            "1 is perfect and a random picture scores 0.5. It needs no labels.",
        ),
        Measure(
            "continuity",
            "Continuity",
            "Whether samples with similar expression lie close together in the picture. "
            "1 is perfect and a random picture scores 0.5. It needs no labels.",
        ),
    )
}


def measure_of(column: str) -> Measure:
    """Describe a column of the result tables.

    Parameters
    ----------
    column : str
        A key of `MEASURES`. `radius:AML` is the radius of the class AML.

    Returns
    -------
    Measure
        Its title and definition.
    """
    name, _, class_name = column.partition(":")
    general = MEASURES[name]
    title = f"{general.title}, {class_name}" if class_name else general.title
    return Measure(column, title, general.definition, general.larger_is_better, general.share)


def measure_columns(columns: Iterable[str]) -> list[str]:
    """Those of a table's columns that are measures, in the order of `MEASURES`."""
    found = [column for column in columns if column.partition(":")[0] in MEASURES]
    return sorted(found, key=lambda column: list(MEASURES).index(column.partition(":")[0]))


def balanced_accuracy(correct: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """Mean recall over the classes present. The last axis of `correct` runs over samples."""
    sizes = np.bincount(codes)
    return correct @ (1 / sizes[codes]) / np.count_nonzero(sizes)


def validity(
    coords: np.ndarray, codes: np.ndarray, names: tuple[str, ...], dims: list[int]
) -> dict[str, np.ndarray]:
    """ICD, radius, spread and silhouette of these samples on their first d axes, for each d.

    `radius` and `spread` average the classes present; a class without a sample gets NaN.
    """
    scaled = _unit_range(coords)
    counts = np.bincount(codes)
    [present] = counts.nonzero()
    local = present.searchsorted(codes)
    averaging = (codes == present[:, None]) / counts[present, None]
    centres = averaging @ scaled
    first, second = (present[:, None] < present).nonzero()
    distances = _lengths(scaled - centres[local], dims)
    radii = averaging @ distances
    spreads = np.sqrt(averaging @ (distances - radii[local]) ** 2)
    found = {"icd": _lengths(centres[first] - centres[second], dims).mean(axis=0)}
    for measure, by_class in (("radius", radii), ("spread", spreads)):
        every_class = np.full((len(names), len(dims)), np.nan)
        every_class[present] = by_class
        found[measure] = by_class.mean(axis=0)
        found |= {f"{measure}:{name}": row for name, row in zip(names, every_class, strict=True)}
    found["silhouette"] = np.array([_silhouette(scaled[:, :d], local, averaging) for d in dims])
    return found


def _unit_range(coords: np.ndarray) -> np.ndarray:
    lowest, span = coords.min(axis=0), np.ptp(coords, axis=0)
    return (coords - lowest) / np.where(span > 1e-10 * np.abs(coords).max(), span, np.inf)


def _lengths(vectors: np.ndarray, dims: list[int]) -> np.ndarray:
    return np.sqrt(np.cumsum(vectors**2, axis=1)[:, np.subtract(dims, 1)])


def _silhouette(points: np.ndarray, codes: np.ndarray, averaging: np.ndarray) -> float:
    from scipy.spatial.distance import cdist

    to_class = averaging @ cdist(points, points)
    mine = codes, np.arange(codes.size)
    sizes = np.bincount(codes)[codes]
    own = to_class[mine] * sizes / np.maximum(sizes - 1, 1)
    to_class[mine] = np.inf
    nearest = to_class.min(axis=0)
    larger = np.maximum(own, nearest)
    return float(np.mean((nearest - own) / np.where((sizes > 1) & (larger > 0), larger, np.inf)))
