"""Joining a gene table to a study, by name and in any order."""

import re
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from core.common.errors import InputError
from core.common.wording import listed
from core.reading.annotation import NO_GENE, column_texts, gene_column, gene_columns
from core.reading.names import loose_name
from core.reading.sheet_layout import as_sheet
from core.reading.tables import Table

if TYPE_CHECKING:
    from anndata import AnnData

IDENTIFIERS = re.compile(r"(?i)entrez|ensembl|uniprot|refseq|accession|gene.?id|protein.?id")
# In `uns`: the table's `name`, and the naming columns of all its `rows`, in the study or not.
WHOLE_TABLE = "gene_table"


def join_genes(study: "AnnData", table: Table) -> None:
    """Add a gene table's columns to `study.var`; genes that it leaves blank keep what they had."""
    genes = study.var_names.tolist()
    sheet = as_sheet(table, genes)
    found = {title: _gene_rows(genes, cells) for title, cells in sheet.columns.items()}
    key = max(found, key=lambda title: (found[title] >= 0).sum(), default=None)
    if key is None or not (matched := int((found[key] >= 0).sum())):
        raise InputError(
            f"No column of {sheet.name} names the matrix's genes ({listed(genes, 3)})."
        )
    others = {title: [*cells, ""] for title, cells in sheet.columns.items() if title != key}
    whole = {}
    for title, cells in gene_columns(others).items():
        if title in ("symbol", "description") or IDENTIFIERS.search(title):
            whole[title] = ["" if cell in NO_GENE else cell for cell in cells[:-1]]
        added = gene_column([cells[row] for row in found[key]])
        if title in study.var:
            pairs = zip(column_texts(pd.Series(added)), column_texts(study.var[title]), strict=True)
            added = gene_column([new or old for new, old in pairs])
        study.var[title] = added
    if "symbol" in whole or WHOLE_TABLE not in study.uns:
        study.uns[WHOLE_TABLE] = {
            "name": sheet.name,
            "rows": pd.DataFrame(whole, sheet.columns[key]),
        }
    reading = study.uns["reading"]
    reading["gene_table"] = sheet.name
    reading["notes"].append(f"{sheet.name} annotates {matched:,} of {len(genes):,} genes.")


def _gene_rows(genes: list[str], cells: list[str]) -> np.ndarray:
    if cells == genes:
        return np.arange(len(genes))

    exact = {cell: row for row, cell in reversed(list(enumerate(cells))) if cell}
    loose = {_bare_gene(cell): row for cell, row in exact.items()}
    return np.array([exact.get(gene, loose.get(_bare_gene(gene), -1)) for gene in genes])


def _bare_gene(name: str) -> str:
    return loose_name(name) if name.startswith("ENS") else name.lower()
