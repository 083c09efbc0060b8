"""Delimited text, worksheets and Parquet files behind one interface: numbered rows of cells."""

import datetime
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Iterator
from functools import cached_property
from itertools import islice

from core.reading.cells import Cells, tidied

Row = tuple[int, list[str]]
# A sample is complete at any of these numbers of rows and cells: the wider, the fewer rows.
ENOUGH = ((200, 0), (20, 20_000), (8, 200_000), (3, 1_000_000))
BLOCK_CELLS = 200_000


class Table(ABC):
    name: str
    separator = ""
    encoding = "utf-8"

    @property
    def source(self) -> str:
        """The file's name, which the worksheets of one workbook share."""
        return self.name.partition(": ")[0]

    @abstractmethod
    def rows(self) -> Iterator[Row]:
        """Each row's number, from 1, and its cells."""

    @abstractmethod
    def count_rows(self, stop_after: int) -> int:
        """An upper bound on the number of rows; counting may stop once past `stop_after`."""

    def ending(self) -> str:
        """The text of the last few rows."""
        return " ".join(" ".join(cells) for _, cells in deque(self.rows(), 5))

    def blocks(self, first_line: int, width: int) -> Iterator[Cells]:
        rows = (row for row in self.rows() if row[0] >= first_line)
        while batch := list(islice(rows, max(1, BLOCK_CELLS // width))):
            yield Cells.from_rows([cells for _, cells in batch], [n for n, _ in batch], width)

    def sample(self, first_line: int = 1) -> list[Row]:
        """Enough rows that are not blank to tell what the columns hold."""
        if first_line not in self._samples:
            head = self._samples.get(1, [])
            rest = [row for row in head if row[0] >= first_line]
            reusable = rest and len(rest) >= 0.6 * len(head)
            self._samples[first_line] = rest if reusable else list(self._first_rows(first_line))
        return self._samples[first_line]

    def _first_rows(self, first_line: int) -> Iterator[Row]:
        count = size = 0
        for line, cells in self.rows():
            if line >= first_line and any(cells := tidied(cells)):
                yield line, cells
                count, size = count + 1, size + len(cells)
                if any(count >= rows and size >= total for rows, total in ENOUGH):
                    return

    @cached_property
    def _samples(self) -> dict[int, list[Row]]:
        return {}

    @property
    def head(self) -> list[Row]:
        return self.sample()


class Grid(Table):
    """Rows that are already in memory."""

    def __init__(self, name: str, cells: list[list]) -> None:
        self.name, self.cells = name, cells

    def rows(self) -> Iterator[Row]:
        return ((n, [cell_text(cell) for cell in row]) for n, row in enumerate(self.cells, 1))

    def count_rows(self, stop_after: int) -> int:
        return len(self.cells)


def cell_text(value: object) -> str:
    """A typed cell as a spreadsheet shows it: 7 and not 7.0, a date without midnight."""
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    return "" if value is None else str(value)
