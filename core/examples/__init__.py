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
DEFAULT_EXAMPLE = "khan"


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
            "Chiaretti and others (2004), Blood 103(7)",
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
        "khan", "chiaretti", "bladder", "pbmc", "plasma" or "swiss-roll".

    Returns
    -------
    AnnData
        The study, with its values as published.

    Examples
    --------
    >>> core.load_example("khan").shape
    (83, 2308)
    """
    import anndata as ad

    if key not in EXAMPLES:
        raise InputError(f"There is no example {key!r}. Choose from {', '.join(EXAMPLES)}.")
    study = _swiss_roll() if key == "swiss-roll" else ad.read_h5ad(FOLDER / f"{key}.h5ad")
    # Whole numbers with an implied decimal point take half the space of floats.
    if (decimals := study.uns.pop("decimals", None)) is not None:
        study.X = study.X / 10.0**decimals
    study.uns["reading"] = {"format": "example", "notes": []}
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
