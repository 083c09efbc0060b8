"""The whole analysis as one .h5ad file, with each result where scanpy looks for it.

`X`, `obs` and `var` hold the study as it was uploaded, so that `restore.py` can open it again.
"""

from collections.abc import Generator, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from anndata import AnnData
from scipy import sparse

from core.analysis import gene_ranking
from core.analysis.analysis import Analysis
from core.analysis.columns import label_choices
from core.analysis.gene_names import found_columns
from core.analysis.job import Progress
from core.analysis.loadings import gene_weights
from core.analysis.sample_groups import SampleGroup, class_groups, saved_groups
from core.analysis.settings import RankingOptions
from core.common.errors import InputError
from core.common.limits import require_memory
from core.embeddings import Embedding
from core.prediction.within import Predictions
from core.reading.matrix import unique_names
from core.samples.labels import encode_labels
from dashboard.address import View
from dashboard.export import (
    differences,
    h5ad_pathways,
    h5ad_subtypes,
    h5ad_survival,
    predictions,
    replication,
)
from dashboard.export.coordinates import plotted, shown_methods
from dashboard.export.h5ad_packing import write_file
from dashboard.export.scanpy_markers import marker_rows, scanpy_markers
from dashboard.figures.class_styles import class_styles
from dashboard.results.picture import Picture
from dashboard.results.settings import ranking_options
from dashboard.storage import restore

LAYER = "prepared"


@dataclass(frozen=True)
class Results:
    """`markers` is by column, then by class. Each table's index is the row in `analysis.genes`."""

    embeddings: dict[str, Embedding]
    loadings: np.ndarray | None
    selected: np.ndarray
    ranks: pd.DataFrame
    markers: dict[str, dict[str, pd.DataFrame]]
    verdicts: pd.DataFrame
    predictions: Predictions | None
    subtypes: h5ad_subtypes.Found | None
    hazard_ratios: pd.DataFrame | None
    pathways: dict[str, pd.DataFrame]
    replication: dict[str, Any]


def steps(analysis: Analysis, view: dict[str, Any], selection: Any) -> Iterator[Progress]:
    """Whatever these samples or labels do not allow is left out."""
    picture = Picture.of(View(view), analysis)
    embeddings = yield from _embeddings(analysis, picture)
    loadings = _loadings(analysis, picture) if "pca" in embeddings else None
    ranks = yield from _ranks(gene_ranking.on_all_genes(analysis), ranking_options(View(view)))
    sides = [*class_groups(analysis), *saved_groups(analysis)]
    markers: dict[str, dict[str, pd.DataFrame]] = {}
    verdicts = []
    for number, side in enumerate(sides):
        yield Progress(0.6 + 0.2 * number / len(sides), f"Judging {side.name}")
        column, name = side.origin or []
        with suppress(InputError):
            rows = marker_rows(analysis, side, len(sides))
            markers.setdefault(column, {})[name] = rows
        if column not in analysis.record.study.obs:
            verdicts.append(_verdict_row(analysis, side))
    selected = analysis.samples[analysis.members(selection)]
    predicted = yield from predictions.file_steps(analysis, at=0.8)
    subtypes = yield from h5ad_subtypes.steps(analysis, start=0.8)
    partition = subtypes.partition if subtypes else None
    ratios = yield from h5ad_survival.steps(analysis, View(view), partition)
    pathways = yield from h5ad_pathways.steps(analysis, View(view), sides, subtypes)
    applied = yield from replication.file_steps(analysis, View(view))
    found = markers, pd.DataFrame(verdicts), predicted, subtypes, ratios, pathways, applied
    yield Progress(1, result=Results(embeddings, loadings, selected, ranks, *found))


