"""Tables as CSV and xlsx files in which users' text stays text."""

import io

import pandas as pd

# A spreadsheet runs a CSV cell that starts with one of these, unless it is a plain number.
_FORMULA = r"^(?=\s*[=+\-@]|[\t\r])(?![+-]?\d*\.?\d*(?:[eE][+-]?\d+)?$)"


def table_bytes(table: pd.DataFrame, suffix: str) -> bytes:
    """As .xlsx or .tsv if `suffix` says so, else as CSV."""
    if suffix.lower() == ".xlsx":
        return table_xlsx(table)
    return table_csv(table, "\t" if suffix.lower() == ".tsv" else ",")


def table_csv(table: pd.DataFrame, separator: str = ",") -> bytes:
    """The columns alone: put names in a column, not in the index."""
    guarded = table.apply(_guard) if len(table) else table
    header = _guard(pd.Series(table.columns.astype(str))).tolist()
    return guarded.to_csv(sep=separator, index=False, header=header).encode()


def table_xlsx(table: pd.DataFrame) -> bytes:
    settings = {"options": {"strings_to_formulas": False, "strings_to_urls": False}}
    with pd.ExcelWriter(file := io.BytesIO(), "xlsxwriter", engine_kwargs=settings) as workbook:
        table.to_excel(workbook, index=False, freeze_panes=(1, 0))
    return file.getvalue()


def _guard(column: pd.Series) -> pd.Series:
    if pd.api.types.is_numeric_dtype(column):
        return column
    return column.astype(pd.StringDtype("python")).str.replace(_FORMULA, "'", regex=True)
