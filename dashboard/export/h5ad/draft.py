"""What the parts of an .h5ad file share while they are worked out."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from core.analysis.analysis import Analysis
from core.analysis.job import Progress
from core.analysis.partition import Partition
from core.reading.matrix import unique_names
from core.samples.labels import encode_labels
from dashboard.address import View
from dashboard.export.h5ad.scanpy_markers import MarkerTables

# A part adds to the draft's contents, and yields its progress from 0 to 1.
Part = Iterator[Progress]


@dataclass
class Contents:
    """All that the file adds to the study but its prepared values. The cache can keep it.

    `own` goes under Eigenscope's key in `uns`, and `markers` into `uns` in scanpy's form.
    """

    obs: pd.DataFrame
    var: pd.DataFrame
    obsm: dict[str, Any] = field(default_factory=dict)
    varm: dict[str, Any] = field(default_factory=dict)
    obsp: dict[str, Any] = field(default_factory=dict)
    uns: dict[str, Any] = field(default_factory=dict)
    own: dict[str, Any] = field(default_factory=dict)
    markers: dict[str, MarkerTables] = field(default_factory=dict)


class Draft:
    """`written` maps a column of the analysis to the one that scanpy is to group by."""

    def __init__(self, analysis: Analysis, view: View, selection: Any) -> None:
        self.analysis, self.view, self.selection = analysis, view, selection
        self.study = study = analysis.record.study
        self.contents = Contents(*(pd.DataFrame(index=range(n)) for n in study.shape))
        self.written = dict(zip(study.obs, file_names(study.obs), strict=True))
        self.partition: Partition | None = None

    def add_to_samples(self, name: str, values: Any) -> str:
        """`values` has an entry per sample of the study. Returns the column's name in the file."""
        return _add(self.study.obs, self.contents.obs, name, values)

    def add_to_genes(self, name: str, values: Any) -> str:
        return _add(self.study.var, self.contents.var, name, values)


def file_names(names: Any) -> list[str]:
    """Distinct, and such as HDF5 allows."""
    return unique_names(["", ".", "_index", *(str(name).replace("/", "_") for name in names)])[3:]


def storable(column: pd.Series) -> Any:
    return column.array if pd.api.types.is_numeric_dtype(column) else as_text(column)


def as_text(column: pd.Series) -> pd.Categorical:
    classes = encode_labels(column, len(column))
    return pd.Categorical.from_codes(classes.codes, pd.Index(classes.names, dtype=object))


def spread(values: np.ndarray, rows: np.ndarray, n_rows: int, fill: float) -> np.ndarray:
    whole = np.full((n_rows, values.shape[1]), fill)
    whole[rows] = values
    return whole


def _add(own: pd.DataFrame, added: pd.DataFrame, name: str, values: Any) -> str:
    name = file_names([*file_names(own), *added, name])[-1]
    added[name] = storable(pd.Series(values))
    return name