def write(analysis: Analysis, view: View, results: Results, path: Path) -> None:
    study = analysis.record.study
    out = AnnData(study.X)
    divided = h5ad_subtypes.sample_columns(results.subtypes, study.obs_names)
    predicted = predictions.sample_columns(results.predictions, study.obs_names)
    added = pd.concat([_sample_columns(analysis, results.selected), predicted, divided], axis=1)
    out.obs, sheet_names = _joined(study.obs, added)
    out.var, gene_names = _joined(study.var, _gene_columns(analysis, results.ranks))
    if analysis.prepared.values is not study.X:
        out.layers[LAYER] = _in_study_shape(analysis)
    for method, embedding in results.embeddings.items():
        out.obsm[f"X_{method}"] = _spread(embedding.coords, analysis.samples, study.n_obs, np.nan)
        out.uns[method] = _embedding_settings(embedding, analysis)
    if results.loadings is not None:
        out.varm["PCs"] = results.loadings
    written = out.obs.columns[: out.obs.shape[1] - divided.shape[1]]
    _add_classes(out, analysis, results.markers, written)
    differences.add_to_file(out, analysis, view)
    out.uns.update(predictions.summary(analysis, results.predictions))
    if results.pathways:
        out.uns[h5ad_pathways.KEY] = results.pathways
    out.uns.update(results.replication)
    out.uns[restore.KEY] = {
        "version": version("eigenscope"),
        "preparation": " ".join(analysis.applied_recipe.describe()),
        "settings": restore.settings_text(analysis.record, view.settings, sheet_names, gene_names),
        **({"verdicts": results.verdicts.rename(index=str)} if len(results.verdicts) else {}),
    }
    if results.hazard_ratios is not None:
        out.uns[restore.KEY]["hazard_ratios"] = results.hazard_ratios
    if results.subtypes:
        column, layer = out.obs.columns[len(written)], LAYER if out.layers else None
        h5ad_subtypes.add(out, analysis, results.subtypes, column, layer)
        out.uns[restore.KEY] |= h5ad_subtypes.checks(analysis, view, results.subtypes.partition)
    write_file(out, path)


def _embeddings(
    analysis: Analysis, picture: Picture
) -> Generator[Progress, None, dict[str, Embedding]]:
    embeddings, methods = {}, shown_methods(analysis, picture)
    for number, method in enumerate(methods):
        yield Progress(0.2 * number / len(methods), "Embedding")
        with suppress(InputError):
            embeddings[method] = plotted(analysis, picture.with_method(method))
    return embeddings


def _loadings(analysis: Analysis, picture: Picture) -> np.ndarray:
    """A row per gene of the study: as in scanpy, zero for those that were not embedded."""
    weights = picture.with_method("pca").oriented(gene_weights(analysis))
    genes = analysis.prepared.genes[analysis.embedded_genes]
    return _spread(weights, genes, analysis.record.study.n_vars, 0.0)


def _ranks(analysis: Analysis, choice: RankingOptions) -> Generator[Progress, None, pd.DataFrame]:
    """A step per ranking, since each can take many seconds and a job stops only between steps."""
    columns: dict[str, pd.Series] = {}
    methods = gene_ranking.usable_methods(analysis, choice)
    for number, method in enumerate(methods):
        yield Progress(0.2 + 0.4 * number / len(methods), "Ranking the genes")
        with suppress(InputError):
            table = gene_ranking.ranking(analysis, replace(choice, method=method))
            if method == choice.method:
                columns |= {"rank": table["rank"], "score": table["score"]}
            else:
                columns[f"rank_{method}"] = table["rank"]
    return pd.DataFrame(columns)


def _add_classes(
    out: AnnData, analysis: Analysis, markers: dict[str, dict[str, pd.DataFrame]], names: pd.Index
) -> None:
    """Each class column's colours and markers, under the column's name in the file."""
    written = dict(zip(analysis.all_columns, names, strict=False))
    if _label_is_numeric(analysis):
        written[analysis.label] = names[-1]
    for column in label_choices(analysis.all_columns):
        if not pd.api.types.is_numeric_dtype(classes := out.obs[written[column]]):
            styles = class_styles(analysis, column)
            colours = [styles[name].colour for name in classes.cat.categories]
            out.uns[f"{written[column]}_colors"] = np.array(colours, dtype=object)
    for number, (column, tables) in enumerate(markers.items()):
        key = f"rank_genes_groups_{written[column]}" if number else "rank_genes_groups"
        layer = LAYER if out.layers else None
        out.uns[key] = scanpy_markers(analysis, tables, written[column], layer)


def _verdict_row(analysis: Analysis, side: SampleGroup) -> dict[str, Any]:
    verdict = analysis.verdict(side)
    named = {name: getattr(verdict, name) for name in ("kind", "lead", "p_value", "headline")}
    return {"group": side.name, "samples": side.size, **named}


