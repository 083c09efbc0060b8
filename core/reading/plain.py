"""The layout of a table that no program's signature identifies."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from core.common.errors import InputError
from core.common.read_options import GENES_IN_ROWS, ReadOptions
from core.common.wording import listed
from core.reading import vocabulary as words
from core.reading.header import Header
from core.reading.layout import Layout, column_titles
from core.reading.numbers import is_number, is_text
from core.reading.orientation import choose_orientation
from core.reading.quantities import quantities_by_sample
from core.reading.refusals import refuse_sample_sheet
from core.reading.tables import Table

END = 2000


@dataclass(frozen=True)
class Column:
    """A column's name and its first cells."""

    name: str
    cells: tuple[str, ...]

    @cached_property
    def numeric(self) -> bool:
        """A few words among numbers are a fault to report, not a reason to drop a sample."""
        if is_number(self.cells[0]) and is_number(self.cells[-1]):
            return True
        return sum(map(is_number, self.cells)) >= sum(map(is_text, self.cells))

    @cached_property
    def distinct(self) -> bool:
        return len(set(self.cells)) > 0.8 * len(self.cells)

    @cached_property
    def whole(self) -> bool:
        return all(cell.isdigit() for cell in self.cells if cell)

    @cached_property
    def counts_up(self) -> bool:
        """Whether the cells are row numbers, as R and pandas write them."""
        start = int(self.cells[0] != "0")
        return self.cells == tuple(map(str, range(start, start + len(self.cells))))


def _first_cells(table: Table, header: Header) -> list[Column]:
    rows = [cells for _, cells in table.sample(header.first_line)]
    if not rows:
        raise InputError(f"{table.name} has a header but no expression values. Export it again.")
    width = len(header.names)
    kept = [row for row in rows if any(row[1:]) and not words.LABEL.fullmatch(row[0].lower())]
    padded = [row + [""] * (width - len(row)) for row in kept or rows]
    columns = [Column("measured", ("0.5",))] * width
    for i in _ends(range(width)):
        columns[i] = Column(header.names[i], tuple(row[i] for row in padded))
    return columns


def _ends(positions: Sequence[int]) -> Sequence[int]:
    """In a very wide table annotation stands at either end, so the middle is taken as measured."""
    return positions if len(positions) <= 2 * END else [*positions[:END], *positions[-END:]]


def plain_layout(
    table: Table, header: Header, options: ReadOptions, sheet_names: set[str]
) -> Layout:
    columns = _first_cells(table, header)
    titles = column_titles(header.names)
    chosen = titles.index(options.identifier) if options.identifier in titles else None
    identifier = _identifier(columns) if chosen is None else chosen
    others = [i for i in range(len(columns)) if i != identifier]
    numeric = [
        i for i in others if columns[i].numeric and (columns[i].name or any(columns[i].cells))
    ]
    text = [i for i in others if not columns[i].numeric]
    spoilt = {
        i
        for i in text
        if numeric and numeric[0] < i < numeric[-1] and _is_corrupt_sample(columns[i])
    }
    numeric, text = sorted([*numeric, *spoilt]), [i for i in text if i not in spoilt]
    _refuse_other_tables(table, [columns[i].name for i in numeric], options)
    if not (options.value_columns or options.orientation):
        rows = Column("", ()) if identifier is None else columns[identifier]
        numbers, texts = ([columns[i].name for i in part] for part in (numeric, text))
        refuse_sample_sheet(table.name, rows.name, rows.cells, numbers, texts)

    layout = Layout("a plain table", header.names, header.first_line, identifier, numeric)
    layout.label_rows = header.label_rows
    layout.orientation = options.orientation or choose_orientation(
        table, layout, [column.cells for column in columns], text, sheet_names
    )
    aside = _not_measurements(columns, numeric, layout.orientation)
    layout.annotations = text
    layout.set_aside(aside, options)
    named = {i: header.names[i] for i in layout.values}
    if len(named) <= 2 * END and (quantities := quantities_by_sample(named)):
        layout.choose_quantity(quantities, options.layer)
        rest = named.keys() - {i for columns in quantities.values() for i in columns}
        layout.values = sorted({*layout.values} | rest)
    if header.label_rows:
        names = [row[0] or "group" for row in header.label_rows]
        layout.notes.append(f"Rows read as labels of the columns: {listed(names)}.")
    if header.skipped:
        layout.notes.append(f"Title rows were skipped: {listed([*map(str, header.skipped)])}.")
    if not header.line:
        layout.notes.append("The table has no header row.")
    return layout


