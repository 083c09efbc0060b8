"""Small generated studies whose right answers are known."""

import numpy as np


def planted(n=60, genes=300, classes=2, per_class=None, shift=2.0, markers=10, seed=0):
    """Noise in which class c raises genes c * markers onward; only the first labels are given."""
    X = np.random.default_rng(seed).normal(size=(n, genes))
    codes = np.arange(n) % classes
    for code in range(classes):
        X[codes == code, code * markers : (code + 1) * markers] += shift
    labels = np.array([f"class {code}" for code in codes], dtype=object)
    if per_class is not None:
        labels[per_class * classes :] = None
    return X, labels


def top(table, count):
    return set(np.flatnonzero(table["rank"] <= count))
