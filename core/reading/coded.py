"""Whole columns of a long table, held as one small number per row and each distinct text once."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from core.common.limits import require_memory
from core.reading import vocabulary as words
from core.reading.cells import tidy
from core.reading.header import Header
from core.reading.layout import column_titles
from core.reading.tables import Table

BYTES_PER_CELL = 24


@dataclass(frozen=True, eq=False)
class Coded:
    """Row i holds `levels[codes[i]]`. Levels are in order of first appearance."""

    title: str
    codes: np.ndarray
    levels: pa.Array

    def __len__(self) -> int:
        return len(self.levels)

    @cached_property
    def key(self) -> str:
        return words.key(self.title)

    @cached_property
    def texts(self) -> list[str]:
        return [tidy(text) for text in self.levels.to_pylist()]

    @cached_property
    def first_rows(self) -> np.ndarray:
        """Where each level first stands."""
        return np.flatnonzero(np.diff(np.maximum.accumulate(self.codes), prepend=-1))

    def at(self, rows: np.ndarray) -> list[str]:
        return [tidy(text) for text in self.levels.take(self.codes[rows]).to_pylist()]

    def holds(self, texts: tuple[str, ...]) -> np.ndarray:
        return np.isin(self.texts, texts)[self.codes]

    def keep(self, rows: np.ndarray) -> "Coded":
        codes, used = pd.factorize(self.codes[rows])
        return Coded(self.title, codes.astype(np.int32), self.levels.take(used))

    def respelled(self, spell: Callable[[str], str]) -> "Coded":
        """One level, the first, for all that `spell` makes the same."""
        merged, _ = pd.factorize(np.array([spell(text) for text in self.texts], object))
        firsts = np.unique(merged, return_index=True)[1]
        return Coded(self.title, merged[self.codes].astype(np.int32), self.levels.take(firsts))

    def determines(self, other: "Coded") -> bool:
        """Whether rows that agree in this column agree in the other."""
        return len(other) <= len(self) and np.array_equal(
            other.codes[self.first_rows][self.codes], other.codes
        )

    def crossed(self, other: "Coded") -> "Coded":
        """A level for each pair that occurs."""
        codes, pairs = pd.factorize(self.codes.astype(np.int64) * len(other) + other.codes)
        return Coded(self.title, codes.astype(np.int32), pa.nulls(len(pairs)))


@dataclass(frozen=True)
class CodedRows:
    columns: list[Coded]
    lines: np.ndarray  # each row's number in the file
    lengths: np.ndarray  # its cells, not counting blank ones past the header's end

    def without(self, rows: np.ndarray) -> "CodedRows":
        if not rows.any():
            return self
        columns = [column.keep(~rows) for column in self.columns]
        return CodedRows(columns, self.lines[~rows], self.lengths[~rows])


def read_columns(table: Table, header: Header, positions: list[int]) -> CodedRows | None:
    """The columns at `positions`, without blank rows and remarks; None if no row is left."""
    width, titles = len(header.names), column_titles(header.names)
    rows = table.count_rows(stop_after=10**9)
    require_memory(BYTES_PER_CELL * rows * len(positions), f"Reading {table.name}")
    chunks: dict[int, list[pa.Array]] = {i: [] for i in positions}
    lines, lengths = [], []
    for block in table.blocks(header.first_line, width):
        block = block.keep(np.asarray(block.filled()[:, 1:].any(axis=1)))
        if not len(block.lines):
            continue
        long = block.filled()[:, width:].any(axis=1)
        lengths.append(np.where(long, block.counts, np.minimum(block.counts, width)))
        lines.append(block.lines)
        for i, parts in chunks.items():
            parts.append(pc.utf8_trim_whitespace(block.strings(i)).dictionary_encode())
    if not lines:
        return None
    columns = []
    for i in positions:
        whole = pa.chunked_array(chunks.pop(i)).combine_chunks()
        column = Coded(titles[i], whole.indices.to_numpy(), whole.dictionary)
        plain = pc.all(pc.ascii_is_printable(column.levels)).as_py()
        columns.append(column if plain else column.respelled(tidy))
    return CodedRows(columns, np.concatenate(lines), np.concatenate(lengths))