def _identifier(columns: list[Column]) -> int | None:
    first = columns[0]
    if not first.name and not any(first.cells) and len(columns) > 2:
        rest = _identifier(columns[1:]) if columns[1].name or any(columns[1].cells) else None
        return None if rest is None else rest + 1
    texts = [i for i, column in enumerate(columns) if not column.numeric]
    named = [i for i in texts if words.names_rows(columns[i].name)]
    distinct = [i for i in texts if columns[i].distinct and not _is_label(columns[i])]
    if not first.numeric:
        unlikely = _is_label(first) or words.DESCRIPTION.fullmatch(words.key(first.name))
        if words.names_rows(first.name) or not first.name:
            return 0
        if named and (unlikely or not first.distinct or named[0] == len(columns) - 1):
            return named[0]
        return next(iter(distinct), None) if _is_label(first) else 0
    if first.counts_up and not words.GENE_HEADER.fullmatch(words.key(first.name)):
        next_names = 1 in named or (1 in distinct and words.names_rows(first.name or "id"))
        if next_names:
            return 1
    if words.names_rows(first.name) or (not first.name and any(c.name for c in columns)):
        return 0
    stems = {re.sub(r"\d+", "", column.name) for column in columns[1:END]}
    if named or _is_label(first):
        return next(iter(named or distinct), None)
    if first.whole and first.distinct and re.sub(r"\d+", "", first.name) not in stems:
        return 0
    return next(iter(distinct), None)


def _is_label(column: Column) -> bool:
    repeats = len(set(column.cells)) < len(column.cells)
    return repeats and bool(words.LABEL.fullmatch(words.key(column.name)))


def _is_corrupt_sample(column: Column) -> bool:
    """Mostly text, yet with numbers and a name like a sample's: a fault, and not annotation."""
    described = words.describes_genes(column.name) or words.describes_samples(column.name)
    return not described and 5 * sum(map(is_number, column.cells)) >= len(column.cells)


def _not_measurements(columns: list[Column], numeric: list[int], orientation: str) -> set[int]:
    """Numeric columns that describe the rows, such as a gene's length or a patient's age."""
    describes = words.describes_genes if orientation == GENES_IN_ROWS else words.describes_samples
    numeric = list(_ends(numeric))
    aside = {i for i in numeric if describes(columns[i].name)}
    if orientation == GENES_IN_ROWS:
        tests = {i for i in numeric if words.hints_at_statistic(columns[i].name)}
        # A table of nothing but log ratios has them for its samples.
        aside |= tests if len({*numeric} - aside - tests) >= 2 else set()
        means = {i for i in numeric if words.has_word(words.SUMMARY_WORD, columns[i].name)}
        aside |= means if len(means) < len({*numeric} - aside - means) else set()
    ending_in_id = {
        i for i in numeric if re.search(r"([a-z\W_]ID|[\W_]id|[a-z]Id)s?$", columns[i].name)
    }
    if 2 * len(ending_in_id) < len(numeric):
        aside |= ending_in_id
    if numeric and numeric[0] == 0 and not columns[0].name and columns[0].counts_up:
        aside.add(0)
    rest = [i for i in numeric if i not in aside]
    if len(rest) > 2 and _is_second_identifier(columns[rest[0]], [columns[i] for i in rest[1:20]]):
        aside.add(rest[0])
    return aside


def _is_second_identifier(column: Column, others: list[Column]) -> bool:
    """Distinct whole numbers ahead of columns that are all unlike them, in name and in kind."""
    cells = [cell for cell in column.cells if cell]
    if not column.whole or len(set(cells)) < max(len(cells), 8) or "0" in cells:
        return False
    if re.sub(r"\d+", "", column.name) in {re.sub(r"\d+", "", other.name) for other in others}:
        return False

    def ascending(one: Column) -> bool:
        return list(one.cells) == sorted(one.cells, key=lambda cell: (len(cell), cell))

    fractions = all(any(not c.isdigit() and is_number(c) for c in o.cells) for o in others)
    return fractions or (column.counts_up and not any(map(ascending, others)))


def _refuse_other_tables(table: Table, numeric: list[str], options: ReadOptions) -> None:
    if options.value_columns:
        return
    if not numeric:
        raise InputError(
            f"{table.name} is not an expression matrix: it has no column of numbers. If it is a "
            "sample sheet, add it together with the matrix that it describes."
        )
    if len(numeric) > 200:
        return
    statistics = [name for name in numeric if _is_statistic(name)]
    rest = [
        name
        for name in numeric
        if not (_is_statistic(name) or words.describes_genes(name))
        and not words.WEAK_STATISTIC.fullmatch(words.key(name))
    ]
    if len(statistics) >= 2 and len(rest) < 3:
        raise InputError(
            f"{table.name} holds differential expression results: its columns "
            f"({listed(statistics)}) are statistics, not samples. Use the table of counts or "
            "normalised values that the analysis started from."
        )


def _is_statistic(name: str) -> bool:
    return bool(words.STATISTIC.fullmatch(words.key(name)))
