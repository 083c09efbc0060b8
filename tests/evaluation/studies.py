"""Small made-up studies with a known answer."""

import numpy as np


def planted(n=60, genes=200, classes=2, shift=2.0, seed=0):
    """Each class raises its own ten genes."""
    rng = np.random.default_rng(seed)
    codes = np.arange(n) % classes
    X = rng.normal(size=(n, genes))
    X[:, : 10 * classes] += shift * np.repeat(np.eye(classes), 10, axis=1)[codes]
    return X, np.array([f"class {code}" for code in codes], dtype=object)


def noise(seed, n=48, genes=300):
    return planted(n, genes, shift=0, seed=seed)


def replicated_noise(seed, scatter, patients=30, aliquots=3):
    X, labels = noise(seed, patients)
    patient = np.repeat(np.arange(patients), aliquots)
    error = np.random.default_rng(seed + 1000).normal(size=(patient.size, X.shape[1]))
    return X[patient] + scatter * error, labels[patient], patient


def rings(n=150, seed=0):
    """One class surrounds the other: no line parts them, but neighbours agree."""
    rng = np.random.default_rng(seed)
    outer, angle = np.arange(n) % 2, np.linspace(0, 2 * np.pi, n, endpoint=False)
    flat = (1 + outer)[:, None] * np.column_stack([np.cos(angle), np.sin(angle)])
    return flat + 0.02 * rng.normal(size=flat.shape), np.where(outer, "outer", "inner")
