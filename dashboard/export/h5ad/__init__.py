"""The whole analysis as one .h5ad file, with each result where scanpy looks for it.

`X`, `obs` and `var` hold the study as it was uploaded, so that `restore.py` can open it again.
"""

from collections.abc import Callable, Iterator
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pandas as pd
from anndata import AnnData

from core.analysis.analysis import Analysis
from core.analysis.job import Progress
from dashboard.address import View
from dashboard.export.h5ad import (
    embeddings,
    genes,
    pathways,
    predictions,
    replication,
    samples,
    subtypes,
    survival,
)
from dashboard.export.h5ad.draft import Contents, Draft, Part, file_names, storable
from dashboard.export.h5ad.packing import write_file
from dashboard.export.h5ad.prepared import in_study_shape
from dashboard.export.h5ad.scanpy_markers import scanpy_markers
from dashboard.storage import restore

LAYER = "prepared"
# What makes each part, and its rough share of the time. A part may read what earlier ones added.
PARTS: list[tuple[Callable[[Draft], Part], float]] = [
    (samples.columns, 0),
    (embeddings.part, 0.2),
    (genes.columns, 0.25),
    (samples.groups, 0.15),
    (genes.differences, 0.02),
    (predictions.part, 0.08),
    (subtypes.part, 0.2),
    (survival.part, 0.02),
    (pathways.part, 0.08),
    (replication.part, 0),
]


def steps(analysis: Analysis, view: dict[str, Any], selection: Any) -> Iterator[Progress]:
    """The result is the `Contents`. Whatever these samples or labels do not allow is left out."""
    draft, done = Draft(analysis, View(view), selection), 0.0
    for make, share in PARTS:
        for progress in make(draft):
            yield Progress(done + share * progress.share, progress.message)
        done += share
    yield Progress(1, result=draft.contents)


def write(analysis: Analysis, view: View, contents: Contents, path: Path) -> None:
    study = analysis.record.study
    out = AnnData(study.X)
    out.obs, sheet_names = _joined(study.obs, contents.obs)
    out.var, gene_names = _joined(study.var, contents.var)
    if layer := None if analysis.prepared.values is study.X else LAYER:
        out.layers[layer] = in_study_shape(analysis)
    for slot in ("obsm", "varm", "obsp", "uns"):
        getattr(out, slot).update(getattr(contents, slot))
    for key, markers in contents.markers.items():
        out.uns[key] = scanpy_markers(analysis, markers, layer)
    out.uns[restore.KEY] = contents.own | {
        "version": version("eigenscope"),
        "preparation": " ".join(analysis.applied_recipe.describe()),
        "settings": restore.settings_text(analysis.record, view.settings, sheet_names, gene_names),
    }
    write_file(out, path)


def _joined(own: pd.DataFrame, added: pd.DataFrame) -> tuple[pd.DataFrame, dict[str, str | None]]:
    """With each name in the file mapped to its true name, or to None if we added it."""
    true_names = dict(zip(file_names(own), own.columns, strict=True))
    columns = {name: storable(own[true]) for name, true in true_names.items()}
    columns |= {str(name): column.array for name, column in added.items()}
    return pd.DataFrame(columns, own.index.rename(None)), true_names | dict.fromkeys(added)
