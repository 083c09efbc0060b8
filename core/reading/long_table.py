"""Long tables as matrices: DIA-NN, Spectronaut, Olink, MSstats and any tidy table."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from core.common.errors import InputError
from core.common.read_options import NO_COLUMN, SEPARATORS, AmbiguousInput, Choice, ReadOptions
from core.common.wording import listed
from core.reading import vocabulary as words
from core.reading.coded import Coded, CodedRows, read_columns
from core.reading.header import Header
from core.reading.layout import column_titles
from core.reading.long_layout import (
    FEATURES,
    QUANTITIES,
    SAMPLES,
    LongLayout,
    long_layout,
    rank,
)
from core.reading.matrix import Matrix, clipped
from core.reading.numbers import PLAIN, NumberStyle, decimal_mark, is_number, is_text
from core.reading.pivot import pivot, stacked
from core.reading.rows import wrong_length
from core.reading.tables import Table

# A column that only this program writes, by its key.
PROGRAMS = {
    "pgmaxlfq": "DIA-NN",
    "precursorquantity": "DIA-NN",
    "rfilename": "Spectronaut",
    "npx": "Olink",
    "isotopelabeltype": "MSstats",
    "rawfile": "MaxQuant",
}
ZERO_IS_MISSING = ("DIA-NN", "Spectronaut", "MSstats", "MaxQuant")
OLINK_CONTROL = re.compile(r"(?i)((negative|plate|sample)[_ ])?control|(ext|inc|amp|det)_ctrl")
WIDEST, NARROW = 300, 30


def names_samples(header: Header) -> bool:
    return any(rank(words.key(name), SAMPLES) is not None for name in header.names[:WIDEST])


def read_long(
    table: Table, header: Header, options: ReadOptions, sheet_names: set[str]
) -> Matrix | None:
    """The matrix, or None if the table is not long."""
    positions = _columns_to_read(table, header, options)
    rows = read_columns(table, header, positions) if positions else None
    if rows is None:
        return None
    notes: list[str] = []
    program = next((PROGRAMS[c.key] for c in rows.columns if c.key in PROGRAMS), "")
    rows = rows.without(_unwanted_rows(rows.columns, program, notes))
    layout = long_layout(table.name, rows.columns, options, sheet_names)
    if layout and (unnamed := _unnamed_rows(layout)).any():
        notes.append(f"Rows that name no gene or no sample were left out: {unnamed.sum():,}.")
        rows = rows.without(unnamed)
        layout = long_layout(table.name, rows.columns, options, sheet_names)
    if layout is None:
        if options.sample_columns:
            raise InputError(
                f"{table.name} does not list each gene once for each of "
                f"{listed(options.sample_columns)}, beside a column of numbers."
            )
        return None
    quantities = layout.quantities if layout.replicated else layout.quantities[:1]
    used = (layout.feature, *layout.samples, *quantities)
    last = max(positions[rows.columns.index(column)] for column in used)
    _check_lengths(table.name, rows, 0 if options.pad_rows else last + 1, len(header.names))
    some = quantities[0].levels[:2000].to_pylist()
    style = NumberStyle(options.decimal or decimal_mark(some, table.separator), options.missing)
    values = np.array([_numbers(table.name, column, rows.lines, style) for column in quantities])
    if program in ZERO_IS_MISSING and (values == 0).any():
        values[values == 0] = np.nan
        notes.append(f"{program} writes 0 for not quantified; read as missing.")
    columns = rows.columns
    if layout.replicated:
        layout, columns = stacked(layout, columns)
    matrix = pivot(table.name, layout, columns, values.ravel(), options, notes)
    matrix.format = f"a long {program} report" if program else "a long table"
    matrix.details = {
        "layer": layout.quantities[0].title,
        "layers": sorted(column.title for column in layout.quantities),
        "separator": {mark: name for name, mark in SEPARATORS.items()}.get(table.separator, ""),
        "legacy_encoding": not table.encoding.startswith("utf"),
        "decimal": style.decimal or "point",
    }
    return matrix.oriented(options.orientation)


def _columns_to_read(table: Table, header: Header, options: ReadOptions) -> list[int]:
    """None if the first rows already show a matrix, which spares most files a second pass."""
    names, rows = header.names, [cells for _, cells in table.sample(header.first_line)]
    if not 3 <= len(names) <= WIDEST or options.sample_columns == (NO_COLUMN,):
        return []
    keys = [words.key(name) for name in names]
    cells = [{row[i] for row in rows if i < len(row)} for i in range(len(names))]
    worded = {i for i, some in enumerate(cells) if any(map(is_text, list(some)[:5]))}
    numeric = {i for i, some in enumerate(cells) if i not in worded and any(map(is_number, some))}
    measured = {i for i, key in enumerate(keys) if rank(key, QUANTITIES) is not None}
    named = {i for i, key in enumerate(keys) if rank(key, (*SAMPLES, *FEATURES)) is not None}
    both = names_samples(header) and any(rank(key, FEATURES) is not None for key in keys)
    few = len(numeric) <= 8 and (len(worded | named) >= 2 or len(names) == 3)
    if not (both or few or options.sample_columns or (measured and len(worded | named) >= 2)):
        return []
    if len(names) <= NARROW or not measured:
        return list(range(len(names)))
    # A search engine's report has dozens of scores for each row, which describe no gene or sample.
    asked = {options.layer, options.identifier, *options.sample_columns, *options.value_columns}
    scores = {i for i in numeric - measured - named if 2 * len(cells[i]) > len(rows)}
    return [i for i, title in enumerate(column_titles(names)) if i not in scores or title in asked]


def _unwanted_rows(columns: list[Coded], program: str, notes: list[str]) -> np.ndarray:
    unwanted = np.zeros(len(columns[0].codes), bool)
    for column in columns:
        if words.FLAG.fullmatch(column.key):
            marks, what = words.FLAGGED, "decoys and contaminants"
        elif program == "Olink" and column.key in ("sampletype", "assaytype"):
            marks = tuple(filter(OLINK_CONTROL.fullmatch, column.texts))
            # In a user's own column, "control" is a class of sample beside "case".
            if not {"sample", "assay"} & {text.lower() for text in column.texts}:
                continue
            what = f"Olink's controls ({listed(marks)})"
        else:
            continue
        if (marked := column.holds(marks)).any():
            notes.append(f"Rows of {what} were left out: {marked.sum():,}.")
            unwanted |= marked
    return unwanted


def _unnamed_rows(layout: LongLayout) -> np.ndarray:
    """Totals and the like, and the header again where files were joined end to end."""
    feature, sample = layout.feature, layout.samples[0]
    return feature.holds(("", feature.title)) | sample.holds(("", sample.title))


def _check_lengths(name: str, rows: CodedRows, least: int, width: int) -> None:
    if (wrong := (rows.lengths > width) | (rows.lengths < least)).any():
        line, length = rows.lines[wrong][0], rows.lengths[wrong][0]
        raise wrong_length(f"Row {line} of {name}", length, width)


def _numbers(name: str, column: Coded, lines: np.ndarray, style: NumberStyle) -> np.ndarray:
    levels, parsed = column.levels, np.full(len(column), np.inf)
    if style.decimal != "comma":
        plain = pc.match_substring_regex(levels, f"^{PLAIN}$")
        parsed[plain.to_numpy(zero_copy_only=False)] = levels.filter(plain).cast(pa.float64())
    odd = np.flatnonzero(np.isinf(parsed))
    for level, text in zip(odd, levels.take(odd).to_pylist(), strict=True):
        value = style.parse(text)
        if value is None or np.isinf(value):
            raise AmbiguousInput(
                f"Row {lines[column.first_rows[level]]}, column {clipped(column.title)} of {name} "
                f"holds {clipped(text)!r}, which is not a finite number. Correct the file, or say "
                "how to read it.",
                [Choice(f"Read {clipped(text)} as missing", {"missing": [*style.missing, text]})],
            )
        parsed[level] = value
    codes = [NumberStyle(style.decimal or "point").parse(text) for text in style.missing]
    parsed[np.isin(parsed, [code for code in codes if code is not None])] = np.nan
    return parsed[column.codes]
