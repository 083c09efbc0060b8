"""Files in, a study out."""

from pathlib import Path

import anndata as ad
import pandas as pd


def read_study(
    path: Path | str, samples: Path | str | None = None, *, genes: Path | str | None = None
) -> ad.AnnData:
    """Read a matrix with genes in rows, and join a sample sheet and a gene table to it."""
    if str(path).endswith(".h5ad"):
        study = ad.read_h5ad(path)
    else:
        table = _table(path)
        study = ad.AnnData(table.to_numpy(float).T.copy())
        study.obs_names, study.var_names = table.columns.astype(str), table.index.astype(str)
    if samples is not None:
        study.obs = _table(samples).reindex(study.obs_names)
        study.strings_to_categoricals()
    if genes is not None:
        table = _table(genes)
        study.var = table[~table.index.duplicated()].reindex(study.var_names)
    study.uns["reading"] = {"format": "table", "notes": []}
    return study


def read_gene_sets(path: Path | str) -> dict[str, list[str]]:
    rows = [line.split("\t") for line in Path(path).read_text().splitlines() if line.strip()]
    return {row[0]: [gene for gene in row[2:] if gene] for row in rows}


def _table(path: Path | str) -> pd.DataFrame:
    separator = "," if ".csv" in str(path) else "\t"
    return pd.read_csv(path, sep=separator, index_col=0, dtype={0: str}).rename_axis(None)
