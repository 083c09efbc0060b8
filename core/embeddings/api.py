"""Check a request, run its method, and give every result the same form."""

from contextlib import nullcontext

import numpy as np

from core.common.arguments import whole_number
from core.common.errors import InputError
from core.common.threads import one_blas_thread
from core.embeddings.components import split_note
from core.embeddings.crossfit import cross_fitted
from core.embeddings.results import Axes, Embedding, Request
from core.embeddings.table import METHODS, Method
from core.geometry import Geometry, as_geometry
from core.geometry.spectra import axis_signs, padded
from core.samples.labels import Labels, encode_labels


def embed(
    geometry: Geometry,
    method: str,
    dims: int = 3,
    kappa: int = 10,
    labels: Labels = None,
    subjects: Labels = None,
) -> Embedding:
    """A picture of the samples.

    LDA and MMP place each labelled sample by a fit that saw neither its label nor those of its
    subject and replicates, so classes look apart only if they can be predicted.

    Parameters
    ----------
    geometry : Geometry or matrix
        The samples.
    method : str
        A key of `METHODS`, such as "pca" or "isomap".
    dims : int
        The number of axes.
    kappa : int
        The number of neighbours, for the methods that use one; t-SNE's perplexity.
    labels : array-like, optional
        A class per sample, with None or NaN for unlabelled. Only LDA and MMP read them.
    subjects : array-like, optional
        The subject of each sample. One subject's samples do not count as independent.

    Returns
    -------
    Embedding
        The coordinates, and what was adjusted to get them.

    Raises
    ------
    InputError
        If the method is unknown, is not installed or lacks labels.

    Examples
    --------
    >>> X = core.prepare(core.load_example("khan")).embedding_input
    >>> core.embed(core.Geometry(X), "isomap", dims=2).coords.shape
    (83, 2)
    """
    geometry = as_geometry(geometry)
    row, request = _checked(geometry, method, dims, kappa, labels)
    # A large study's long products have threads of their own. In its many thin ones BLAS's gain
    # nothing, and spin for each other whenever the browser wants a core.
    with nullcontext() if geometry.exact or not row.nested else one_blas_thread():
        if row.separate is None:
            axes = row.fit(geometry, request)
        else:
            axes = cross_fitted(geometry, request, row.separate, row.axis_prefix, subjects)
    return _finished(geometry, row, request, axes, kappa)


def fit_embedding(
    geometry: Geometry, method: str, dims: int = 3, kappa: int = 10, training_labels: Labels = None
) -> Embedding:
    """One fit on the given labels that places every sample: for scoring, not for pictures.

    Parameters
    ----------
    geometry, method, dims, kappa
        As for `embed`.
    training_labels : array-like, optional
        A class per training sample, and None or NaN for the others.

    Returns
    -------
    Embedding
        Labelled samples are placed by a fit that saw their labels.
    """
    row, request = _checked(geometry, method, dims, kappa, training_labels)
    return _finished(geometry, row, request, row.fit(geometry, request), kappa)


def _checked(
    geometry: Geometry, method: str, dims: int, kappa: int, labels: Labels
) -> tuple[Method, Request]:
    if method not in METHODS:
        raise InputError(f"There is no method {method!r}. Choose from {', '.join(METHODS)}.")
    row = METHODS[method]
    if reason := row.unavailable_reason:
        raise InputError(reason)
    dims = whole_number(dims, "The number of dimensions")
    kappa = min(whole_number(kappa, "κ"), row.largest_kappa(geometry.n)) if row.uses_kappa else 0
    if not row.uses_labels:
        return row, Request(dims, kappa)
    classes = encode_labels(labels, geometry.n)
    if not classes.sizes.all():
        classes = classes.among(classes.labelled)
    if len(classes.names) < 2:
        found = f"every label is “{classes.names[0]}”" if classes.names else "no sample has a label"
        raise InputError(
            f"{row.short_title} needs at least two classes, but {found}. "
            "Choose another label column, or a method that needs no labels."
        )
    return row, Request(dims, kappa, classes)


def _finished(
    geometry: Geometry, row: Method, request: Request, axes: Axes, asked_kappa: int
) -> Embedding:
    coords, notes = padded(axes.coords, request.dims), [*geometry.notes, *axes.notes]
    if row.uses_kappa and request.kappa < asked_kappa:
        notes.append(
            f"κ was lowered from {asked_kappa} to {request.kappa}, the most that {row.short_title} "
            f"can use with {geometry.n} samples."
        )
    if axes.pieces > 1:
        notes.append(split_note(axes.pieces, request.kappa))
    # A large geometry knows its duplicates only once it has searched for neighbours.
    if geometry.exact or row.uses_kappa:
        notes += _merge_identical(geometry.identical(), coords)
    if (filled := np.count_nonzero(coords.any(axis=0))) < request.dims:
        notes.append(f"The samples differ along only {filled} of the {request.dims} axes.")
    coords *= axis_signs(coords, geometry.ranks)
    numbered = (f"{row.axis_prefix} {axis + 1}" for axis in range(len(axes.names), request.dims))
    return Embedding(
        coords,
        row.name,
        request.kappa if row.uses_kappa else None,
        (*axes.names, *numbered),
        axes.pieces,
        axes.variance_shares,
        tuple(notes),
    )


def _merge_identical(groups: np.ndarray, coords: np.ndarray) -> list[str]:
    """Put copies on one spot: a graph can tell them apart only by an arbitrary choice."""
    sizes = np.bincount(groups)
    if len(sizes) == len(groups):
        return []
    for axis in coords.T:
        axis[:] = (np.bincount(groups, axis) / sizes)[groups]
    return [f"{sizes[sizes > 1].sum():,} samples are exact duplicates of another, and overlap it."]
