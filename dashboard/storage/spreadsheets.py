"""Tables as CSV and xlsx files in which users' text stays text."""

import io
import math

import pandas as pd

from core.common.errors import InputError
from core.common.formulas import NEEDS_GUARD, may_need_guard
from core.samples.labels import label_text

_WORKSHEET_ROWS, _WORKSHEET_COLUMNS, _CELL_LETTERS = 2**20, 2**14, 2**15 - 1


def table_bytes(table: pd.DataFrame, suffix: str) -> bytes:
    """As .xlsx or .tsv if `suffix` says so, else as CSV, without the index. A pipe has none."""
    if suffix.lower() == ".xlsx":
        return _workbook(table)
    guarded = table.apply(_guard) if len(table) else table
    header = _guard(pd.Series(table.columns.astype(str))).tolist()
    separator = "\t" if suffix.lower() == ".tsv" else ","
    text = guarded.to_csv(sep=separator, index=False, header=header)
    # Without a byte-order mark Excel takes a file for its own code page, and garbles α or ü.
    return text.encode("utf-8-sig" if suffix and not text.isascii() else "utf-8")


def _guard(column: pd.Series) -> pd.Series:
    if pd.api.types.is_numeric_dtype(column) or pd.api.types.is_datetime64_any_dtype(column):
        return column
    texts = column.astype(pd.StringDtype("python"))
    if not may_need_guard(texts.dropna().tolist()):
        return texts
    return texts.str.replace(NEEDS_GUARD, "'", regex=True)


def _workbook(table: pd.DataFrame) -> bytes:
    """Row by row, which takes half the time of `to_excel` and keeps no cell in memory."""
    from xlsxwriter import Workbook

    if len(table) >= _WORKSHEET_ROWS or table.shape[1] > _WORKSHEET_COLUMNS:
        raise InputError(
            f"This table has {len(table):,} rows and {table.shape[1]:,} columns; a worksheet holds "
            f"{_WORKSHEET_ROWS - 1:,} and {_WORKSHEET_COLUMNS:,}. Save it as CSV."
        )
    with Workbook(file := io.BytesIO(), {"constant_memory": True}) as workbook:
        sheet, bold = workbook.add_worksheet(), workbook.add_format({"bold": True})
        sheet.freeze_panes(1, 0)
        for column, title in enumerate(table.columns.astype(str)):
            sheet.write_string(0, column, title, bold)
        for row, cells in enumerate(table.itertuples(index=False, name=None), 1):
            for column, cell in enumerate(cells):
                if pd.api.types.is_bool(cell):
                    sheet.write_boolean(row, column, cell)
                elif pd.api.types.is_number(cell) and math.isfinite(cell):
                    sheet.write_number(row, column, cell)
                elif not pd.isna(cell) and cell != "":
                    sheet.write_string(row, column, _whole(label_text(cell)))
    return file.getvalue()


def _whole(text: str) -> str:
    if len(text) > _CELL_LETTERS:
        raise InputError(f"A cell has {len(text):,} letters, too many for Excel. Save it as CSV.")
    return text
