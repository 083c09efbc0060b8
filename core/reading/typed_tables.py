"""Parquet files, whose columns have types."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa

from core.common.limits import require_memory, require_within
from core.reading.cells import NotANumber
from core.reading.files import File
from core.reading.matrix import damage_reported
from core.reading.numbers import NumberStyle
from core.reading.tables import Row, Table, cell_text


class ParquetTable(Table):
    """Row 1 is the column names. Numeric columns never pass through text."""

    def __init__(self, file: File) -> None:
        import pyarrow.parquet as pq

        self.name = file.name
        with damage_reported(file.name, "a Parquet file"), pq.ParquetFile(file.path) as parquet:
            rows, columns = parquet.metadata.num_rows, parquet.metadata.num_columns
            require_within("features", columns - 1000, file.name)
            require_memory(24 * rows * columns, f"Reading {file.name}")
            data = parquet.read(use_threads=False)
            data.validate(full=True)
            index = (data.schema.pandas_metadata or {}).get("index_columns", [])
            names = data.column_names
            order = sorted(range(len(names)), key=lambda i: names[i] not in index)
        self.data = data.select(order)
        self.names = [re.sub(r"^__index_level_\d+__$", "", names[i]) for i in order]

    def rows(self) -> Iterator[Row]:
        yield 1, self.names
        for start in range(0, len(self.data), 50):
            columns = [column.to_pylist() for column in self.data.slice(start, 50).columns]
            for line, row in enumerate(zip(*columns, strict=True), start + 2):
                yield line, [cell_text(cell) for cell in row]

    def count_rows(self, stop_after: int) -> int:
        return len(self.data) + 1

    def blocks(self, first_line: int, width: int) -> Iterator[Any]:
        if first_line < 2:
            yield from super().blocks(first_line, width)
        elif len(rest := self.data.slice(first_line - 2)):
            yield _ParquetCells(rest, np.arange(len(rest)) + first_line)


class _ParquetCells:
    """What `Cells` offers, from typed columns."""

    def __init__(self, data: pa.Table, lines: np.ndarray) -> None:
        self.data, self.lines = data, lines
        self.counts = np.full(len(data), data.num_columns)

    def keep(self, rows: np.ndarray) -> "_ParquetCells":
        return self if rows.all() else _ParquetCells(self.data.filter(rows), self.lines[rows])

    def filled(self) -> np.ndarray:
        return np.broadcast_to(True, self.data.shape)

    def text(self, column: int) -> list[str]:
        return [cell_text(cell).strip() for cell in self.data.column(column).to_pylist()]

    def strings(self, column: int) -> pa.Array:
        stored = self.data.column(column)
        if pa.types.is_nested(stored.type) or pa.types.is_binary(stored.type):
            return pa.array(self.text(column))
        return stored.cast(pa.string()).fill_null("").combine_chunks()

    def row(self, row: int) -> list[str]:
        return [cell_text(column[row].as_py()) for column in self.data.columns]

    def numbers(self, columns: np.ndarray, style: NumberStyle) -> np.ndarray:
        values = np.empty((len(columns), len(self.data)))
        for into, column in zip(values, columns.tolist(), strict=True):
            stored = self.data.column(column)
            if pa.types.is_integer(stored.type) or pa.types.is_floating(stored.type):
                into[:] = stored.to_numpy()
            else:
                for row, text in enumerate(self.text(column)):
                    if (value := style.parse(text)) is None:
                        raise NotANumber(row, column, text)
                    into[row] = value
        return values.T
