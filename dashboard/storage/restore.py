"""Opening an exported analysis again: its decisions, laid over the study as it was read."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import Any

import h5py
import orjson
import pandas as pd
from anndata import AnnData

from core.analysis.record import DECISIONS, Decisions, Record
from core.analysis.refitting import Refit, gene_keys
from core.common.hashing import fingerprint
from core.common.limits import require_memory
from core.reading.matrix import damage_reported
from dashboard.storage.documents import decision_from, to_json
from dashboard.storage.migrations import FORMAT_VERSION, migrate_settings, require_known

KEY = "eigenscope"
_LOST = (
    "Samples, genes or columns have been removed or renamed since this analysis was exported, so "
    "the groups, gene panels and settings that used them could not be kept whole."
)
_CHANGED = (
    "The matrix has changed since this analysis was exported, so its preparation was judged anew."
)


def settings_text(
    record: Record,
    view: dict[str, Any],
    sheet_columns: dict[str, str | None],
    gene_columns: dict[str, str | None],
) -> str:
    """What `restore` needs. Columns map from their name in the file to their own, or to None."""
    genes = gene_keys(record.study)
    settings = {
        "format": FORMAT_VERSION,
        "name": record.name,
        "matrix_hash": record.matrix_hash,
        "genes_hash": fingerprint(record.study.var_names.tolist()),
        "samples": record.study.obs_names.tolist(),
        "panel_genes": [[at, genes[at]] for panel in record.panels.values() for at in panel.genes],
        "sheet_columns": sheet_columns,
        "gene_columns": gene_columns,
        "view": {key: value for key, value in view.items() if key != "study"},
        **{key: getattr(record, key) for key in DECISIONS},
    }
    return to_json(settings).decode()


def restore(record: Record, paths: Sequence[Path]) -> tuple[Record, dict[str, Any]]:
    """`record`, just read from `paths`, with the decisions and view of an analysis among them.

    The reader has by then refused a file that links to others.
    """
    reading = record.study.uns["reading"]
    name = PurePosixPath(reading["file"]).name
    files = (file for given in paths for file in (given, *given.rglob("*")))
    path = next((f for f in files if f.name == name and h5py.is_hdf5(f)), None)
    if path is None:
        return record, {}
    with damage_reported(path.name, "an Eigenscope analysis"):
        settings = _settings(path)
        if settings is None:
            return record, {}
        require_known(settings["format"], path.name, "Upgrade to open it.")
        settings = migrate_settings(settings)
        study = AnnData(record.study.X, uns=record.study.uns)
        study.obs = _own_columns(record.study.obs, settings["sheet_columns"])
        study.var = _own_columns(record.study.var, settings["gene_columns"])
        study.uns["reading"]["restored"] = True
        restored = replace(record, study=study, name=str(settings["name"]))
        return _with_decisions(restored, settings), dict(settings["view"])


def _settings(path: Path) -> dict[str, Any] | None:
    with h5py.File(path, "r") as root:
        if (stored := root.get(f"uns/{KEY}/settings")) is None:
            return None
        require_memory(8 * stored.nbytes, f"Reading {path.name}")
        return orjson.loads(stored[()])


def _own_columns(table: pd.DataFrame, names: dict[str, str | None]) -> pd.DataFrame:
    """Without what the export added. A column that another program added since is kept."""
    added = [name for name in table if names.get(name, name) is None]
    return table.drop(columns=added).rename(columns=names)


def _with_decisions(record: Record, settings: dict[str, Any]) -> Record:
    """With those that still hold: scanpy may have changed values, samples or genes."""
    saved = {key: decision_from(key, settings[key]) for key in DECISIONS if key in settings}
    same_genes = fingerprint(record.study.var_names.tolist()) == settings["genes_hash"]
    genes = enumerate(gene_keys(record.study)) if same_genes else settings.get("panel_genes", ())
    same_values = record.matrix_hash == settings["matrix_hash"]
    refit = Refit(record, dict(genes), settings.get("samples", ()), same_values)
    restored, lost = Decisions(**saved).refitted(refit)
    notes = record.study.uns["reading"]["notes"]
    if lost if same_values else lost - {"recipe"}:
        notes.append(_LOST)
    if not same_values:
        notes.append(_CHANGED)
    return restored
