"""The studies that ship with Eigenscope. `scripts/build_examples.py` makes their files."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from core.common.errors import InputError

if TYPE_CHECKING:
    from anndata import AnnData

FOLDER = Path(__file__).parent / "data"
U95_GENES = FOLDER / "u95-genes.csv.gz"
DEFAULT_EXAMPLE = "khan"
# One cohort, dealt out in turn: the rule reads neither the values nor the classes.
DISCOVERY, HELD_OUT = "chiaretti-discovery", "chiaretti-held-out"
_HALVES = {DISCOVERY: slice(0, None, 2), HELD_OUT: slice(1, None, 2)}
# A column of the discovery half: the lineage of the first three samples of each.
FEW_LABELS = "six labels"
_CHIARETTI = "Chiaretti and others (2004), Blood 103(7)"


@dataclass(frozen=True)
class Example:
    key: str
    title: str
    shows: str
    label: str  # the sample-sheet column to colour by at first
    credit: str


EXAMPLES = {
    example.key: example
    for example in (
        Example(
            "khan",
            "Childhood tumours",
            "Four kinds of tumour, and the few genes that tell them apart",
            "tumour type",
            "Khan and others (2001), Nature Medicine 7:673",
        ),
        Example(
            "chiaretti",
            "Acute lymphoblastic leukaemia",
            "Subtypes hidden inside B-cell disease",
            "lineage",
            _CHIARETTI,
        ),
        Example(
            DISCOVERY,
            "Leukaemia, discovery half",
            "Every other sample of the leukaemia cohort, to find subtypes in",
            "lineage",
            _CHIARETTI,
        ),
        Example(
            HELD_OUT,
            "Leukaemia, held-out half",
            "The rest of the same cohort, to confirm them in",
            "lineage",
            _CHIARETTI,
        ),
        Example(
            "bladder",
            "Bladder cancer",
            "A group of tumours that turns out to be a batch",
            "tissue",
            "Dyrskjøt and others (2004), Cancer Research 64:4040",
        ),
        Example(
            "pbmc",
            "Blood cells",
            "Single cells, in a sparse matrix",
            "cell type",
            "Zheng and others (2017), 10x Genomics",
        ),
        Example(
            "plasma",
            "Plasma proteins",
            "Proteomics with missing values",
            "disease",
            "Niu and others (2019), Molecular Systems Biology 15:e8793",
        ),
        Example(
            "swiss-roll",
            "Swiss roll",
            "How the nonlinear methods unroll a curved sheet",
            "section",
            "Generated",
        ),
    )
}


def load_example(key: str = DEFAULT_EXAMPLE) -> "AnnData":
    """Load a fresh copy of an example study.

    Parameters
    ----------
    key : str
        "khan", "chiaretti", "bladder", "pbmc", "plasma" or "swiss-roll". "chiaretti-discovery"
        and "chiaretti-held-out" are alternate samples of "chiaretti".

    Returns
    -------
    AnnData
        The study, with its values as published.

    Examples
    --------
    >>> core.load_example("khan").shape
    (83, 2308)
    """
    if key not in EXAMPLES:
        raise InputError(f"There is no example {key!r}. Choose from {', '.join(EXAMPLES)}.")
    load = _half if key in _HALVES else _read
    study = _swiss_roll() if key == "swiss-roll" else load(key)
    study.uns["reading"] = {"format": "example", "notes": []}
    return study


def _read(key: str) -> "AnnData":
    import anndata as ad

    study = ad.read_h5ad(FOLDER / f"{key}.h5ad")
    # Whole numbers with an implied decimal point take half the space of floats.
    if (decimals := study.uns.pop("decimals", None)) is not None:
        study.X = study.X / 10.0**decimals
    if key == "chiaretti":
        genes = pd.read_csv(U95_GENES, index_col="probe", dtype=str)
        study.var["entrez"] = genes["entrez"].reindex(study.var_names, fill_value="")
    return study


def _half(key: str) -> "AnnData":
    study = _read("chiaretti")[_HALVES[key]].copy()
    if key == DISCOVERY:
        lineage = study.obs["lineage"]
        first = lineage.groupby(lineage, observed=True).cumcount() < 3
        study.obs[FEW_LABELS] = lineage.where(first)
    return study


def _swiss_roll(n: int = 800) -> "AnnData":
    """Points spread evenly over a sheet that is rolled one and a half turns."""
    import anndata as ad

    rng = np.random.default_rng(0)
    # Arc length grows with the square of the angle.
    along = (np.arange(n) + rng.random(n)) / n
    angle = 1.5 * np.pi * np.sqrt(1 + 8 * along)
    across = 21 * ((np.arange(n) * (np.sqrt(5) - 1) / 2 + 0.1 * rng.random(n)) % 1)
    sections = ["1 inner", "2 inner middle", "3 outer middle", "4 outer"]
    sheet = pd.DataFrame(
        {
            "section": pd.Categorical.from_codes((4 * along).astype(int), sections),
            "along the sheet": along.round(4),
            "across the sheet": (across / 21).round(4),
        },
        index=[f"P{i:03}" for i in range(1, n + 1)],
    )
    X = np.column_stack([angle * np.cos(angle), across, angle * np.sin(angle)])
    return ad.AnnData(X, obs=sheet, var=pd.DataFrame(index=["x", "y", "z"]))
