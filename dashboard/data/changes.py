"""Changes to a stored study's sample sheet and gene table.

`reading["own_columns"]` and `reading["own_gene_columns"]` list what the user added or edited,
which a new reading of the files could not bring back.
"""

from typing import Any

import pandas as pd
from anndata import AnnData

from core.columns import guess_subject
from core.reading.annotation import column_texts, sheet_column
from dashboard.storage.record import Record
from dashboard.storage.store import Change


def cells_change(column: str, cells: dict[int, str]) -> Change:
    """Write text into one column, by sample position. The column is made if it is new."""

    def change(record: Record) -> dict[str, Any]:
        sheet = record.study.obs
        texts = column_texts(sheet[column]) if column in sheet else [""] * len(sheet)
        for position, text in cells.items():
            texts[position] = text.strip()
        return _with_columns(record, {column: sheet_column(column, texts, None)})

    return change


def annotation_change(before: AnnData, after: AnnData) -> Change:
    """What `annotate_study` added, laid over any edit that was made in the meantime."""
    columns, genes = _differing(before.obs, after.obs), _differing(before.var, after.var)

    def change(record: Record) -> dict[str, Any]:
        changed = _with_columns(record, columns)
        own = {"own_gene_columns": [*changed["reading"].get("own_gene_columns", ()), *genes]}
        own["own_columns"] = changed["reading"]["own_columns"]
        # The key chosen among this sheet's columns means nothing to the study's own files.
        changed["reading"] = after.uns["reading"] | own | ({"sheet_keys": []} if columns else {})
        return changed | {
            "genes": _assigned(record.study.var, genes),
            "gene_sets": record.gene_sets | after.uns.get("gene_sets", {}),
            "subject": record.subject or guess_subject(after.obs[list(columns)]),
        }

    return change


def _with_columns(record: Record, columns: dict[str, Any]) -> dict[str, Any]:
    reading = record.study.uns["reading"]
    own = list(dict.fromkeys([*reading.get("own_columns", ()), *columns]))
    return {
        "sheet": _assigned(record.study.obs, columns),
        "reading": reading | {"own_columns": own},
    }


def _assigned(table: pd.DataFrame, columns: dict[str, Any]) -> pd.DataFrame:
    table = table.copy()
    for name, values in columns.items():
        table[name] = values
    return table


def _differing(before: pd.DataFrame, after: pd.DataFrame) -> dict[str, Any]:
    names = [name for name in after if name not in before or not after[name].equals(before[name])]
    return {name: after[name].array for name in names}
