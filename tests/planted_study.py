"""A study with three subtypes, and if asked a batch effect that is stronger than they are."""

import numpy as np
import pandas as pd
from anndata import AnnData


def planted_study(batch_effect=0.0, subtype_effect=2.5):
    """Subtypes of 18, 24 and 30 samples raise genes 0-29, 30-59 and 60-89."""
    rng = np.random.default_rng(0)
    codes, late = np.repeat([0, 1, 2], [18, 24, 30]), np.arange(72) % 2
    values = rng.normal(rng.uniform(6, 10, 400), 0.7, (72, 400))
    values += subtype_effect * (np.arange(400) // 30 == codes[:, None])
    values[:, 200:] += batch_effect * np.outer(late, rng.choice([-1, 1], 200))
    sheet = {
        "lineage": pd.Categorical(np.where(codes < 2, "lymphoid", "myeloid")),
        "batch": pd.Categorical(np.where(late, "late", "early")),
    }
    samples = pd.DataFrame(sheet, index=[f"S{n:02}" for n in range(72)])
    return AnnData(values.round(3), samples, pd.DataFrame(index=[f"G{n}" for n in range(400)]))
