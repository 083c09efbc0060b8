"""Any measure against κ, with where the graph is in pieces and where the picture is stable."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from core.common.arguments import whole_number, whole_numbers
from core.embeddings import METHODS
from core.embeddings.components import count_pieces
from core.evaluation.curves import checked_methods
from core.evaluation.measures import measure_columns
from core.evaluation.protocol import MAX_SAMPLES, Protocol, Split, make_protocol
from core.evaluation.scores import Block, stack
from core.evaluation.scoring import Scorer
from core.evaluation.threads import one_thread_if_small
from core.geometry import Geometry, as_geometry
from core.samples.labels import Labels

STABLE = 0.9
_KAPPAS = (2, 3, 4, 5, 6, 7, 8, 10, 12, 14, 16, 18, 20, 23, 26, 30, 35, 40, 45, 50)


def default_kappas(n_samples: int) -> list[int]:
    """Up to twenty values, closer together where the picture changes fastest.

    Parameters
    ----------
    n_samples : int
        The size of the study.

    Returns
    -------
    list of int
        Ascending values of κ that so many samples allow.
    """
    return [kappa for kappa in _KAPPAS if kappa < n_samples] or [1]


def joining_kappa(geometry: Geometry, usual: int) -> int:
    """The first κ of a sweep, from `usual` up, whose graph is in one piece; else `usual`."""
    larger = (kappa for kappa in default_kappas(geometry.n) if kappa >= usual)
    return next((kappa for kappa in larger if count_pieces(geometry, kappa) == 1), usual)


def kappa_sweep(
    geometry: Geometry,
    method: str,
    kappas: Iterable[int] | int | None = None,
    dims: int = 3,
    labels: Labels = None,
    *,
    classifier: str | None = None,
    neighbours: bool = False,
    repeats: int = 10,
    subjects: Labels = None,
    seed: int = 0,
    chose_genes: Any = None,
    max_samples: int = MAX_SAMPLES,
) -> pd.DataFrame:
    """Score one method over a range of κ.

    A method that reads no labels is scored on all labelled samples. With a `classifier`, or a
    method that reads labels, each value is a mean over test parts.

    Parameters
    ----------
    geometry : Geometry or matrix
        The samples.
    method : str
        A key of `METHODS`, such as "pca" or "isomap".
    kappas : int or iterable of int, optional
        By default, `default_kappas`.
    dims : int
        The number of axes.
    labels : array-like, optional
        Without usable labels `icd` is blank, and `neighbours` is implied.
    classifier : {"svm", "c45"}, optional
        Adds its accuracies.
    neighbours, repeats, subjects, seed, chose_genes, max_samples
        As for `accuracy_by_dimension`.

    Returns
    -------
    pandas.DataFrame
        One row per κ: `kappa`, `kappa_used`, `pieces`, `stability`, `stable` and the measures.
        `stability` is the picture's likeness to those at the neighbouring κ values of the sweep.
    """
    [method] = checked_methods(method)
    geometry, dims = as_geometry(geometry), whole_number(dims, "The number of dimensions")
    asked = whole_numbers(default_kappas(geometry.n) if kappas is None else kappas, "κ")
    held_out = classifier is not None or METHODS[method].uses_labels
    protocol = make_protocol(
        geometry,
        labels,
        repeats=repeats if held_out else 1,
        subjects=subjects,
        seed=seed,
        chose_genes=chose_genes,
        max_samples=max_samples,
    )
    scored = protocol if held_out else _unsplit(protocol)
    scorer = Scorer(scored, [dims], classifier, neighbours=neighbours)
    with one_thread_if_small(geometry.n):
        curve = kappa_curves(kappa_blocks(scorer, [method], asked))
    if (order := np.searchsorted(curve["kappa"], asked).tolist()) != list(range(len(curve))):
        curve = curve.iloc[order].reset_index(drop=True)
    if "icd" not in curve:
        curve["icd"] = np.nan
    unusable = [protocol.why_unlabelled] if labels is not None and not protocol.splits else []
    curve.attrs["notes"] = (*protocol.notes, *unusable, *curve.attrs["notes"])
    return curve


def kappa_blocks(scorer: Scorer, methods: Iterable[str], kappas: Iterable[int]) -> Iterator[Block]:
    """Rows as from `Scorer.block`, with the κ `asked` and the `likeness` to the κ before."""
    [dims] = scorer.dims
    earlier: dict[str, np.ndarray] = {}
    for kappa in sorted(set(kappas)):
        for method in methods:
            picture = scorer.embedding(method, kappa, 0, dims).coords
            before = earlier.get(method)
            likeness = np.nan if before is None else procrustes_similarity(before, picture)
            earlier[method] = picture
            extra = {"asked": np.array([kappa]), "likeness": np.array([likeness])}
            for repeat in range(scorer.repeats):
                block = scorer.block(method, kappa, repeat)
                yield block._replace(columns=block.columns | extra)


def kappa_curves(blocks: Iterable[Block]) -> pd.DataFrame:
    """The rows of `kappa_blocks` as one per method and κ, with means over the repeats."""
    rows, _, notes = stack(list(blocks))
    starts = np.flatnonzero(rows["repeat"] == 0)

    def mean(values: np.ndarray) -> np.ndarray:
        counts = np.add.reduceat(~np.isnan(values), starts)
        return np.add.reduceat(np.nan_to_num(values), starts) / np.where(counts, counts, np.nan)

    methods, stability = rows["method"][starts], rows["likeness"][starts]
    for method in set(methods):
        to_previous = stability[methods == method]
        stability[methods == method] = np.fmin(to_previous, np.append(to_previous[1:], np.nan))
    columns = {"method": methods, "kappa": rows["asked"][starts]}
    columns |= {"kappa_used": rows["kappa"][starts], "pieces": rows["pieces"][starts]}
    columns |= {"stability": stability, "stable": stability >= STABLE}
    curves = pd.DataFrame(columns | {name: mean(rows[name]) for name in measure_columns(rows)})
    curves.attrs["notes"] = notes
    return curves


def procrustes_similarity(first: np.ndarray, second: np.ndarray) -> float:
    """The share of one picture that the other explains, once shifted, turned and scaled to fit."""
    first, second = first - first.mean(axis=0), second - second.mean(axis=0)
    size = np.vdot(first, first) * np.vdot(second, second)
    return float(np.linalg.svdvals(first.T @ second).sum() ** 2 / size) if size else 1.0


def _unsplit(protocol: Protocol) -> Protocol:
    """Where nothing reads labels, every labelled sample can be scored at once."""
    if not protocol.splits:
        return protocol
    scored = np.flatnonzero(protocol.classes.labelled & ~protocol.chose_genes)
    return replace(protocol, splits=(Split(scored[:0], scored, []),))
