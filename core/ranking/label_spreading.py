"""What a few labels imply about the other samples, by Bayesian regression on principal axes."""

import numpy as np

from core.samples.labels import Classes

LABEL_NOISE = 0.3
# Regression on few labels shrinks its predictions; a gain and clipping bring them near 0 or 1.
GAIN = 3.0
MAIN_AXES = 8


def spread_labels(coordinates: np.ndarray, classes: Classes) -> tuple[np.ndarray, np.ndarray]:
    """Each sample's believed membership of each class, and the main ways that could be wrong.

    Beliefs are centred columns of unit length, and follow the label where there is one. Doubts
    are the leading axes of the posterior's covariance.
    """
    known = classes.labelled
    members = classes.codes[known, None] == np.arange(len(classes.names))
    members = members - members.mean(axis=0)
    features = coordinates - coordinates[known].mean(axis=0)
    seen = features[known]
    beyond_axes = 1 - np.square(coordinates).sum() / len(coordinates)
    precision = seen.T @ seen + (LABEL_NOISE + beyond_axes) * np.eye(seen.shape[1])
    covariance = np.linalg.inv(precision)
    guesses = features @ (covariance @ (seen.T @ members))
    beliefs = np.clip(GAIN * guesses, members.min(axis=0), members.max(axis=0))
    beliefs[known] = members
    beliefs -= beliefs.mean(axis=0)
    doubts = features @ np.linalg.cholesky(covariance) * ~known[:, None]
    return beliefs / np.linalg.norm(beliefs, axis=0), main_axes(doubts)


def main_axes(columns: np.ndarray) -> np.ndarray:
    """The leading principal coordinates of `columns`, with a total sum of squares of 1."""
    centred = columns - columns.mean(axis=0)
    leading = centred @ np.linalg.eigh(centred.T @ centred).eigenvectors[:, -MAIN_AXES:]
    return leading / (np.linalg.norm(leading) or 1)
