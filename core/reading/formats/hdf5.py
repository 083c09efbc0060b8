"""HDF5 files: AnnData in its old and new layouts, 10x Genomics and Loom."""

import re
import warnings
from typing import Any

import h5py
import numpy as np
import pandas as pd
from scipy import sparse

from core.common.errors import InputError
from core.common.limits import require_memory
from core.common.read_options import SAMPLES_IN_ROWS, ReadOptions
from core.reading.annotation import gene_columns
from core.reading.files import File
from core.reading.formats.tenx import feature_columns
from core.reading.matrix import Matrix, as_floats, chosen_layer, damage_reported, require_size
from core.reading.modalities import modalities, one_modality
from core.reading.tables import cell_text

HDF5_MAGIC = b"\x89HDF\r\n\x1a\n"
# Layers to read in place of a scaled X, in order of preference.
UNSCALED_LAYERS = (
    r"(?i)(raw|umi)?[\W_]?counts?|umis?|(layers/)?raw",
    r"(?i).*(count|norm|log|data).*",
)
ROWS_JUDGED = 100


def read_hdf5(file: File, options: ReadOptions) -> Matrix:
    with damage_reported(file.name, "an HDF5 file"), h5py.File(file.path, "r") as root:
        _refuse_links(file.name, root)
        if "obs" in root and "var" in root:
            matrix = _anndata(file.name, root, options)
        elif "row_attrs" in root and "matrix" in root:
            matrix = one_modality(_loom(file.name, root), options.layer)
        else:
            matrix = _tenx(file.name, root, options)
    return matrix.oriented(options.orientation)


def _refuse_links(name: str, root: h5py.File) -> None:
    """HDF5 has three ways to take values from another file on this computer."""

    def outside(path: str, link: Any) -> str | None:
        if isinstance(link, h5py.SoftLink):
            return None
        if not isinstance(link, h5py.HardLink):
            return path
        item = root[path]
        return (
            path if isinstance(item, h5py.Dataset) and (item.is_virtual or item.external) else None
        )

    if path := root.visititems_links(outside):
        raise InputError(
            f"{name} has a link to another file (at {path}), which is not followed. Save the "
            "study as one self-contained file."
        )


def _anndata(name: str, root: h5py.File, options: ReadOptions) -> Matrix:
    places: dict[str, str] = {}
    for path in ("X", "raw/X", "raw.X", *(f"layers/{key}" for key in root.get("layers", ()))):
        if path in root and _is_matrix(root[path]):
            title = "raw" if path.startswith("raw") else path.removeprefix("layers/")
            places[path if title in places else title] = path
    # An exported analysis holds the matrix that it was made from, whatever that is like.
    exported = "uns/eigenscope" in root
    wanted, notes = options.layer, []
    if wanted and wanted not in places and wanted in modalities(_frame(name, root, "var")[1]):
        wanted = None
    elif not (wanted or exported) and (wanted := _unscaled(name, root, places)):
        notes.append(f"X holds values scaled gene by gene, so {wanted} was read instead.")
    layer = _layer(name, layers := [*places], wanted)
    X = _matrix(name, root[places[layer]])
    samples, obs = _frame(name, root, "obs")
    raw = places[layer].startswith("raw")
    genes, var = _frame(name, root, places[layer][:-1] + "var" if raw else "var")
    details = {"layer": layer, "layers": layers}
    matrix = Matrix(
        X, samples, genes, "AnnData", SAMPLES_IN_ROWS, obs, gene_columns(var), notes, details
    )
    return matrix if exported else one_modality(matrix, options.layer)


def _unscaled(name: str, root: h5py.File, places: dict[str, str]) -> str | None:
    """What to read if X is centred: z-scores have lost the levels and the fold changes."""
    if "X" not in places or _share_negative(name, root["X"]) < 0.25:
        return None
    fitting = [
        layer
        for pattern in UNSCALED_LAYERS
        for layer, path in places.items()
        if re.fullmatch(pattern, layer) and _share_negative(name, root[path]) < 0.25
    ]
    genes = {layer: _shape(root[places[layer]])[1] for layer in fitting}
    # Before anndata 0.7, a raw over the same genes is passed over.
    if places.get("raw") == "raw.X" and genes.get("raw") == _shape(root["X"])[1]:
        del genes["raw"]
    return max(genes, key=lambda layer: (genes[layer], "count" in layer.lower()), default=None)


def _share_negative(name: str, item: Any) -> float:
    require_size(name, *_shape(item))
    if isinstance(item, h5py.Dataset):
        values = item[:ROWS_JUDGED, :10_000]
    else:
        values = item["data"][: ROWS_JUDGED * 10_000]
    return int((values < 0).sum()) / max(int((~np.isnan(values)).sum()), 1)


def _tenx(name: str, root: h5py.File, options: ReadOptions) -> Matrix:
    genomes = [
        key for key, item in root.items() if isinstance(item, h5py.Group) and "barcodes" in item
    ]
    # Since version 3 there is one group, and the layers are the kinds of feature in it.
    layer = _layer(name, genomes, None if genomes == ["matrix"] else options.layer)
    group = root[layer]
    genes, samples = (int(size) for size in _array(name, group["shape"]))
    X = _compressed(name, group, (samples, genes), "csr")
    paths = (
        ["features/id", "features/name", "features/feature_type"]
        if "features" in group
        else ["genes", "gene_names"]
    )
    ids, *more = (_texts(_array(name, group[path])) for path in paths if path in group)
    matrix = Matrix(X, _texts(_array(name, group["barcodes"])), ids, "10x Genomics HDF5")
    matrix.var = feature_columns(more)
    matrix.details = {"layer": layer, "layers": genomes}
    if options.layer not in (None, layer, *(kinds := modalities(matrix.var))):
        chosen_layer(name, kinds or genomes, options.layer)
    return one_modality(matrix, options.layer)


