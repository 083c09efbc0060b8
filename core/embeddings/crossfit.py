"""Pictures of the methods that read labels: no sample is placed by a fit that saw its label."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd

from core.common.wording import listed
from core.embeddings.residual_axes import with_remainder
from core.embeddings.results import Axes, Request
from core.geometry import Geometry
from core.samples.folds import NO_FOLD, stratified_folds
from core.samples.labels import Classes, Labels

Separate = Callable[[Geometry, Request], np.ndarray]

FOLDS, FOLDS_IF_MANY, MANY_SAMPLES = 10, 5, 500
EXPLANATION = (
    "Classes look apart here only if their genes tell them apart, because each sample is placed "
    "without using its own label."
)


def cross_fitted(
    geometry: Geometry, request: Request, separate: Separate, prefix: str, subjects: Labels
) -> Axes:
    units = geometry.independent_units(subjects, request.classes.codes)
    classes, notes = _without_lone_classes(request.classes, units)
    if len(classes.names) < 2:
        axes = with_remainder(geometry, np.empty((geometry.n, 0)), prefix, request.dims)
        return replace(axes, notes=(*notes, *axes.notes))
    request = replace(request, classes=classes)
    reference = separate(geometry, request)
    coords = reference.copy()
    folds = picture_folds(geometry, classes, units)
    for fold in np.unique(folds[folds != NO_FOLD]):
        held_out = folds == fold
        training = classes.among(~held_out)
        if len(training.names) < 2:
            coords[held_out] = 0
            continue
        fitted = separate(geometry, replace(request, classes=training))
        coords[held_out] = _turned_to(reference, fitted, training)[held_out]
    axes = with_remainder(geometry, coords, prefix, request.dims)
    return replace(axes, notes=(EXPLANATION, *notes, *axes.notes))


def picture_folds(geometry: Geometry, classes: Classes, units: np.ndarray) -> np.ndarray:
    """Folds that ignore row order. An unlabelled sample shares the fold of its unit, if any."""
    order = np.argsort(geometry.ranks)
    codes, units = classes.codes[order], pd.factorize(units[order])[0]
    count = FOLDS if geometry.n <= MANY_SAMPLES else FOLDS_IF_MANY
    fold_of_unit = np.full(units.max() + 1, NO_FOLD)
    np.maximum.at(fold_of_unit, units, stratified_folds(codes, units, count))
    return fold_of_unit[units][geometry.ranks]


def _without_lone_classes(classes: Classes, units: np.ndarray) -> tuple[Classes, tuple[str, ...]]:
    """A class with one unit cannot be both learned and held out, so it counts as unlabelled."""
    pairs = np.unique((classes.codes * len(units) + units)[classes.labelled])
    lone = np.bincount(pairs // len(units)) < 2
    if not lone.any():
        return classes, ()
    note = (
        "A class needs two labelled samples that are not copies or from one subject. Drawn as if "
        f"unlabelled: {listed([classes.names[code] for code in np.flatnonzero(lone)])}."
    )
    return classes.among(~lone[classes.codes]), (note,)


def _turned_to(reference: np.ndarray, fitted: np.ndarray, training: Classes) -> np.ndarray:
    """Turn and scale one fold's axes to match the reference on that fold's training classes.

    Only class centres steer the turn. Matching single samples would let the held-out labels,
    which shaped the reference, choose the sign.
    """
    known = training.labelled
    target, source = reference[known], fitted[known]
    members = training.codes[known] == np.arange(len(training.names))[:, None]
    weights = members / np.sqrt(training.sizes)[:, None]
    target, origin = target - target.mean(axis=0), source.mean(axis=0)
    source = source - origin
    left, _, right = np.linalg.svd((weights @ source).T @ (weights @ target), full_matrices=False)
    scale = np.linalg.norm(target) / (np.linalg.norm(source) or 1)
    return (fitted - origin) @ (left @ right * scale) + reference[known].mean(axis=0)
