"""The worksheets of a workbook, as they look on the screen."""

from typing import Any

from core.common.errors import InputError
from core.common.limits import require_memory
from core.reading.extents import Area, Extent, extents
from core.reading.files import File
from core.reading.matrix import damage_reported
from core.reading.tables import Grid, Table

WORKBOOK_MAGIC = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
# A cell in calamine, then as a Python object in a list.
BYTES_PER_CELL = 80
# A rectangle this large with so little in it is a table and a stray cell.
MOST_BLANK_CELLS, LEAST_FILLED = 2_000_000, 0.01


def worksheets(file: File) -> list[Table]:
    """The worksheets that hold anything, hidden ones last. Formulas give their stored results."""
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    with damage_reported(file.name, "a workbook"), file.path.open("rb") as stream:
        reach = extents(file.path)
        _require_room(file.name, reach)
        merged = {extent.name: extent.merged for extent in reach}
        # Looking for merged cells reads a worksheet twice.
        look = not reach or any(extent.has_merged for extent in reach)
        book, filled = CalamineWorkbook.from_filelike(stream), {}
        for tab in sorted(
            book.sheets_metadata, key=lambda t: t.visible != SheetVisibleEnum.Visible
        ):
            if tab.typ == SheetTypeEnum.WorkSheet:
                sheet = book.get_sheet_by_name(tab.name, load_merged_cells=look)
                if rows := sheet.to_python(skip_empty_area=False):
                    for area in merged.get(tab.name) or (look and sheet.merged_cell_ranges) or ():
                        _spread(rows, area)
                    filled[tab.name] = _without_margin(rows)
    return [
        Grid(f"{file.name}: {name}" if len(filled) > 1 else file.name, rows)
        for name, rows in filled.items()
    ]


def _require_room(name: str, reach: list[Extent]) -> None:
    for extent in reach:
        cells = extent.rows * extent.columns
        if cells > MOST_BLANK_CELLS and extent.filled < LEAST_FILLED * cells:
            raise InputError(
                f"A worksheet of {name} reaches to {extent.corner}, yet is nearly empty, and "
                "would take too much memory. Delete the stray cells far from the table "
                "(Ctrl+End goes to the last one), or copy the table into a new file."
            )
    cells = sum(extent.rows * extent.columns for extent in reach)
    require_memory(BYTES_PER_CELL * cells, f"Reading {name}")


def _spread(rows: list[list[Any]], area: Area) -> None:
    """Give a merged cell's value to all that it covers. One alone in its row is a title."""
    (top, left), (bottom, right) = area
    if top >= len(rows) or left >= len(rows[top]):
        return
    value = rows[top][left]
    for row in rows[top : bottom + 1]:
        if left == right or any(cell != "" for cell in (*row[:left], *row[right + 1 :])):
            row[left : right + 1] = [value] * len(row[left : right + 1])


def _without_margin(rows: list[list[Any]]) -> list[list[Any]]:
    """Empty columns on the left go; empty rows stay, so that row numbers match the workbook's."""
    used = (i for i in range(len(rows[0])) if any(row[i] != "" for row in rows))
    margin = next(used, 0)
    return [row[margin:] for row in rows] if margin else rows
