"""RNA, antibodies and other kinds of feature that share one matrix and must not share a depth."""

from typing import Any

import numpy as np
import pandas as pd

from core.common.wording import listed
from core.reading.matrix import Matrix
from core.reading.vocabulary import key

KIND_COLUMNS = ("featuretype", "featuretypes", "modality", "assay")
RNA = ("geneexpression", "gex", "rna")


def one_modality(matrix: Matrix, wanted: str | None) -> Matrix:
    """The features of the kind wanted, else the RNA. The kinds are offered as layers."""
    kinds = _kinds(matrix.var)
    if kinds is None:
        return matrix
    names = [str(name) for name in kinds.unique()]
    rna = next(name for name in names if key(name) in RNA)
    chosen = wanted if wanted in names else rna
    keep = np.flatnonzero(kinds == chosen)
    matrix.X, matrix.genes = matrix.X[:, keep], [matrix.genes[i] for i in keep]
    matrix.var = {name: pd.Series(cells).array[keep] for name, cells in matrix.var.items()}
    others = [name for name in names if name != chosen]
    matrix.notes.append(
        f"Only the {chosen} features were read. {listed(others)} can be chosen as the layer."
    )
    layers = matrix.details.get("layers", [])
    if len(layers) > 1:
        matrix.details["layers"] = [*layers, *(name for name in names if name != rna)]
    else:
        matrix.details["layers"] = names
    if len(layers) <= 1 or chosen != rna:
        matrix.details["layer"] = chosen
    return matrix


def modalities(var: dict[str, Any]) -> list[str]:
    """The kinds of feature in a gene table that has RNA and something else."""
    kinds = _kinds(var)
    return [] if kinds is None else [str(name) for name in kinds.unique()]


def _kinds(var: dict[str, Any]) -> pd.Series | None:
    for name, cells in var.items():
        if key(name) in KIND_COLUMNS:
            kinds = pd.Series(cells).astype(object).fillna("Other")
            found = {key(str(kind)) for kind in kinds.unique()}
            # Among biotypes, "RNA" means a gene that codes for no protein.
            if len(found) > 1 and found.intersection(RNA) and "proteincoding" not in found:
                return kinds
    return None
