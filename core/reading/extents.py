"""How far a workbook's cells reach, found before any is loaded.

Calamine allocates each worksheet's whole rectangle, so one stray far cell can ask for terabytes.
"""

import re
import zipfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO
from xml.parsers import expat

# The first and the last cell of a merged area, each as row and column from 0.
Area = tuple[tuple[int, int], tuple[int, int]]


@dataclass
class Extent:
    """One worksheet. `merged` is listed only for OpenDocument, where calamine does not."""

    name: str = ""
    rows: int = 0
    columns: int = 0
    filled: int = 0
    has_merged: bool = False
    merged: list[Area] = field(default_factory=list)

    @property
    def corner(self) -> str:
        letters, column = "", self.columns
        while column:
            column, letter = divmod(column - 1, 26)
            letters = chr(65 + letter) + letters
        return f"row {self.rows:,} and column {letters}"


def extents(path: Path) -> list[Extent]:
    """Of an .xlsx or .ods file; none for the binary formats."""
    if not zipfile.is_zipfile(path):
        return []
    found = []
    with zipfile.ZipFile(path) as archive:
        for name in archive.namelist():
            if name == "content.xml":
                with archive.open(name) as stream:
                    found += _OpenDocument(stream).sheets
            elif re.fullmatch(r"xl/worksheets/[^/]+\.xml", name):
                with archive.open(name) as stream:
                    found.append(_excel(stream))
    return found


def _excel(stream: IO[bytes]) -> Extent:
    extent, rest = Extent(), b""
    while read := stream.read(1 << 24):
        # A tag may be cut in two.
        chunk, mark, rest = (rest + read).rpartition(b"<")
        rest = mark + rest[-1000:]
        found = re.findall(rb' r="([A-Z]{1,3})(\d+)"[^>/]*>', chunk)
        for letters in {letters for letters, _ in found}:
            place = sum((c - 64) * 26**i for i, c in enumerate(letters[::-1]))
            extent.columns = max(extent.columns, place)
        extent.rows = max([extent.rows, *map(int, {row for _, row in found})])
        extent.filled += len(found)
        extent.has_merged |= b"mergeCell " in chunk
    return extent


class _OpenDocument:
    """Rows and cells have no addresses here, only counts of how often they repeat."""

    def __init__(self, stream: IO[bytes]) -> None:
        self.sheets: list[Extent] = []
        self.row = self.repeats = self.column = 0
        parser = expat.ParserCreate()
        parser.StartElementHandler = self._open
        parser.ParseFile(stream)

    def _open(self, tag: str, attributes: dict[str, str]) -> None:
        def count(what: str) -> int:
            return int(attributes.get(f"table:number-{what}", 1))

        if tag == "table:table":
            self.sheets.append(Extent(attributes.get("table:name", "")))
            self.row = self.repeats = 0
        elif tag == "table:table-row":
            self.row, self.repeats, self.column = self.row + self.repeats, count("rows-repeated"), 0
        elif tag in ("table:table-cell", "table:covered-table-cell"):
            sheet, first, repeats = self.sheets[-1], self.column, count("columns-repeated")
            self.column += repeats
            if any(key.startswith("office:") for key in attributes):
                sheet.rows, sheet.columns = self.row + self.repeats, max(sheet.columns, self.column)
                sheet.filled += repeats * self.repeats
                last = self.row + count("rows-spanned") - 1, first + count("columns-spanned") - 1
                if last != (self.row, first):
                    sheet.merged.append(((self.row, first), last))
