"""From the rows of a long table to a matrix, with what they say of its samples and genes."""

import re
from dataclasses import replace

import numpy as np
import pyarrow as pa

from core.common.read_options import AmbiguousInput, Choice, ReadOptions
from core.common.wording import listed
from core.reading.annotation import gene_column, gene_columns, sheet_column
from core.reading.coded import Coded
from core.reading.long_layout import PART, LongLayout
from core.reading.matrix import Matrix, require_size
from core.reading.names import folded, shortened_paths


def pivot(
    name: str,
    layout: LongLayout,
    columns: list[Coded],
    values: np.ndarray,
    options: ReadOptions,
    notes: list[str],
) -> Matrix:
    feature, quantity = layout.feature, layout.quantities[0]
    sample, names = _samples(layout.samples)
    require_size(name, len(sample), len(feature), 32 * len(sample) * len(feature))
    notes.append(
        f"Each row gives the {quantity.title} of one {feature.title} in one "
        f"{listed(column.title for column in layout.samples)}."
    )
    X = np.full((len(sample), len(feature)), np.nan)
    if _omits_zeros(quantity, values) and len(values) < X.size:
        X[:] = 0
        notes.append("The counts include no zero, so genes absent from a sample were read as 0.")
    rows = np.flatnonzero(~np.isnan(values))
    places, values = sample.codes[rows] * np.int64(len(feature)) + feature.codes[rows], values[rows]
    X.flat[places] = values
    if (differing := X.flat[places] != values).any():
        if options.combine is None:
            row = rows[differing.argmax()]
            where = f"{feature.texts[feature.codes[row]]} in {names[sample.codes[row]]}"
            raise _which_summary(name, where, layout, columns)
        totals, counts = np.bincount(places, values), np.bincount(places)
        X.flat[places] = totals[places] / (counts[places] if options.combine == "mean" else 1)
        notes.append(f"Repeated rows were combined by their {options.combine}.")
    matrix = Matrix(X, names, feature.texts, "", notes=notes, finite=True)
    for column in columns:
        if column in (feature, quantity) or [column] == layout.samples:
            continue
        if len(column) <= 2 * len(sample) and not sample.determines(column):
            column = column.respelled(lambda text: folded(text).rstrip("."))
        if len(column) > 1 and sample.determines(column):
            title = column.title.removeprefix("R.")
            matrix.obs[title] = sheet_column(title, column.at(sample.first_rows), notes)
        elif len(column) > 1 and feature.determines(column) and column not in layout.quantities:
            title = "symbol" if column.key == "assay" else column.title
            matrix.var[title] = gene_column(column.at(feature.first_rows))
    matrix.var = gene_columns(matrix.var)
    return matrix


def stacked(layout: LongLayout, columns: list[Coded]) -> tuple[LongLayout, list[Coded]]:
    """The table with its replicates one below the other, and a column that names them."""
    titles, rows = [column.title for column in layout.quantities], len(layout.feature.codes)
    tiled = {
        column: Coded(column.title, np.tile(column.codes, len(titles)), column.levels)
        for column in columns
        if column not in layout.quantities
    }
    replicate = Coded("replicate", np.repeat(np.arange(len(titles)), rows), pa.array(titles))
    samples, value = [tiled[layout.samples[0]], replicate], replace(replicate, title="value")
    return LongLayout(tiled[layout.feature], samples, [value]), [*tiled.values(), replicate]


def _samples(columns: list[Coded]) -> tuple[Coded, list[str]]:
    """Each row's sample, and their names. A name grows only where it would otherwise repeat."""
    first = sample = columns[0]
    for column in columns[1:]:
        sample = sample.crossed(column)
    codes = first.codes[sample.first_rows]
    shared, stems = np.bincount(codes) > 1, shortened_paths(first.texts)
    endings = [column.at(sample.first_rows) for column in columns[1:]]
    return sample, [
        "_".join([stems[code], *(ending[i] for ending in endings if shared[code])])
        for i, code in enumerate(codes)
    ]


def _omits_zeros(quantity: Coded, values: np.ndarray) -> bool:
    """Whether these are counts in sparse form, as single-cell programs list them."""
    counted = re.search(r"count|reads|umi", quantity.key) is not None
    return counted and values.min() == 1 and bool((values % 1 == 0).all())


def _which_summary(
    name: str, where: str, layout: LongLayout, columns: list[Coded]
) -> AmbiguousInput:
    parts = [c for c in columns if PART.fullmatch(c.key) and len(c) > len(layout.feature)]
    return AmbiguousInput(
        f"{name} gives several different values of {layout.quantities[0].title} for {where}. How "
        "should such rows be combined?",
        [
            Choice("Add them up, as for peptides or transcripts", {"combine": "sum"}),
            Choice("Average them, as for repeats or logarithms", {"combine": "mean"}),
            *(
                Choice(f"Keep each {part.title} apart", {"identifier": part.title})
                for part in parts
                if part not in layout.quantities
            ),
        ][:5],
    )
