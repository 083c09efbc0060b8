"""Small made-up studies for the browser tests."""

import numpy as np
import pandas as pd
from anndata import AnnData


def blobs(n=60, genes=40, classes=("A", "B", "C"), shift=3.0, seed=0):
    """Logged-looking values in which each class has five raised genes."""
    codes = np.arange(n) % len(classes)
    X = np.random.default_rng(seed).normal(8, 1, (n, genes))
    X += shift * (np.arange(genes) // 5 == codes[:, None])
    sheet = pd.DataFrame({"class": np.array(classes)[codes]}, index=[f"S{i}" for i in range(n)])
    return AnnData(X, sheet, pd.DataFrame(index=[f"G{i}" for i in range(genes)]))
