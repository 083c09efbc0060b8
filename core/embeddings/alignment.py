"""Keep a picture from flipping when a setting changes a little."""

from dataclasses import replace

import numpy as np

from core.embeddings.results import Embedding


def align_axes(embedding: Embedding, reference: Embedding | np.ndarray) -> Embedding:
    """Reverse each axis that runs against the same axis of `reference`, of the same samples.

    An axis's sign means nothing, so it is free to choose. Their order does mean something,
    the strongest first, so axes are never exchanged.

    Parameters
    ----------
    embedding : Embedding
        The picture to align.
    reference : Embedding or numpy.ndarray
        An earlier picture, or its coordinates.

    Returns
    -------
    Embedding
        A copy with some axes reversed.
    """
    target = reference.coords if isinstance(reference, Embedding) else reference
    shared = min(embedding.coords.shape[1], target.shape[1])
    target = target[:, :shared] - target[:, :shared].mean(axis=0)
    signs = np.ones(embedding.coords.shape[1])
    signs[:shared][np.einsum("ij,ij->j", embedding.coords[:, :shared], target) < 0] = -1
    return replace(embedding, coords=embedding.coords * signs)
