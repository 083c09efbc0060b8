"""Platform tables: a gene table that one study brought names every later study of those probes.

Each study that brought or uses a table has it as a file in its own folder, and lists it in
`reading["platforms"]`. So Undo withdraws it, and it is erased with the last of those studies.
`reading["named_by"]` says which kept table gave the study its symbols, and which columns it filled.
"""

import hashlib
import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import orjson
import pandas as pd
from anndata import AnnData

from core.analysis.record import Record
from core.annotation.platforms import names_from, platform_of
from core.common.errors import InputError
from core.reading.annotation import column_texts, gene_column
from core.reading.gene_tables import WHOLE_TABLE
from dashboard.storage.home import connect, explaining_faults
from dashboard.storage.store import Store
from dashboard.storage.tables import table_from_bytes, table_to_bytes

# A newer table is taken to correct an older one, unless it names far fewer probes.
_NEARLY_AS_MANY = 0.9


@dataclass(frozen=True)
class Platform:
    """`content` is the table as Parquet, and `uploaded` a Unix time."""

    key: str
    name: str
    content: bytes
    uploaded: float | None = None

    @property
    def table(self) -> pd.DataFrame:
        return table_from_bytes(self.content)


def kept_platforms(store: Store) -> list[Platform]:
    """The newest first."""
    kept: dict[str, Platform] = {}
    holders = {path.parent.name for path in store.home.glob("studies/*/platform-*.parquet")}
    for entry in (entry for entry in store.entries() if entry.folder in holders):
        for key, name in _listed_by(store, entry.id).items():
            path = _file(store, entry.id, key)
            # It may have been removed, or be damaged; the user still has the original.
            with suppress(OSError):
                time = path.stat().st_mtime
                if key not in kept or time > (kept[key].uploaded or 0):
                    content = path.read_bytes()
                    if _key(content) == key:
                        kept[key] = Platform(key, name, content, time)
    return sorted(kept.values(), key=lambda platform: platform.uploaded or 0, reverse=True)


def brought_platform(study: AnnData) -> Platform | None:
    """That of the gene table just read with `study`, which from now on lists it."""
    whole = study.uns.pop(WHOLE_TABLE, None)
    if whole is None or (table := platform_of(whole["rows"])) is None:
        return None
    content, reading = table_to_bytes(table), study.uns["reading"]
    platform = Platform(_key(content), whole["name"], content)
    reading["platforms"] = reading.get("platforms", {}) | {platform.key: platform.name}
    return platform


def fitting_platform(platforms: list[Platform], study: AnnData) -> Platform | None:
    """The one that best names a study which has no symbols of its own."""
    if _has(study.var, "symbol"):
        return None
    fits = [(platform, names_from(platform.table, study.var_names)) for platform in platforms]
    counts = [(each, (names["symbol"] != "").sum()) for each, names in fits if names is not None]
    enough = _NEARLY_AS_MANY * max((count for _, count in counts), default=0)
    return next((platform for platform, count in counts if count and count >= enough), None)


def named_by(platform: Platform, study: AnnData) -> dict[str, Any]:
    """The fields that give the study those of the platform's columns which it lacks."""
    names, reading = names_from(platform.table, study.var_names), study.uns["reading"]
    if names is None or _has(study.var, "symbol"):
        raise InputError(f"{platform.name} no longer fits this study.")
    columns = [name for name in names if _has(names, name) and not _has(study.var, name)]
    return {
        "genes": study.var.assign(**{name: gene_column(names[name].tolist()) for name in columns}),
        "reading": reading
        | {
            "platforms": reading.get("platforms", {}) | {platform.key: platform.name},
            "named_by": {"table": platform.name, "columns": columns},
            "own_gene_columns": [*dict.fromkeys([*reading.get("own_gene_columns", ()), *columns])],
        },
    }


def without_kept_names(record: Record) -> dict[str, Any]:
    """The reverse of `named_by`."""
    var, reading = record.study.var, record.study.uns["reading"]
    columns = (reading.get("named_by") or {}).get("columns", ())
    blank = dict.fromkeys(columns, gene_column([""] * len(var)))
    return {"genes": var.assign(**blank), "reading": reading | {"named_by": None}}


def platforms_for(store: Store, study: AnnData, earlier: AnnData | None = None) -> list[Platform]:
    """Settle the platforms of a study that is about to be stored, and return those to `keep`.

    Another reading of an `earlier` study goes on as that one was.
    """
    if earlier is not None and "platforms" in (was := earlier.uns["reading"]):
        still = was.get("named_by") if _has(study.var, "symbol") else None
        study.uns["reading"] |= {"platforms": was["platforms"], "named_by": still}
        return [each for each in kept_platforms(store) if each.key in was["platforms"]]
    if brought := brought_platform(study):
        return [brought]
    if (kept := fitting_platform(kept_platforms(store), study)) is None:
        return []
    fields = named_by(kept, study)
    study.var, study.uns["reading"] = fields["genes"], fields["reading"]
    return [kept]


def keep(store: Store, study_id: str, *platforms: Platform) -> None:
    """On a full disk the study still has its names, and the table is merely not listed."""
    for platform in platforms:
        with suppress(OSError):
            (path := _file(store, study_id, platform.key)).touch(mode=0o600)
            path.write_bytes(platform.content)
            if platform.uploaded:
                os.utime(path, (platform.uploaded,) * 2)


def remove_platform(store: Store, key: str) -> None:
    """No later study gets its names. Those that have them keep them."""
    with explaining_faults(store.home):
        for path in store.home.glob("studies/*/platform-*.parquet"):
            if path.stem == f"platform-{key}":
                path.unlink(missing_ok=True)


def _listed_by(store: Store, study_id: str) -> dict[str, str]:
    with connect(store.home) as database:
        query = "SELECT content FROM documents WHERE study = ? AND key = 'reading'"
        row = database.execute(query, [study_id]).fetchone()
    with suppress(orjson.JSONDecodeError):
        return orjson.loads(row[0]).get("platforms", {}) if row else {}
    return {}


def _has(var: pd.DataFrame, column: str) -> bool:
    return column in var and any(column_texts(var[column].drop_duplicates()))


def _key(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:12]


def _file(store: Store, study_id: str, key: str) -> Path:
    return store.home / "studies" / store.entry(study_id).folder / f"platform-{key}.parquet"
