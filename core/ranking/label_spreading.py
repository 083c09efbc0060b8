"""What a few labels imply about the other samples, by Bayesian regression on principal axes."""

import numpy as np

from core.samples.labels import Classes
from core.stats.self_training import Regression, beliefs_of, self_trained

LABEL_NOISE = 0.3
PASSES = 2
# Softer than the beliefs that are learned from, so that an unsure sample counts for little.
GAIN = 5.0
MAIN_AXES = 8


def spread_labels(coordinates: np.ndarray, classes: Classes) -> tuple[np.ndarray, np.ndarray]:
    """Each sample's believed membership of each class, and the main ways that could be wrong.

    Beliefs are centred columns of unit length, and follow the label where there is one. Doubts
    are the leading axes of the posterior's covariance, given the labels alone.
    """
    places = _at_one_length(coordinates)
    regression = Regression.under(places, np.eye(places.shape[1]))
    scores = regression.from_labels(classes.codes, len(classes.names), LABEL_NOISE)
    for _ in range(PASSES):
        scores = self_trained(regression, scores, classes.codes).scores
    beliefs = unit_columns(beliefs_of(scores, classes.codes, GAIN))
    return beliefs, _doubts(places, classes.labelled)


def unit_columns(columns: np.ndarray) -> np.ndarray:
    """Centred, and of length 1."""
    centred = columns - columns.mean(axis=0)
    return centred / np.linalg.norm(centred, axis=0)


def _at_one_length(coordinates: np.ndarray) -> np.ndarray:
    """So that a noisy sample counts no more than another. The mean square stays as it was."""
    squares = np.square(coordinates).sum(axis=1, keepdims=True)
    # A sample at the centre has no direction, only rounding error.
    places = coordinates * np.sqrt(squares.mean() / np.maximum(squares, 1e-6 * squares.mean()))
    return places - places.mean(axis=0)


def _doubts(places: np.ndarray, known: np.ndarray) -> np.ndarray:
    features = places - places[known].mean(axis=0)
    seen = features[known]
    beyond_axes = 1 - np.square(places).sum() / len(places)
    precision = seen.T @ seen + (LABEL_NOISE + beyond_axes) * np.eye(seen.shape[1])
    return main_axes(features @ np.linalg.cholesky(np.linalg.inv(precision)) * ~known[:, None])


def main_axes(columns: np.ndarray) -> np.ndarray:
    """The leading principal coordinates of `columns`, with a total sum of squares of 1."""
    centred = columns - columns.mean(axis=0)
    leading = centred @ np.linalg.eigh(centred.T @ centred).eigenvectors[:, -MAIN_AXES:]
    return leading / (np.linalg.norm(leading) or 1)
