"""Results as bytes, without pickles: JSON for the structure, raw bytes for arrays and tables."""

import io
import json
import zipfile
from dataclasses import fields, is_dataclass
from importlib import import_module
from typing import Any

import numpy as np
import pandas as pd

from dashboard.storage.tables import table_from_bytes, table_to_bytes


def encode(result: Any) -> bytes:
    blobs: list[bytes] = []
    outline = json.dumps(_flatten(result, blobs))
    # A zip file carries checksums, so a damaged entry fails to decode.
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr("outline", outline)
        for number, blob in enumerate(blobs):
            archive.writestr(str(number), blob)
    return buffer.getvalue()


def decode(content: bytes) -> Any:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return _rebuild(json.loads(archive.read("outline")), archive)


def _flatten(value: Any, blobs: list[bytes]) -> Any:
    """Scalars stay as they are; everything else becomes `[kind, ...]`."""
    if isinstance(value, np.generic):
        return value.item()
    if value is None or isinstance(value, bool | int | float | str):
        return value
    if isinstance(value, np.ndarray):
        np.save(buffer := io.BytesIO(), value, allow_pickle=False)
        blobs.append(buffer.getvalue())
        return ["array", len(blobs) - 1]
    if isinstance(value, pd.Index):
        return ["index", _flatten(pd.DataFrame(index=value), blobs)]
    if isinstance(value, pd.Series):
        return ["series", _flatten(value.to_frame("values"), blobs), value.name]
    if isinstance(value, pd.DataFrame):
        bare = value.copy(deep=False)
        bare.attrs = {}
        blobs.append(table_to_bytes(bare))
        return ["table", len(blobs) - 1, _flatten(value.attrs, blobs)]
    if isinstance(value, dict):
        return ["dict", *(_flatten(item, blobs) for item in value.items())]
    if isinstance(value, list | tuple):
        kind = "list" if isinstance(value, list) else "tuple"
        return [kind, *(_flatten(item, blobs) for item in value)]
    values = {field.name: getattr(value, field.name) for field in fields(value)}
    return ["result", type(value).__module__, type(value).__name__, _flatten(values, blobs)]


def _rebuild(node: Any, archive: zipfile.ZipFile) -> Any:
    if not isinstance(node, list):
        return node
    kind, parts = node[0], [_rebuild(part, archive) for part in node[1:]]
    match kind:
        case "array":
            return np.load(io.BytesIO(archive.read(str(parts[0]))), allow_pickle=False)
        case "index":
            return parts[0].index
        case "series":
            return parts[0]["values"].rename(parts[1])
        case "table":
            table = table_from_bytes(archive.read(str(parts[0])))
            table.attrs = parts[1]
            return table
        case "result":
            return _result_class(parts[0], parts[1])(**parts[2])
    return {"dict": dict, "list": list, "tuple": tuple}[kind](parts)


def _result_class(module: str, name: str) -> Any:
    ours = module.partition(".")[0] in ("core", "dashboard")
    found = getattr(import_module(module), name) if ours else None
    if not is_dataclass(found):
        raise ValueError(f"{module}.{name} is not one of our result types")
    return found