def _sample_columns(analysis: Analysis, selected: np.ndarray) -> pd.DataFrame:
    """The saved groups, which samples the results are about, and any selection."""
    groups = analysis.all_columns.drop(columns=analysis.record.study.obs.columns)
    added = groups.assign(in_use=np.isin(np.arange(len(groups)), analysis.samples))
    if len(selected):
        added["selected"] = np.isin(np.arange(len(groups)), selected)
    if _label_is_numeric(analysis):
        added[f"{analysis.label} (classes)"] = _as_text(analysis.all_columns[analysis.label])
    return added


def _label_is_numeric(analysis: Analysis) -> bool:
    """scanpy groups by categories of text only, so such a label gets a second column."""
    return analysis.labels is not None and pd.api.types.is_numeric_dtype(analysis.labels)


def _gene_columns(analysis: Analysis, ranks: pd.DataFrame) -> pd.DataFrame:
    prepared, genes = analysis.prepared, analysis.record.study.var_names
    columns = ranks.set_axis(prepared.genes[: len(ranks)]).reindex(range(len(genes)))
    embedded = prepared.genes[analysis.embedded_genes]
    columns = columns.assign(highly_variable=columns.index.isin(embedded)).set_axis(genes)
    return columns.assign(**{name: c.to_numpy() for name, c in found_columns(analysis).items()})


def _joined(own: pd.DataFrame, added: pd.DataFrame) -> tuple[pd.DataFrame, dict[str, str | None]]:
    """Under names that HDF5 allows, each mapped to its true name, or to None if we added it."""
    columns = [column for table in (own, added) for _, column in table.items()]
    allowed = (str(column.name).replace("/", "_") for column in columns)
    names = unique_names(["", ".", "_index", *allowed])[3:]
    table = pd.DataFrame({n: _storable(c) for n, c in zip(names, columns, strict=True)}, own.index)
    true_names = [*own.columns, *[None] * added.shape[1]]
    return table.rename_axis(None), dict(zip(names, true_names, strict=True))


def _storable(column: pd.Series) -> Any:
    return column.array if pd.api.types.is_numeric_dtype(column) else _as_text(column)


def _as_text(column: pd.Series) -> pd.Categorical:
    classes = encode_labels(column, len(column))
    return pd.Categorical.from_codes(classes.codes, pd.Index(classes.names, dtype=object))


def _spread(values: np.ndarray, rows: np.ndarray, n_rows: int, fill: float) -> np.ndarray:
    whole = np.full((n_rows, values.shape[1]), fill)
    whole[rows] = values
    return whole


def _in_study_shape(analysis: Analysis) -> Any:
    """The prepared values, with NaN (in a sparse matrix, nothing) for gaps and the unused."""
    prepared, shape = analysis.prepared, analysis.record.study.shape
    values = prepared.measured
    if values.shape == shape:
        return sparse.csr_matrix(values) if sparse.issparse(values) else values
    if sparse.issparse(values) and _same_entries(values, study := analysis.record.study.X):
        return sparse.csr_matrix((values.data, study.indices, study.indptr), shape)
    if sparse.issparse(values):
        values, counts = values.tocsr(), np.zeros(shape[0] + 1, dtype=np.int64)
        counts[analysis.samples + 1] = np.diff(values.indptr)
        columns = prepared.genes.astype(values.indices.dtype)[values.indices]
        return sparse.csr_matrix((values.data, columns, counts.cumsum()), shape)
    require_memory(shape[0] * shape[1] * values.itemsize, "Writing the prepared values")
    whole = np.full(shape, np.nan, values.dtype)
    whole[np.ix_(analysis.samples, prepared.genes)] = values
    return whole


def _same_entries(values: Any, study: Any) -> bool:
    """Preparation adds no entry to a sparse matrix, so as many entries means the same ones."""
    by_rows = sparse.issparse(study) and study.format == values.format == "csr"
    return by_rows and study.nnz == values.nnz and study.has_canonical_format


def _embedding_settings(embedding: Embedding, analysis: Analysis) -> dict[str, Any]:
    parameters = {"metric": analysis.scope.metric, "n_neighbors": embedding.kappa}
    shares = embedding.variance_shares
    return {
        "params": {name: value for name, value in parameters.items() if value is not None},
        "notes": " ".join(embedding.notes),
        **({} if shares is None else {"variance_ratio": shares}),
    }
