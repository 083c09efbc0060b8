"""One small study, to be written in many layouts."""

import numpy as np
import pandas as pd

SAMPLES = ["ctl_1", "ctl_2", "ctl_3", "trt_1", "trt_2", "trt_3"]
GENES = [f"GENE{i}" for i in range(120)]


def table(kind, seed=0, samples=SAMPLES):
    """Genes x samples: counts, intensities, logs or ratios."""
    rng = np.random.default_rng(seed)
    noise = rng.normal(0, 0.4, (len(GENES), len(samples)))
    logs = rng.normal(0, 2, (len(GENES), 1)) + noise
    values = {
        "counts": rng.poisson(2 ** (logs + 7)),
        "intensities": (2 ** (logs + 20)).round(1),
        "logs": (logs + 20).round(3),
        "ratios": noise.round(3),
    }[kind]
    return pd.DataFrame(values, pd.Index(GENES, name="gene"), samples)


def assert_reads(study, expected):
    assert sorted(study.obs_names) == sorted(expected.columns)
    assert sorted(study.var_names) == sorted(expected.index)
    np.testing.assert_allclose(study.to_df().T.loc[expected.index, expected.columns], expected)
