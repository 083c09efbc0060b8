"""Finding the header of a plain table among titles, comments and rows of labels."""

import re
from collections import Counter
from dataclasses import dataclass, field

from core.common.errors import InputError
from core.common.read_options import AmbiguousInput, Choice
from core.reading import vocabulary as words
from core.reading.numbers import is_number, is_text
from core.reading.tables import Row, Table

COLUMNS_JUDGED = 200
SECOND_HEADER = re.compile(
    rf"|units?|compositeelementref|{words.GENE_HEADER.pattern}|{words.SAMPLE_HEADER.pattern}"
)


@dataclass
class Header:
    names: list[str]
    line: int  # 0 if the table has no header
    first_line: int  # where the values start
    label_rows: list[list[str]] = field(default_factory=list)
    skipped: list[int] = field(default_factory=list)


def find_header(table: Table, header_row: int | None) -> Header:
    rows = table.sample(header_row) if header_row else table.head
    if header_row == 0:
        return _no_header(_without_comments(rows) or rows)
    if header_row and (not rows or rows[0][0] != header_row):
        raise InputError(f"Row {header_row} of {table.name} is empty, so it cannot be the header.")
    if not header_row:
        rows = _without_comments(rows) or _without_comments(table.sample(rows[-1][0]))
    if len(rows) < 2:
        raise InputError(
            f"{table.name} has no expression values: it holds a header or a single line, and no "
            "rows below it. Export it again."
        )
    width = _usual_width(rows)
    numeric = _numeric_columns(rows, width)
    above = _text_rows(rows, numeric, width)
    if header_row or not above:
        titles = 0 if header_row else _count_titles(rows)
        if not header_row and not _numeric_row_is_header(table, rows[titles:], numeric, width):
            return _no_header(rows[titles:])
        chosen, above = rows[titles], above or rows[: titles + 1]
    else:
        chosen = max(above, key=lambda row: _header_score(row, numeric))
    return _with_labels(chosen, above, rows, numeric, width)


def _with_labels(
    chosen: Row, above: list[Row], rows: list[Row], numeric: list[int], width: int
) -> Header:
    line, names = chosen
    # R's write.table leaves out the cell above the row names.
    padded = all(not cells[-1] for _, cells in rows[len(above) :])
    if (
        len(names) == width - 1
        and not padded
        and not words.GENE_HEADER.fullmatch(words.key(names[0]))
    ):
        names = ["", *names]
    header = Header(names, line, line + 1)
    for number, cells in above:
        labels = [cell for cell in _at(cells, numeric) if cell]
        if number < line and len(labels) > 1 and cells[0].count(" ") < 2:
            header.label_rows.append(_spread(cells, len(names)))
        elif number < line:
            header.skipped.append(number)
        elif number == line:
            continue
        elif _describes_columns(cells[0], labels):
            header.label_rows.append(cells)
            header.first_line = number + 1
        else:
            break
    return header


def _describes_columns(name: str, cells: list[str]) -> bool:
    """Whether a row without numbers, under the header, holds labels or units and not a gene."""
    texts = [cell for cell in cells if is_text(cell)]
    if not texts or words.GENE_NAME.match(name):
        return False
    about_table = SECOND_HEADER.fullmatch(words.key(name)) is not None
    return about_table or 1 < len(set(texts)) < len(texts)


def _without_comments(rows: list[Row]) -> list[Row]:
    """Leading # lines go, except a last one that is the only header there is."""
    count = next(
        (i for i, (_, c) in enumerate(rows) if not c[0].startswith(("#", "```"))), len(rows)
    )
    if 0 < count < len(rows):
        last, following = rows[count - 1][1], rows[count][1]
        if len(last) == len(following) > 1 and all(last) and not any(map(is_text, following[1:])):
            count -= 1
    return rows[count:]


def _usual_width(rows: list[Row]) -> int:
    widths = Counter(len(cells) for _, cells in rows[len(rows) // 2 :])
    return widths.most_common(1)[0][0]


def _numeric_columns(rows: list[Row], width: int) -> list[int]:
    lower = [cells for _, cells in rows[len(rows) // 2 :][-12:]]
    found = []
    for column in range(1, min(width, COLUMNS_JUDGED)):
        cells = [row[column] for row in lower if column < len(row)]
        if sum(map(is_number, cells)) >= sum(map(is_text, cells)) and any(cells):
            found.append(column)
    return found


def _text_rows(rows: list[Row], numeric: list[int], width: int) -> list[Row]:
    """The rows above the first row of values, or none if no row has text above the numbers."""
    named = False
    for i, (_, cells) in enumerate(rows):
        inside = _at(cells, numeric)
        numbers, texts = sum(map(is_number, inside)), sum(map(is_text, inside))
        full = 2 * sum(map(bool, inside)) > len(numeric) or sum(map(bool, cells)) >= width - 1 > 1
        heads = words.names_rows(cells[0]) and not any(words.names_rows(r[0]) for _, r in rows[:i])
        if numbers and not heads and (named or (full and not texts)):
            return rows[:i] if named else []
        named |= full and bool(texts or heads)
    return rows[:-1] if named else []


def _header_score(row: Row, numeric: list[int]) -> tuple[int, bool, int]:
    line, cells = row
    distinct = len(set(_at(cells, numeric)) - {""})
    corner = words.names_rows(cells[0]) or not cells[0]
    return distinct + (len(cells) == max(numeric, default=0)), corner, -line


def _count_titles(rows: list[Row]) -> int:
    return next((i for i, (_, cells) in enumerate(rows[:-1]) if any(cells[1:])), 0)


def _numeric_row_is_header(table: Table, rows: list[Row], numeric: list[int], width: int) -> bool:
    """Samples may be named 1, 2, 3, and then the header looks like a row of values."""
    line, cells = rows[0]
    if not numeric or not cells[0] or words.names_rows(cells[0]) or len(cells) == width - 1:
        return True
    first = _at(cells, numeric)
    nameable = len(set(first)) == len(first) > 1 and all(cell.isdigit() for cell in first)
    if not nameable or words.GENE_NAME.match(cells[0]) or words.COUNTER_ROW.fullmatch(cells[0]):
        return False
    below = [cell for _, row in rows[1:20] for cell in _at(row, numeric) if is_number(cell)]
    if sum(not cell.isdigit() for cell in below) > len(below) / 2:
        return True
    raise AmbiguousInput(
        f"Row {line} of {table.name} holds only numbers after {cells[0]!r}. Is it the header?",
        [
            Choice("It names the columns", {"header_row": line}),
            Choice("It holds values", {"header_row": 0}),
        ],
    )


def _no_header(rows: list[Row]) -> Header:
    return Header([""] * _usual_width(rows), 0, rows[0][0])


def _at(cells: list[str], columns: list[int]) -> list[str]:
    return [cells[column] for column in columns if column < len(cells)]


def _spread(cells: list[str], width: int) -> list[str]:
    """A merged cell above several columns is stored in the first of them."""
    spread = cells + [""] * (width - len(cells))
    for i in range(2, width):
        spread[i] = spread[i] or spread[i - 1]
    return spread
