"""Cohorts of one simulated population, each on its own platform."""

from functools import cache

import numpy as np
import pandas as pd
from anndata import AnnData

import core

N_GENES = 400
_RNG = np.random.default_rng(0)
LEVELS = _RNG.normal(8, 1.5, N_GENES)
LOADINGS = _RNG.normal(0, 0.8, (3, N_GENES)) * (_RNG.random((3, N_GENES)) < 0.25)
GENES = [f"probe{at}" for at in range(N_GENES)]


def cohort(seed, n=60, classes="AB", effect=2.0, shift=0.6, risk=None, levels=LEVELS):
    """Class A raises genes 0 to 29, B the next 30, and so on. A has `risk` times the hazard."""
    rng = np.random.default_rng(seed)
    labels = np.array(list(classes))[np.arange(n) % len(classes)]
    values = levels + rng.normal(0, shift, N_GENES) + rng.normal(0, 0.6, (n, N_GENES))
    values += rng.normal(size=(n, 3)) @ LOADINGS
    values += effect * (np.arange(N_GENES) // 30 == np.array([[ord(c) - 65] for c in labels]))
    sheet = pd.DataFrame({"class": labels}, [f"c{seed}s{at}" for at in range(n)])
    if risk is not None:
        sheet["survival_months"] = rng.exponential(np.where(labels == "A", 30 / risk, 30))
        sheet["dead"] = (rng.random(n) < 0.9).astype(int)
        sheet["age"] = rng.integers(30, 80, n)
    return AnnData(values, sheet, pd.DataFrame(index=GENES))


def bare(study):
    return AnnData(study.X, study.obs[[]], study.var)


@cache
def model(**settings):
    return core.train_classifier(cohort(1, **settings), "class")


def accuracy(table, study):
    return (table["label"] == study.obs["class"]).mean()
