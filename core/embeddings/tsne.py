"""t-SNE with exact gradients, as blocks of matrix products. κ is the perplexity.

openTSNE is slower at these sizes (benchmarks/libraries.py), and supports no more than three of the
ten dimensions that are scored.
"""

import numpy as np

from core.embeddings.layouts import optimised_layout
from core.embeddings.results import Axes, Request
from core.geometry import Geometry

EXAGGERATION = 12.0
# (steps, exaggeration, momentum)
PHASES = ((200, EXAGGERATION, 0.5), (400, 1.0, 0.8))
BISECTIONS = 40
# Pairs in one block: few enough to stay in the processor's cache.
BLOCK_PAIRS = 2**16


def tsne(geometry: Geometry, request: Request) -> Axes:
    return optimised_layout(geometry, request, _gradient_descent)


def affinities(distances: np.ndarray, perplexity: float) -> np.ndarray:
    """Symmetric neighbour probabilities, from each sample's 3 x perplexity nearest."""
    n = len(distances)
    k = min(n - 1, int(3 * perplexity) + 1)
    others = distances + np.diag(np.full(n, np.inf, distances.dtype))
    nearest = np.argpartition(others, k - 1, axis=1)[:, :k]
    squared = np.take_along_axis(others, nearest, axis=1).astype(np.float64) ** 2
    squared -= squared.min(axis=1, keepdims=True)
    squared /= squared.max(axis=1, keepdims=True) + 1e-300
    # At a perplexity of n - 1 all samples are equally near, and there is nothing to draw.
    entropy = np.log(min(perplexity, max(1.5, (n - 1) / 2)))
    log_precision, step = np.zeros((n, 1)), 16.0
    for _ in range(BISECTIONS):
        energy = squared * np.exp(log_precision)
        chances = np.exp(-np.minimum(energy, 60))
        total = chances.sum(axis=1, keepdims=True)
        chances /= total
        too_wide = np.log(total) + (chances * energy).sum(axis=1, keepdims=True) > entropy
        log_precision += np.where(too_wide, step, -step)
        step /= 2
    joint = np.zeros((n, n), np.float32)
    np.put_along_axis(joint, nearest, np.where(chances > 1e-12, chances / (2 * n), 0), axis=1)
    return joint + joint.T


def gradient(joint: np.ndarray, coords: np.ndarray, exaggeration: float = 1.0) -> np.ndarray:
    """A quarter of the gradient of the Kullback-Leibler divergence."""
    n, ones = len(coords), np.ones((len(coords), 1), coords.dtype)
    lengths = np.einsum("ij,ij->i", coords, coords)[:, None]
    extended = np.hstack([coords, ones])
    # Their product is 1 + the squared distance.
    left, right = np.hstack([-2 * coords, lengths + 1, ones]), np.hstack([extended, lengths]).T
    pull, push = np.empty_like(extended), np.empty_like(extended)
    total, height = -float(n), max(1, BLOCK_PAIRS // n)
    for start in range(0, n, height):
        rows = slice(start, start + height)
        kernel = left[rows] @ right
        np.reciprocal(kernel, out=kernel)
        total += float((kernel @ ones).sum())
        pull[rows] = (joint[rows] * kernel) @ extended
        push[rows] = np.square(kernel, out=kernel) @ extended
    force = exaggeration * pull - push / total
    return force[:, -1:] * coords - force[:, :-1]


def _gradient_descent(distances: np.ndarray, start: np.ndarray, perplexity: int) -> np.ndarray:
    joint, coords = affinities(distances, perplexity), start * 1e-4
    for steps, exaggeration, momentum in PHASES:
        # The largest step at which attraction alone does not overshoot.
        rate = len(coords) / exaggeration / 2
        velocity, gains = np.zeros_like(coords), np.ones_like(coords)
        for _ in range(steps):
            slope = gradient(joint, coords, exaggeration)
            gains = np.where(velocity * slope < 0, gains + 0.2, np.maximum(gains * 0.8, 0.01))
            velocity = momentum * velocity - rate * gains * slope
            coords = coords + velocity
            coords -= coords.mean(axis=0)
        # Exaggeration can shrink a cloud without clusters until float32 loses it.
        coords *= max(1.0, 1e-4 / (float(coords.std()) or 1))
        coords += start * 1e-5
    return coords
