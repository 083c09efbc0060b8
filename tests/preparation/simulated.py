"""Small studies with each kind of value that users bring."""

import anndata as ad
import numpy as np
import pandas as pd
from scipy import sparse


def study_of(X, **columns):
    sheet = pd.DataFrame(columns, index=[f"S{i}" for i in range(X.shape[0])])
    return ad.AnnData(X, obs=sheet)


def log_levels(n=40, genes=1000, noise=0.4, seed=0):
    """log2 expression: a level per gene, shared by all samples, and noise."""
    rng = np.random.default_rng(seed)
    return rng.normal(7, 2, genes) + rng.normal(0, noise, (n, genes))


def counts(depths, genes=3000, seed=0, shift=0.0):
    rng = np.random.default_rng(seed)
    levels = rng.normal(0, 3, genes) + rng.normal(0, 0.3, (len(depths), genes))
    levels[::2, : genes // 10] += shift
    shares = 2**levels / (2**levels).sum(axis=1, keepdims=True)
    return rng.poisson(shares * np.asarray(depths)[:, None]).astype(float)


def cells(n=300, genes=2000, seed=0):
    depths = np.random.default_rng(seed).lognormal(7, 0.4, n)
    return sparse.csr_matrix(counts(depths, genes, seed, shift=2), dtype=np.float32)


def per_total(X, total):
    return X / X.sum(axis=1, keepdims=True) * total


def proteins(seed=0):
    """Intensities that go missing more often the lower they are."""
    levels = log_levels(seed=seed) + 15
    lost = levels + np.random.default_rng(seed + 1).normal(0, 1, levels.shape) < 20
    return np.where(lost, np.nan, 2**levels)


def first_axis(X):
    X = X.toarray() if sparse.issparse(X) else X
    centred = X - X.mean(axis=0)
    return np.linalg.eigh(centred @ centred.T)[1][:, -1]


def correlation(a, b):
    return abs(np.corrcoef(a, b)[0, 1])
