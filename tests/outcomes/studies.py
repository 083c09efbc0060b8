"""A cohort in which a group's worse survival is owed to age, and a signature's is its own."""

import numpy as np
import pandas as pd
from anndata import AnnData

UP, DOWN = [f"UP{i}" for i in range(12)], [f"DOWN{i}" for i in range(8)]


def cohort(n=150, genes=700):
    """The study, and each sample's hidden activity of the signature."""
    rng = np.random.default_rng(1)
    old, activity = np.arange(n) < n // 2, rng.normal(size=n)
    age = (rng.normal(52, 8, n) + 16 * old).round()
    X = rng.normal(8, 1, (n, genes)) + rng.normal(0, 1, genes)
    X[:, :12] += activity[:, None]
    X[:, 12:20] -= activity[:, None]
    X[:, 20:70] += 2.5 * old[:, None]
    death = rng.exponential(40 * np.exp(-0.08 * (age - 60) - 0.6 * activity))
    loss = rng.uniform(20, 160, n)
    sheet = {
        "class": pd.Categorical(np.where(old, "A", "B")),
        "Age (years)": age,
        "sex": pd.Categorical(rng.choice(["F", "M"], n)),
        "os_months": np.minimum(death, loss).round(1),
        "dead": (death <= loss).astype(int),
    }
    names = [*UP, *DOWN, *(f"G{i}" for i in range(genes - 20))]
    obs = pd.DataFrame(sheet, [f"S{i}" for i in range(n)])
    return AnnData(X.round(3), obs, pd.DataFrame(index=names)), activity
