"""Opening an exported analysis again: its decisions, laid over the study as it was read."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import Any

import h5py
import orjson
import pandas as pd
from anndata import AnnData

from core.analysis.record import DECISIONS, Record, decisions_from
from core.common.errors import InputError
from core.common.hashing import fingerprint
from core.common.limits import require_memory
from core.reading.matrix import damage_reported

KEY = "eigenscope"
FORMAT_VERSION = 1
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
    settings = {
        "format": FORMAT_VERSION,
        "name": record.name,
        "matrix_hash": record.matrix_hash,
        "genes_hash": fingerprint(record.study.var_names.tolist()),
        "sheet_columns": sheet_columns,
        "gene_columns": gene_columns,
        "view": {key: value for key, value in view.items() if key != "study"},
        **{key: getattr(record, key) for key in DECISIONS},
    }
    return orjson.dumps(settings, option=orjson.OPT_SERIALIZE_NUMPY).decode()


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
        if settings["format"] > FORMAT_VERSION:
            raise InputError(
                f"{path.name} was exported by a newer Eigenscope (format {settings['format']}; "
                f"this one reads up to {FORMAT_VERSION}). Upgrade to open it."
            )
        study = AnnData(record.study.X, uns=record.study.uns)
        study.obs = _own_columns(record.study.obs, settings["sheet_columns"])
        study.var = _own_columns(record.study.var, settings["gene_columns"])
        study.uns["reading"]["restored"] = True
        restored = replace(record, study=study, name=str(settings["name"]))
        return replace(restored, **_fitting(restored, settings)), dict(settings["view"])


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


def _fitting(record: Record, settings: dict[str, Any]) -> dict[str, Any]:
    """The decisions that still hold: scanpy may have changed values, samples or genes."""
    study, saved = record.study, decisions_from(settings)
    samples = set(study.obs_names)
    groups = [replace(g, samples=[s for s in g.samples if s in samples]) for g in saved["groups"]]
    saved["groups"] = [group for group in groups if group.samples]
    saved["excluded"] = [sample for sample in saved["excluded"] if sample in samples]
    saved["gene_sets"] |= record.gene_sets
    if saved["subject"] not in study.obs:
        saved["subject"] = None
    if fingerprint(study.var_names.tolist()) != settings["genes_hash"]:
        saved["panels"] = {}
    columns = {None, *study.obs}
    recipe_fits = {saved["recipe"].batch, saved["recipe"].protected} <= columns
    if record.matrix_hash != settings["matrix_hash"] or not recipe_fits:
        correction = {name: getattr(saved["recipe"], name) for name in ("batch", "protected")}
        saved["recipe"] = replace(record.recipe, **correction if recipe_fits else {})
        study.uns["reading"]["notes"].append(_CHANGED)
    return saved
