"""Small data sets with a known shape, and ways to compare pictures of them."""

import numpy as np


def study(n=48, genes=120, seed=0):
    """Three overlapping classes along a few factors, and their labels."""
    rng = np.random.default_rng(seed)
    codes = np.arange(n) % 3
    factors = rng.normal(size=(n, 4)) * [3, 2, 1.4, 1] + 2.5 * np.eye(4)[codes + 1]
    X = factors @ rng.normal(size=(4, genes)) + rng.normal(size=(n, genes))
    return X, np.array(["a", "b", "c"], dtype=object)[codes]


def distant_sheets(count=3, size=25, distance=1e3, seed=0):
    """Flat, oblong groups far from one another: the samples, their group and their long axis."""
    rng = np.random.default_rng(seed)
    sheets, along = [], []
    for _ in range(count):
        flat = np.column_stack([np.linspace(-3, 3, size), rng.uniform(-1, 1, size)])
        frame = np.linalg.qr(rng.normal(size=(40, 2)))[0]
        sheets.append(flat @ frame.T + rng.normal(size=40) * distance)
        along.append(flat[:, 0])
    return np.vstack(sheets), np.arange(count).repeat(size), np.concatenate(along)


def assert_same_picture(first, second, tolerance=1e-6):
    np.testing.assert_allclose(first, second, atol=tolerance * np.abs(second).max(), rtol=0)
