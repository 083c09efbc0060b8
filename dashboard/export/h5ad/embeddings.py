"""The embeddings in the .h5ad file, and the genes' weights on the principal axes."""

from contextlib import suppress
from typing import Any

import numpy as np

from core.analysis.analysis import Analysis
from core.analysis.job import Progress
from core.analysis.loadings import gene_weights
from core.common.errors import InputError
from core.embeddings import Embedding
from dashboard.export.coordinates import plotted, shown_methods
from dashboard.export.h5ad.draft import Draft, Part, spread
from dashboard.results.picture import Picture


def part(draft: Draft) -> Part:
    analysis, contents, (n_samples, n_genes) = draft.analysis, draft.contents, draft.study.shape
    picture = Picture.of(draft.view, analysis)
    methods = shown_methods(analysis, picture)
    for number, method in enumerate(methods):
        yield Progress(number / len(methods), "Embedding")
        with suppress(InputError):
            found = plotted(analysis, picture.with_method(method))
            contents.obsm[f"X_{method}"] = spread(found.coords, analysis.samples, n_samples, np.nan)
            contents.uns[method] = _settings(found, analysis)
    if "X_pca" in contents.obsm:
        weights = picture.with_method("pca").oriented(gene_weights(analysis))
        # As in scanpy, genes that were not embedded weigh nothing.
        embedded = analysis.prepared.genes[analysis.embedded_genes]
        contents.varm["PCs"] = spread(weights, embedded, n_genes, 0.0)


def _settings(embedding: Embedding, analysis: Analysis) -> dict[str, Any]:
    parameters = {"metric": analysis.scope.metric, "n_neighbors": embedding.kappa}
    shares = embedding.variance_shares
    return {
        "params": {name: value for name, value in parameters.items() if value is not None},
        "notes": " ".join(embedding.notes),
        **({} if shares is None else {"variance_ratio": shares}),
    }
