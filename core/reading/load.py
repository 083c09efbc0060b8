"""One pass over a table that fills the matrix its layout describes."""

import os
from collections import deque
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

import numpy as np

from core.common.errors import InputError
from core.common.limits import limit, require_within
from core.common.read_options import GENES_IN_ROWS, SEPARATORS, AmbiguousInput, Choice, ReadOptions
from core.reading.annotation import gene_column, gene_columns, sheet_column
from core.reading.cells import Cells, NotANumber
from core.reading.layout import Layout
from core.reading.matrix import Matrix, clipped, require_size, unique_names
from core.reading.names import shortened_paths
from core.reading.numbers import NumberStyle, decimal_mark, is_number
from core.reading.rows import RowFilter
from core.reading.tables import Table

MOST_COLUMNS_LISTED = 2000
# Blank and summary rows are counted too, so an early refusal leaves room for them.
SPARE_ROWS = 1000
# One thread splits the rows; a few are enough to convert them as fast as they come.
THREADS = min(3, os.cpu_count() or 1)


def load(table: Table, layout: Layout, options: ReadOptions) -> Matrix:
    """Read `table` as `layout` says, after the corrections in `options`."""
    layout.correct(options)
    if not layout.values:
        raise InputError(
            f"{table.name} is not an expression matrix: none of its columns holds measurements."
        )
    while True:
        loader = _Loader(table, layout, options)
        try:
            return loader.run().oriented(options.orientation)
        except _LateText as late:
            layout.values.remove(late.column)
            layout.annotations.append(late.column)


class _LateText(Exception):
    """A column that was blank in the first rows turns out to hold text."""

    def __init__(self, column: int) -> None:
        self.column = column


