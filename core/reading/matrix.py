"""What every format's reader returns, and the checks that turn it into a study."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from scipy import sparse

from core.common.errors import InputError
from core.common.limits import require_memory, require_within
from core.common.read_options import GENES_IN_ROWS, SAMPLES_IN_ROWS, AmbiguousInput, Choice
from core.common.wording import listed

if TYPE_CHECKING:
    from anndata import AnnData

MONTH = "jan|feb|mar|mär|mrz|apr|may|jun|jul|aug|sep|sept|oct|okt|nov|dec|dez"
DATE_LIKE = re.compile(
    rf"(?i)\d\d?[-. ]+({MONTH})([- ]\d+)?|({MONTH})-\d\d|\d{{4}}-\d\d-\d\d|\d\d?/\d\d?/\d{{2,4}}"
)


@dataclass
class Matrix:
    """Samples x genes. `obs` and `var` map a column's name to one entry per sample or gene."""

    X: Any
    samples: list[str]
    genes: list[str]
    format: str
    orientation: str = GENES_IN_ROWS
    obs: dict[str, Any] = field(default_factory=dict)
    var: dict[str, Any] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    details: dict[str, Any] = field(default_factory=dict)
    finite: bool = False  # its reader has already refused infinite values

    def oriented(self, orientation: str | None) -> "Matrix":
        """This matrix, transposed if the user says that the file's rows are the other thing."""
        if orientation in (None, self.orientation):
            return self
        X = self.X.T.tocsr() if sparse.issparse(self.X) else np.ascontiguousarray(self.X.T)
        other = GENES_IN_ROWS if self.orientation == SAMPLES_IN_ROWS else SAMPLES_IN_ROWS
        swapped = (X, self.genes, self.samples, self.format, other, self.var, self.obs)
        return Matrix(*swapped, self.notes, self.details)

    def to_study(self, name: str) -> "AnnData":
        from anndata import AnnData

        require_size(name, *self.X.shape)
        if self.X.shape != (len(self.samples), len(self.genes)):
            raise InputError(
                f"{name} has values for {self.X.shape[0]:,} samples and {self.X.shape[1]:,} genes, "
                f"but names {len(self.samples):,} samples and {len(self.genes):,} genes."
            )
        samples, genes = self._sample_names(), self._gene_names()
        if not self.finite:
            _require_finite(name, self.X, samples, genes)
        if not sparse.issparse(self.X) and all(np.isnan(row).all() for row in self.X):
            raise InputError(f"{name} has no expression values: every cell is missing.")
        study = AnnData(self.X)
        study.obs, study.var = _frame(self.obs, samples), _frame(self.var, genes)
        study.uns["reading"] = {
            "file": name,
            "format": self.format,
            "orientation": self.orientation,
            "notes": self.notes,
            **self.details,
        }
        return study

    def _sample_names(self) -> list[str]:
        if repeated := [name for name, n in Counter(self.samples).items() if name and n > 1]:
            self.notes.append(f"Repeated sample names were numbered: {listed(repeated)}.")
        return unique_names(self._named(self.samples, "sample"))

    def _gene_names(self) -> list[str]:
        genes = self._named(self.genes, "gene")
        if repeats := len(genes) - len(set(genes)):
            self.notes.append(f"Genes that repeat an earlier name were kept: {repeats:,}.")
        names = {*genes, *self.var.get("symbol", ())}
        if dates := sorted(n for n in names if isinstance(n, str) and DATE_LIKE.fullmatch(n)):
            self.notes.append(
                f"Some gene names look like dates ({listed(dates)}). A spreadsheet probably "
                "changed names such as SEPT9 or MARCH1; they are kept as they are."
            )
        return genes

    def _named(self, names: list[str], what: str) -> list[str]:
        if blank := names.count(""):
            self.notes.append(f"Unnamed {what}s were numbered in file order: {blank:,}.")
        return [name or f"{what} {i}" for i, name in enumerate(names, 1)]


def require_size(name: str, samples: int, genes: int, needed_bytes: int = 0) -> None:
    """Refuse an empty or oversized matrix. Readers call this before they allocate."""
    if not (samples and genes):
        raise InputError(f"{name} holds no {'genes' if samples else 'samples'}.")
    require_within("samples", samples, name)
    require_within("features", genes, name)
    require_memory(needed_bytes, f"Reading {name}")


def chosen_layer(name: str, layers: list[str], wanted: str | None) -> str:
    """Which of a file's matrices to read: the one wanted, else X, else the only one."""
    wanted = wanted or (layers[0] if len(layers) == 1 else "X")
    if wanted in layers:
        return wanted
    choices = [Choice(layer, {"layer": layer}) for layer in layers]
    raise AmbiguousInput(f"{name} holds {listed(layers)}. Which is the matrix to use?", choices)


def as_floats(values: np.ndarray) -> np.ndarray:
    """Floats that hold the values exactly, in four bytes where that is enough."""
    if values.dtype in (np.float32, np.float64):
        return values
    if values.dtype.kind not in "biuf":
        raise TypeError(f"its values are of type {values.dtype}")
    small = values.dtype.itemsize < 4 or (
        values.dtype.kind != "f"
        and -(2**24) < values.min(initial=0) <= values.max(initial=0) < 2**24
    )
    return values.astype(np.float32 if small else np.float64)


@contextmanager
def damage_reported(name: str, kind: str) -> Iterator[None]:
    """Libraries raise almost anything on a damaged file, and Rust's panics are not Exceptions."""
    try:
        yield
    except (InputError, KeyboardInterrupt, SystemExit, MemoryError):
        raise
    except BaseException as error:
        raise InputError(
            f"{name} cannot be read as {kind}: it is truncated, damaged or laid out in another "
            f"way ({clipped(str(error), 70)}). Save or download it again."
        ) from None


def unique_names(names: Iterable[str]) -> list[str]:
    """Later copies of a name get a number: A, A (2)."""
    names = list(names)
    taken, copies = set(names), Counter[str]()
    if len(taken) == len(names):
        return names
    for i, name in enumerate(names):
        copies[name] += 1
        if copies[name] > 1:
            while (numbered := f"{name} ({copies[name]})") in taken:
                copies[name] += 1
            taken.add(numbered)
            names[i] = numbered
    return names


def clipped(text: str, most: int = 60) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"


def _frame(columns: dict[str, Any], names: list[str]) -> pd.DataFrame:
    return pd.DataFrame(columns, index=pd.RangeIndex(len(names))).set_axis(pd.Index(names))


def _require_finite(name: str, X: Any, samples: list[str], genes: list[str]) -> None:
    values = X.data if sparse.issparse(X) else X.ravel()
    step = 1 << 18
    for start in range(0, len(values), step):
        if (infinite := np.isinf(values[start : start + step])).any():
            at = start + int(infinite.argmax())
            if sparse.issparse(X):
                sample, gene = int(np.searchsorted(X.indptr, at, "right")) - 1, int(X.indices[at])
            else:
                sample, gene = divmod(at, len(genes))
            raise InputError(
                f"{name} has an infinite value for gene {genes[gene]} in sample {samples[sample]}. "
                "Replace it with a number or leave it blank."
            )
