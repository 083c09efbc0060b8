"""Results as bytes, without pickles: JSON for the structure, raw bytes for arrays and tables."""

import io
import json
import zipfile
from collections.abc import Callable
from dataclasses import fields, is_dataclass
from functools import cache
from importlib import import_module
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from core.common.denoising import marked_for_denoising, needs_denoising
from core.common.hashing import matrix_parts
from core.preparation.scale import Scale
from dashboard.storage.tables import table_from_bytes, table_to_bytes

# Each array with its number, under its place in memory, so that it is listed only once.
_Listed = dict[tuple, tuple[int, np.ndarray]]


def encode(result: Any) -> bytes:
    outline, arrays = flatten(result)
    # A zip file carries checksums, so a damaged entry fails to decode.
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr("outline", json.dumps(outline))
        for number, array in enumerate(arrays):
            np.save(saved := io.BytesIO(), array, allow_pickle=False)
            archive.writestr(str(number), saved.getvalue())
    return buffer.getvalue()


def decode(content: bytes) -> Any:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return rebuild(
            json.loads(archive.read("outline")),
            lambda number: np.load(io.BytesIO(archive.read(str(number))), allow_pickle=False),
        )


def flatten(result: Any) -> tuple[Any, list[np.ndarray]]:
    """An outline that JSON can hold, and the arrays that it names by number."""
    listed: _Listed = {}
    return _flatten(result, listed), [array for _, array in listed.values()]


def rebuild(outline: Any, load: Callable[[int], np.ndarray]) -> Any:
    return _rebuild(outline, cache(load))


def _flatten(value: Any, listed: _Listed) -> Any:
    """Scalars stay as they are; everything else becomes `[kind, ...]`."""
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, Scale):
        return ["scale", str(value), _flatten(value.counts, listed)]
    if value is None or isinstance(value, bool | int | float | str):
        return value
    if isinstance(value, np.ndarray) or sparse.issparse(value):
        node = _flat_matrix(value, listed)
        return ["denoised", node] if needs_denoising(value) else node
    if isinstance(value, pd.Index):
        return ["index", _flatten(pd.DataFrame(index=value), listed)]
    if isinstance(value, pd.Series):
        return ["series", _flatten(value.to_frame("values"), listed), value.name]
    if isinstance(value, pd.DataFrame):
        bare = value.copy(deep=False)
        bare.attrs = {}
        content = np.frombuffer(table_to_bytes(bare), np.uint8)
        return ["table", _flatten(content, listed), _flatten(value.attrs, listed)]
    if isinstance(value, dict):
        return ["dict", *(_flatten(item, listed) for item in value.items())]
    if isinstance(value, list | tuple):
        kind = "list" if isinstance(value, list) else "tuple"
        return [kind, *(_flatten(item, listed) for item in value)]
    values = {field.name: getattr(value, field.name) for field in fields(value)}
    return ["result", type(value).__module__, type(value).__name__, _flatten(values, listed)]


def _flat_matrix(value: Any, listed: _Listed) -> list:
    if sparse.issparse(value):
        return ["sparse", _flatten((tuple(matrix_parts(value).values()), value.shape), listed)]
    place = value.ctypes.data, value.shape, value.strides, value.dtype
    return ["array", listed.setdefault(place, (len(listed), value))[0]]


def _rebuild(node: Any, load: Callable[[int], np.ndarray]) -> Any:
    if not isinstance(node, list):
        return node
    kind, parts = node[0], [_rebuild(part, load) for part in node[1:]]
    match kind:
        case "array":
            return load(parts[0])
        case "sparse":
            return sparse.csr_matrix(*parts[0])
        case "denoised":
            return marked_for_denoising(parts[0])
        case "scale":
            return Scale(*parts)
        case "index":
            return parts[0].index
        case "series":
            return parts[0]["values"].rename(parts[1])
        case "table":
            table = table_from_bytes(parts[0].tobytes())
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
