"""One pass over a table that fills the matrix its layout describes."""

from typing import Any

import numpy as np

from core.errors import InputError
from core.limits import limit, require_within
from core.read_options import GENES_IN_ROWS, SEPARATORS, AmbiguousInput, Choice, ReadOptions
from core.reading import vocabulary as words
from core.reading.annotation import gene_column, gene_columns, sheet_column
from core.reading.cells import Cells, NotANumber
from core.reading.layout import Layout
from core.reading.matrix import Matrix, clipped, require_size, unique_names
from core.reading.names import shortened_paths
from core.reading.numbers import NumberStyle, decimal_mark, is_number
from core.reading.tables import Table
from core.wording import listed

MOST_COLUMNS_LISTED = 2000
# Blank and summary rows are counted too, so an early refusal leaves room for them.
SPARE_ROWS = 1000


def load(table: Table, layout: Layout, options: ReadOptions) -> Matrix:
    """Read `table` as `layout` says, after the corrections in `options`."""
    layout.correct(options)
    if not layout.values:
        raise InputError(f"{table.name} has no columns of expression values.")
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
        self.row_names: list[str] = []
        self.annotations: dict[int, list[str]] = {column: [] for column in layout.annotations}
        self.label_rows = list(layout.label_rows)
        self.left_out: list[str] = []
        self.flagged = 0

    def run(self) -> Matrix:
        X = self._allocate()
        by_row = X.T if self.genes_in_rows else X
        for block in self.table.blocks(self.layout.first_line, len(self.layout.names)):
            done = len(self.row_names)
            block = self._data_rows(block)
            if len(block.lines):
                by_row[done : len(self.row_names)] = self._numbers(block, self.row_names[done:])
                for column, cells in self.annotations.items():
                    cells.extend(block.text(column))
        self._check_row_count()
        rows = by_row[: len(self.row_names)]
        return self._matrix(np.ascontiguousarray(rows.T if self.genes_in_rows else rows))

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

    def _data_rows(self, block: Cells) -> Cells:
        """The block without blank rows, comments, summaries and rows of labels."""
        layout, filled = self.layout, block.filled()
        names = [""] * len(filled) if layout.identifier is None else block.text(layout.identifier)
        keep = filled[:, 1:].any(axis=1)
        for row in np.flatnonzero(~keep):
            keep[row] = self._is_lone_value(block.row(row)[0], int(block.counts[row]))
        for row in [row for row, name in enumerate(names) if not name or _is_reserved(name)]:
            keep[row] = keep[row] and self._is_data(names[row], block.row(row))
        self._check_lengths(block, filled, keep, names)
        for column in layout.flags:
            flagged = keep & (np.array(block.text(column)) == "+")
            self.flagged += int(flagged.sum())
            keep &= ~flagged
        self.row_names.extend(name for name, kept in zip(names, keep.tolist(), strict=True) if kept)
        return block.keep(keep)

    def _is_lone_value(self, text: str, count: int) -> bool:
        """Whether a row with only its first cell filled is data, rather than a remark."""
        if not text or text.startswith(("#", "!", "^", "```", "%")):
            return False
        if text.count(" ") >= 2 and count == 1:
            self.left_out.append(text)
            return False
        return True

    def _is_data(self, name: str, cells: list[str]) -> bool:
        if not name:
            return any(cells)
        if words.LABEL.fullmatch(name.lower()):
            if self.genes_in_rows:
                self.label_rows.append([name, *cells[1:]])
            return not self.genes_in_rows
        self.left_out.append(name)
        return False

    def _check_lengths(
        self, block: Cells, filled: np.ndarray, keep: np.ndarray, names: list[str]
    ) -> None:
        width = len(self.layout.names)
        padded = self.layout.short_rows or self.options.pad_rows
        long = filled[:, width:].any(axis=1)
        short = block.counts <= (-1 if padded else self.columns[-1])
        if not (wrong := keep & (long | short)).any():
            return
        row = int(wrong.argmax())
        found = (
            f"Row {block.lines[row]} ({clipped(names[row]) or 'unnamed'}) of {self.table.name} has "
            f"{block.counts[row]} cells where the header has {width} columns."
        )
        if long[row]:
            raise InputError(f"{found} Look for a stray separator or an unnamed column.")
        raise AmbiguousInput(
            f"{found} The file is truncated or ragged, unless its empty cells were left off.",
            [Choice("Read the absent cells as missing", {"pad_rows": True})],
        )

    def _numbers(self, block: Cells, names: list[str]) -> np.ndarray:
        try:
            values = block.numbers(self.columns, self.style)
            for code in self.style.missing:
                values[values == NumberStyle(self.style.decimal or "point").parse(code)] = np.nan
            if (infinite := np.isinf(values)).any():
                row, at = np.argwhere(infinite)[0]
                raise NotANumber(row, self.columns[at], block.row(row)[self.columns[at]])
        except NotANumber as cell:
            raise self._complaint(cell, int(block.lines[cell.row]), names[cell.row]) from None
        if self.layout.zero_is_missing:
            values[values == 0] = np.nan
        return values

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

    def _check_row_count(self) -> None:
        declared = self.layout.declared_rows
        found = (
            len(self.row_names)
            + len(self.left_out)
            + len(self.label_rows)
            - len(self.layout.label_rows)
        )
        if declared is not None and declared not in (found, len(self.row_names)):
            raise InputError(
                f"{self.table.name} declares {declared:,} rows of values but holds {found:,}. It "
                "is truncated or was edited; download it again or correct the stated size."
            )

    def _matrix(self, X: np.ndarray) -> Matrix:
        layout = self.layout
        notes = list(layout.notes)
        if self.left_out:
            notes.append(f"Summary rows and remarks were left out: {listed(self.left_out)}.")
        if self.flagged:
            notes.append(
                f"Reverse, contaminant and site-only rows were left out: {self.flagged:,}."
            )
        across = [layout.renamed.get(i, layout.names[i]) for i in layout.values]
        beside = {layout.titles[i]: cells for i, cells in self.annotations.items()}
        width = len(layout.names)
        padded = [row + [""] * (width - len(row)) for row in self.label_rows]
        titles = unique_names(row[0] or "group" for row in padded)
        above = {t: [row[i] for i in layout.values] for t, row in zip(titles, padded, strict=True)}
        samples, genes, obs, var = (across, self.row_names, above, beside)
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
        matrix.details = self._details()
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
            "legacy_encoding": not (self.table.encoding or "utf").startswith("utf"),
            "decimal": self.style.decimal or "point",
        }


def _is_reserved(name: str) -> bool:
    lower = name.lower()
    return bool(
        words.COUNTER_ROW.fullmatch(name)
        or words.LABEL.fullmatch(lower)
        or words.TOTAL_ROW.fullmatch(lower.replace(" ", "").rstrip(":"))
    )
