"""Studies whose genes move in modules, as those of real pathways do."""

import numpy as np
import pandas as pd
from anndata import AnnData

import core

AS_GIVEN = core.Recipe(unit="log2")
MODULES = {f"module {m}": [f"g{20 * m + n}" for n in range(20)] for m in range(20)}


def modular(seed=0, n=20, shift=0.0, together=0.5):
    """The first half of the samples is class "a", in which module 0 is higher by `shift`."""
    rng = np.random.default_rng(seed)
    X = 8 + rng.normal(size=(n, 600))
    X[:, :400] += together * np.repeat(rng.normal(size=(n, 20)), 20, axis=1)
    X[: n // 2, :20] += shift
    sheet = pd.DataFrame({"class": np.repeat(["a", "b"], n // 2)}, [f"s{i}" for i in range(n)])
    return AnnData(X, sheet, pd.DataFrame(index=[f"g{i}" for i in range(600)]))


def analysis_of(study, sets=MODULES, **decisions):
    return core.Analysis(study, recipe=AS_GIVEN, collections={"Own": sets}, **decisions)
