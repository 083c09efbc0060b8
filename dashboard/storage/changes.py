"""Changes to a stored study's sample sheet and gene table.

`reading["own_columns"]` and `reading["own_gene_columns"]` list what the user added or edited,
which a new reading of the files could not bring back.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from core.analysis.derived import derived_values
from core.analysis.record import Derivation, Record
from core.reading.annotation import column_texts, sheet_column
from core.reading.sheets import former_title
from core.samples.columns import guess_subject
from dashboard.storage.opening import read_annotation
from dashboard.storage.platforms import brought_platform, keep
from dashboard.storage.store import Change, Store


def texts_of(sheet: pd.DataFrame, column: str) -> list[str]:
    """A column's cells as text; all blank if the sheet lacks it."""
    return column_texts(sheet[column]) if column in sheet else [""] * len(sheet)


def written(column: str, texts: Sequence[str], cells: Mapping[int, str]) -> Any:
    """The column that `texts` make once `cells` are typed into it. No other cell changes."""
    edited = [cells[at].strip() if at in cells else text for at, text in enumerate(texts)]
    values = sheet_column(column, edited, None)
    # Reading it afresh could take a label such as NA for a gap, or 1.10 for 1.1.
    reread = column_texts(pd.Series(values))
    if all(at in cells or reread[at] == text for at, text in enumerate(texts)):
        return values
    return pd.Categorical([text or None for text in edited])


def cells_change(column: str, cells: Mapping[int, str]) -> Change:
    """Write text into one column, by sample position. The column is made if it is new."""
    return lambda record: with_columns(
        record, {column: written(column, texts_of(record.study.obs, column), cells)}
    )


def with_columns(record: Record, columns: dict[str, Any]) -> dict[str, Any]:
    """The fields that put these columns into the sheet, as the user's own."""
    reading = record.study.uns["reading"]
    return {
        "sheet": _assigned(record.study.obs, columns),
        "reading": reading | _owning(reading, "own_columns", columns),
    }


def with_derived(
    record: Record, name: str, values: pd.Series, derivation: Derivation
) -> dict[str, Any]:
    """The fields that keep `values`, indexed by sample name, as a column drawn from the data."""
    column = derived_values(record, name, values)
    return with_columns(record, {name: column}) | {"derived": record.derived | {name: derivation}}


def annotation_change(path: Path, store: Store | None = None, **options: Any) -> Change:
    """Add the sample sheets, gene tables and gene sets at `path`.

    Given the `store`, a platform table among them is kept for later studies.
    """

    def change(record: Record) -> dict[str, Any]:
        before, after = record.study, read_annotation(record.study, path, **options)
        columns, genes = differing(before.obs, after.obs), differing(before.var, after.var)
        if store and (platform := brought_platform(after)):
            keep(store, record.id, platform)
        reading = after.uns["reading"]
        if "symbol" in genes and reading.get("named_by"):
            reading["named_by"] = None
        reading |= _owning(reading, "own_columns", columns)
        reading |= _owning(reading, "own_gene_columns", genes)
        # A user who has said that there is no subject is not overruled by the same column again.
        new = [name for name in columns if name not in before.obs]
        sets = after.uns.get("gene_sets")
        return {
            "sheet": after.obs,
            "derived": record.derived | _former_copies(record, new),
            "genes": after.var,
            # The key chosen among this sheet's columns means nothing to the study's own files.
            "reading": reading | ({"sheet_keys": []} if columns else {}),
            "subject": record.subject or guess_subject(after.obs[new]),
            **({"gene_sets": {**record.gene_sets, **sets}} if sets else {}),
        }

    return change


def _former_copies(record: Record, new: list[str]) -> dict[str, Derivation]:
    """Labels that were drawn from the data still are, once a sheet has put them aside."""
    return {
        name: made
        for column, made in record.derived.items()
        for name in new
        if name.startswith(former_title(column))
    }


def save_slow(store: Store, study_id: str, change: Change) -> int:
    """As `store.edit`, but worked out before locking the store, unless another edit comes first."""
    before = store.load(study_id)
    changed = change(before)
    return store.edit(
        study_id, lambda now: changed if now.revision == before.revision else change(now)
    )


def differing(before: pd.DataFrame, after: pd.DataFrame) -> list[str]:
    """The columns of `after` that are new, or in which a cell reads otherwise."""
    return [
        name
        for name in after
        if name not in before
        or not (after[name].equals(before[name]) or texts_of(after, name) == texts_of(before, name))
    ]


def _owning(reading: dict[str, Any], key: str, names: Any) -> dict[str, list[str]]:
    return {key: list(dict.fromkeys([*reading.get(key, ()), *names]))}


def _assigned(table: pd.DataFrame, columns: dict[str, Any]) -> pd.DataFrame:
    table = table.copy()
    for name, values in columns.items():
        table[name] = values
    return table
