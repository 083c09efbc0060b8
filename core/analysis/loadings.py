"""Which genes make up the principal axes."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from core.analysis.analysis import PICTURE_AXES, Analysis
from core.embeddings import gene_loadings

_GENES_NAMED = 3


def loadings_table(analysis: Analysis) -> pd.DataFrame:
    weights = gene_weights(analysis)
    axes = {f"PC {axis + 1}": weights[:, axis] for axis in range(PICTURE_AXES)}
    return analysis.genes.iloc[analysis.embedded_genes].assign(**axes)


def leading_genes(analysis: Analysis, axes: Sequence[int]) -> str:
    """A sentence on the axes numbered `axes`."""
    weights, names = np.abs(gene_weights(analysis)), analysis.genes["name"].to_numpy()

    def leaders(axis: int) -> str:
        heaviest = np.argsort(-weights[:, axis - 1])[:_GENES_NAMED]
        return f"PC {axis}: {', '.join(names[analysis.embedded_genes[heaviest]])}"

    filled = [axis for axis in dict.fromkeys(axes) if weights[:, axis - 1].any()]
    return f"Genes that shape each axis most. {' · '.join(map(leaders, filled))}." if filled else ""


def gene_weights(analysis: Analysis) -> np.ndarray:
    return analysis.cached("loadings", lambda: gene_loadings(analysis.geometry, PICTURE_AXES))