class _Loader:
    def __init__(self, table: Table, layout: Layout, options: ReadOptions) -> None:
        self.table, self.layout, self.options = table, layout, options
        self.genes_in_rows = layout.orientation == GENES_IN_ROWS
        self.columns = np.array(layout.values)
        self.head = [cells for _, cells in table.sample(layout.first_line)]
        self.style = NumberStyle(options.decimal or self._decimal_mark(), options.missing)
        self.rows = RowFilter(table.name, layout, options.pad_rows)

    def run(self) -> Matrix:
        X = self._allocate()
        by_row, names = X.T if self.genes_in_rows else X, self.rows.names
        waiting: deque[Future[None]] = deque()
        with ThreadPoolExecutor(THREADS) as pool:
            for block in self.table.blocks(self.layout.first_line, len(self.layout.names)):
                done, block = len(names), self.rows.sift(block)
                if len(block.lines):
                    into = by_row[done : len(names)]
                    waiting.append(pool.submit(self._convert, block, names[done:], into))
                if len(waiting) > THREADS:
                    waiting.popleft().result()
            for conversion in waiting:
                conversion.result()
        self.rows.check_count()
        filled = by_row[: len(names)]
        return self._matrix(np.ascontiguousarray(filled.T if self.genes_in_rows else filled))

    def _decimal_mark(self) -> str | None:
        some = self.layout.values[:: max(1, len(self.layout.values) // 50)]
        cells = (row[i] for row in self.head for i in some if i < len(row))
        return decimal_mark(cells, self.table.separator)

    def _allocate(self) -> np.ndarray:
        name, kind = self.table.name, "features" if self.genes_in_rows else "samples"
        most = limit(kind) + SPARE_ROWS + self.layout.first_line
        rows = self.table.count_rows(stop_after=2 * most) - self.layout.first_line + 1
        if not self.head:
            raise InputError(f"{name} has a header but no expression values. Export it again.")
        if rows > most:
            require_within(
                kind, rows, name if rows < most * 2 - SPARE_ROWS else f"The start of {name}"
            )
        shape = (len(self.columns), rows) if self.genes_in_rows else (rows, len(self.columns))
        within = (shape[0], 1) if self.genes_in_rows else (1, shape[1])
        require_size(name, *within, needed_bytes=2 * 8 * shape[0] * shape[1])
        return np.empty(shape)

    def _convert(self, block: Cells, names: list[str], into: np.ndarray) -> None:
        parsed = [NumberStyle(self.style.decimal or "point").parse(c) for c in self.style.missing]
        codes = [code for code in parsed if code is not None] + [0] * self.layout.zero_is_missing
        try:
            values = block.numbers(self.columns, self.style)
            into[:] = np.where(np.isin(values, codes), np.nan, values) if codes else values
            if (infinite := np.isinf(into)).any():
                row, at = np.argwhere(infinite)[0]
                raise NotANumber(row, self.columns[at], block.row(row)[self.columns[at]])
        except NotANumber as cell:
            raise self._complaint(cell, int(block.lines[cell.row]), names[cell.row]) from None

    def _complaint(self, cell: NotANumber, line: int, name: str) -> Exception:
        title, options = self.layout.titles[cell.column], self.options
        blank_so_far = not any(row[cell.column] for row in self.head if cell.column < len(row))
        chosen = title in options.value_columns or len(self.columns) == 1
        if blank_so_far and not chosen and not is_number(cell.text):
            return _LateText(cell.column)
        if self.style.parse(cell.text) is not None:
            fault = "an infinite value"
        elif is_number(cell.text):
            fault = (
                f"not a number when the decimal mark is a {self.style.decimal}, as in other cells"
            )
        else:
            fault = "text, not a number"
        return AmbiguousInput(
            f"Row {line} ({clipped(name) or 'unnamed'}), column {clipped(title)} of "
            f"{self.table.name} holds {clipped(cell.text)!r}, which is {fault}. Correct the file, "
            "or say how to read it.",
            [
                Choice(
                    f"Read {clipped(cell.text)} as missing",
                    {"missing": [*options.missing, cell.text]},
                ),
                Choice(
                    f"Column {clipped(title)} holds no measurements",
                    {"annotation_columns": [*options.annotation_columns, title]},
                ),
            ],
        )

    def _matrix(self, X: np.ndarray) -> Matrix:
        layout = self.layout
        notes = layout.notes + self.rows.notes()
        across = [layout.renamed.get(i, layout.names[i]) for i in layout.values]
        beside = {layout.titles[i]: cells for i, cells in self.rows.annotations.items()}
        width = len(layout.names)
        padded = [
            row + [""] * (width - len(row)) for row in layout.label_rows + self.rows.label_rows
        ]
        titles = unique_names(row[0] or "group" for row in padded)
        above = {t: [row[i] for i in layout.values] for t, row in zip(titles, padded, strict=True)}
        samples, genes, obs, var = (across, self.rows.names, above, beside)
        if not self.genes_in_rows:
            samples, genes, obs, var = genes, samples, var, obs
        matrix = Matrix(
            X,
            shortened_paths(samples) if samples else [],
            genes,
            layout.format,
            layout.orientation,
            notes=notes,
        )
        matrix.obs = {name: sheet_column(name, cells, notes) for name, cells in obs.items()}
        matrix.var = gene_columns({name: gene_column(cells) for name, cells in var.items()})
        matrix.details, matrix.finite = self._details(), True
        return matrix

    def _details(self) -> dict[str, Any]:
        """What the page shows of the file: its corner, and the role of each column."""
        layout = self.layout
        roles = dict.fromkeys(layout.values, "value") | dict.fromkeys(
            layout.annotations, "annotation"
        )
        if layout.identifier is not None:
            roles[layout.identifier] = "identifier"
        width, half = len(layout.names), MOST_COLUMNS_LISTED // 2
        shown = [i for i in range(width) if min(i, width - 1 - i) < half or roles.get(i) != "value"]
        examples = [
            [clipped(row[i], 24) if i < len(row) else "" for i in shown] for row in self.head[:3]
        ]
        separators = {mark: name for name, mark in SEPARATORS.items()}
        return {
            "columns": [layout.titles[i] for i in shown],
            "roles": [roles.get(i, "left out") for i in shown],
            "examples": examples,
            "separator": separators.get(self.table.separator, ""),
            "legacy_encoding": not self.table.encoding.startswith("utf"),
            "decimal": self.style.decimal or "point",
        } | ({"layer": layout.layer, "layers": layout.layers} if layout.layers else {})