def _loom(name: str, root: h5py.File) -> Matrix:
    genes, samples = root["matrix"].shape
    require_size(name, samples, genes)
    X = np.ascontiguousarray(as_floats(_array(name, root["matrix"])).T)
    obs, var = (
        {key: _column(_array(name, item)) for key, item in root[group].items() if item.ndim == 1}
        for group in ("col_attrs", "row_attrs")
    )
    cells = _loom_names(obs, ("CellID", "obs_names"), samples)
    symbols = _loom_names(var, ("Gene", "var_names", "Accession"), genes)
    return Matrix(X, cells, symbols, "Loom", obs=obs, var=var)


def _loom_names(columns: dict[str, Any], keys: tuple[str, ...], count: int) -> list[str]:
    """Take out the first of `keys`: loompy and AnnData call the column of names differently."""
    return _texts(next((columns.pop(key) for key in keys if key in columns), [""] * count))


def _layer(name: str, layers: list[str], wanted: str | None) -> str:
    if not layers:
        raise InputError(f"{name} is an HDF5 file without an AnnData, 10x Genomics or Loom matrix.")
    return chosen_layer(name, layers, wanted)


def _is_matrix(item: Any) -> bool:
    return isinstance(item, h5py.Group) or item.ndim == 2


def _matrix(name: str, item: Any) -> Any:
    if isinstance(item, h5py.Dataset):
        require_size(name, *item.shape)
        return as_floats(_array(name, item))
    kind = cell_text(item.attrs.get("encoding-type", item.attrs.get("h5sparse_format")))
    return _compressed(name, item, _shape(item), kind[:3])


def _shape(item: Any) -> tuple[int, int]:
    if isinstance(item, h5py.Dataset):
        return item.shape
    shape = item.attrs.get("shape", item.attrs.get("h5sparse_shape"))
    return int(shape[0]), int(shape[1])


def _compressed(name: str, group: h5py.Group, shape: tuple[int, int], kind: str) -> Any:
    require_size(name, *shape, needed_bytes=group["data"].size * (12 if kind == "csr" else 24))
    data = as_floats(_array(name, group["data"]))
    # Reading 64-bit indices straight into 32 bits saves the largest array; overflow clips.
    index_type = np.int32 if len(data) < 2**31 else np.int64
    indices, indptr = (_array(name, group[part], index_type) for part in ("indices", "indptr"))
    X = {"csr": sparse.csr_matrix, "csc": sparse.csc_matrix}[kind]((data, indices, indptr), shape)
    # SciPy's compiled loops trust the indices, so a damaged file would crash them.
    X.check_format(full_check=True)
    if (np.diff(X.indptr) < 0).any():
        raise ValueError("its row pointers are out of order")
    X = X.tocsr()
    X.sum_duplicates()
    return X


def _array(name: str, dataset: h5py.Dataset, dtype: Any = None) -> np.ndarray:
    require_memory(dataset.nbytes, f"Reading {name}")
    return dataset[()] if dtype is None else dataset.astype(dtype)[()]


def _frame(name: str, root: h5py.File, path: str) -> tuple[list[str], dict[str, Any]]:
    from anndata.io import read_elem

    item = root[path]
    if isinstance(item, h5py.Dataset):
        return _old_frame(name, root, _array(name, item))
    sizes: list[int] = []
    item.visititems(lambda _, inner: sizes.append(getattr(inner, "nbytes", 0)))
    require_memory(8 * sum(sizes), f"Reading {name}")
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # anndata warns of layouts older than its own
        frame = read_elem(item)
    return _texts(frame.index), {str(key): _column(frame[key]) for key in frame}


def _old_frame(name: str, root: h5py.File, records: np.ndarray) -> tuple[list[str], dict[str, Any]]:
    """Before anndata 0.7, a frame was one record array and its categories were kept in uns."""
    index, *fields = records.dtype.names or ()
    columns = {}
    for field in fields:
        if (path := f"uns/{field}_categories") in root:
            names = _texts(np.atleast_1d(_array(name, root[path])))
            columns[field] = _column(pd.Categorical.from_codes(records[field], pd.Index(names)))
        elif records[field].ndim == 1:
            columns[field] = _column(records[field])
    return _texts(records[index]), columns


def _column(values: Any) -> Any:
    """Plain numbers or categories, whichever of pandas' many types the file used."""
    series = pd.Series(values)
    if pd.api.types.is_numeric_dtype(series):
        return series.to_numpy(float, na_value=np.nan) if series.hasnans else series.to_numpy()
    series = series.astype("category").cat.remove_unused_categories()
    names = [cell_text(name) or None for name in series.cat.categories]
    return pd.Categorical(
        np.array([*names, None], object)[series.cat.codes],
        pd.Index([n for n in dict.fromkeys(names) if n]),
    )


def _texts(values: Any) -> list[str]:
    return [value if type(value) is str else cell_text(value) for value in list(values)]
