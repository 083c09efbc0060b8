"""Made-up studies with known answers. The first `changed` genes differ between the classes."""

import numpy as np
import pandas as pd
from anndata import AnnData

KINDS = ("logs", "gaps", "counts", "confounder", "repeats", "tissues", "pairs", "slopes", "cells")


def study_of(X, **columns):
    sheet = pd.DataFrame(columns, index=[f"S{i}" for i in range(X.shape[0])])
    return AnnData(X, sheet, pd.DataFrame(index=[f"G{i}" for i in range(X.shape[1])]))


def counts_from(logs, rng, depth=1.0):
    """Poisson reads at depths that differ fourfold."""
    return rng.poisson(depth * 2 ** (logs + rng.uniform(-1, 1, (len(logs), 1)))).astype(float)


def simulate(kind, per_side, seed, genes=1000, changed=100):
    """A study of `per_side` subjects a class, the question, and any naive form of it."""
    rng = np.random.default_rng([seed, per_side, KINDS.index(kind)])
    each = {"repeats": 3, "tissues": 2, "pairs": 2, "slopes": 6, "cells": 50}.get(kind, 1)
    within = kind in ("pairs", "slopes")
    subject = np.repeat(np.arange(per_side * (1 if within else 2)), each)
    place = np.tile(np.arange(each), subject[-1] + 1)
    x = place / (each - 1) if within else subject % 2.0
    spread = 0.4 * np.sqrt(6 / rng.chisquare(6, genes))
    effect = np.r_[rng.choice([-1.5, 1.5], changed), np.zeros(genes - changed)]

    def noise(groups):
        return spread * rng.normal(size=(groups.max() + 1, genes))[groups]

    logs = rng.uniform(2, 10, genes) + np.outer(x, effect) + noise(np.arange(len(x)))
    columns = {"class": np.where(x > 0.5, "B", "A")}
    question, naive = {"column": "class", "level": "B"}, None
    if each > 1:
        logs += noise(subject) * (x[:, None] * 2 if kind == "slopes" else 1)
        columns["donor"], naive = [f"D{number}" for number in subject], {"subjects": ""}
    if kind == "slopes":
        columns["dose"], question = x, {"column": "dose"}
    if kind == "confounder":
        columns["age"] = 50 + 10 * x + rng.normal(0, 8, len(x))
        logs += np.outer(columns["age"] - 55, rng.normal(0, 0.04, genes))
        question, naive = question | {"covariates": ["age"]}, {"covariates": []}
    if kind == "tissues":
        columns["tissue"] = np.where(place, "liver", "lung")
        logs += np.outer(place, rng.normal(0, 1, genes))
    if kind == "gaps":
        logs[logs + rng.normal(0, 0.5, logs.shape) < 3] = np.nan
    X = logs + 10
    if kind in ("counts", "tissues", "cells"):
        X = counts_from(logs, rng, 0.002 if kind == "cells" else 1)
    study = study_of(X, **columns)
    # One subject in four lacks a tissue, always in the same class.
    lost = (kind == "tissues") & (subject % 4 == 3) & (place == 1)
    return study[~lost].copy(), question, naive
