"""Which rows of a table hold values, and whether they have the length that they should."""

import re

import numpy as np

from core.common.errors import InputError
from core.common.read_options import GENES_IN_ROWS, AmbiguousInput, Choice
from core.common.wording import listed
from core.reading import vocabulary as words
from core.reading.cells import Cells
from core.reading.layout import Layout
from core.reading.matrix import clipped
from core.reading.numbers import MISSING_NUMBER

RESERVED = re.compile(
    rf"|{words.COUNTER_ROW.pattern}|(?i:{words.LABEL.pattern}|{words.TOTAL_ROW.pattern})"
)


class RowFilter:
    """Keeps the names and annotation of the rows that pass, and an account of the others."""

    def __init__(self, file: str, layout: Layout, pad_rows: bool) -> None:
        self.file, self.layout, self.padded = file, layout, pad_rows or layout.short_rows
        self.names: list[str] = []
        self.annotations: dict[int, list[str]] = {column: [] for column in layout.annotations}
        self.label_rows: list[list[str]] = []
        self.left_out: list[str] = []
        self.flagged = 0

    def sift(self, block: Cells) -> Cells:
        """The block without blank rows, comments, summaries and rows of labels."""
        layout, filled = self.layout, block.filled()
        names = [""] * len(filled) if layout.identifier is None else block.text(layout.identifier)
        keep = np.asarray(filled[:, 1:].any(axis=1))
        for row in np.flatnonzero(~keep).tolist():
            keep[row] = self._is_lone_value(block.row(row)[0], int(block.counts[row]))
        for row, name in enumerate(names if layout.identifier is not None else ()):
            if not name[-1:].isdigit() and keep[row] and RESERVED.fullmatch(name):
                keep[row] = self._is_data(name, block.row(row))
        self._check_lengths(block, filled, keep, names)
        for column in layout.flags:
            flagged = keep & np.isin(block.text(column), words.FLAGGED)
            self.flagged += int(flagged.sum())
            keep &= ~flagged
        self.names.extend(name for name, kept in zip(names, keep.tolist(), strict=True) if kept)
        block = block.keep(keep)
        for column, cells in self.annotations.items():
            cells.extend(block.text(column))
        return block

    def check_count(self) -> None:
        declared = self.layout.declared_rows
        found = len(self.names) + len(self.left_out) + len(self.label_rows)
        if declared is not None and declared not in (found, len(self.names)):
            raise InputError(
                f"{self.file} declares {declared:,} rows of values but holds {found:,}. It is "
                "truncated or was edited; download it again or correct the stated size."
            )

    def notes(self) -> list[str]:
        return [
            sentence
            for found, sentence in (
                (
                    self.left_out,
                    f"Summaries and remarks were left out: {listed(map(clipped, self.left_out))}.",
                ),
                (
                    self.flagged,
                    f"Reverse, contaminant and site-only rows were left out: {self.flagged:,}.",
                ),
            )
            if found
        ]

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
            return any(cell.lower() not in MISSING_NUMBER for cell in cells)
        if not words.LABEL.fullmatch(name.lower()):
            self.left_out.append(name)
            return False
        if self.layout.orientation == GENES_IN_ROWS:
            self.label_rows.append([name, *cells[1:]])
            return False
        return True

    def _check_lengths(
        self, block: Cells, filled: np.ndarray, keep: np.ndarray, names: list[str]
    ) -> None:
        width = len(self.layout.names)
        long = np.asarray(filled[:, width:].any(axis=1))
        short = block.counts <= (-1 if self.padded else self.layout.values[-1])
        if not (wrong := keep & (long | short)).any():
            return
        row = int(wrong.argmax())
        where = f"Row {block.lines[row]} ({clipped(names[row]) or 'unnamed'}) of {self.file}"
        raise wrong_length(where, block.counts[row], width)


def wrong_length(row: str, cells: int, width: int) -> InputError:
    found = f"{row} has {cells} cells where the header has {width} columns."
    if cells > width:
        return InputError(f"{found} Look for a stray separator or an unnamed column.")
    return AmbiguousInput(
        f"{found} The file is truncated or ragged, unless its empty cells were left off.",
        [Choice("Read the absent cells as missing", {"pad_rows": True})],
    )
