"""Whether the rows of a plain table are genes or samples. Shape alone does not show it."""

import numpy as np

from core.common.read_options import GENES_IN_ROWS, SAMPLES_IN_ROWS, AmbiguousInput, Choice
from core.common.wording import listed
from core.reading import vocabulary as words
from core.reading.layout import Layout
from core.reading.names import loose_name
from core.reading.numbers import NumberStyle
from core.reading.tables import Table

# Evidence adds up; positive means samples in rows, and this much settles it.
CONVINCING = 2.0


def choose_orientation(
    table: Table, layout: Layout, cells: list[tuple[str, ...]], text: list[int], sheet: set[str]
) -> str:
    """`cells` are the first cells of each column; `sheet` the loose names in the sample sheet."""
    across = [layout.names[i] for i in layout.values]
    down = () if layout.identifier is None else cells[layout.identifier]
    in_sheet = [
        sum(loose_name(name) in sheet for name in set(names[:2000]) - {""})
        for names in (across, down)
    ]
    score = _name_evidence(across, down) + _header_evidence(layout, cells, text)
    if max(in_sheet) > 2 * min(in_sheet) + 1:
        score += 6.0 if in_sheet[1] > in_sheet[0] else -6.0
    if abs(score) < 2 * CONVINCING:
        score += _value_evidence([cells[i] for i in layout.values[:200]])
        score += _shape_evidence(table, len(across))
    if score >= CONVINCING:
        return SAMPLES_IN_ROWS
    if score > 0:
        raise AmbiguousInput(
            f"Are the rows of {table.name} genes or samples? They start with "
            f"{listed(down[:3]) or 'no names'}, and the columns with {listed(across[:3])}.",
            [
                Choice("Rows are genes", {"orientation": GENES_IN_ROWS}),
                Choice("Rows are samples", {"orientation": SAMPLES_IN_ROWS}),
            ],
        )
    if score > -CONVINCING:
        layout.notes.append(
            "Little in the file shows its orientation, so rows were read as genes, as is usual. "
            "Check this."
        )
    return GENES_IN_ROWS


def _name_evidence(across: list[str], down: tuple[str, ...]) -> float:
    def gene_like(names: list[str] | tuple[str, ...]) -> float:
        # Only a few in a list of symbols belong to the families that the pattern knows.
        genes = min(1.0, 10 * words.share_matching(words.GENE_NAME, names))
        samples = words.share_matching(words.SAMPLE_NAME, names)
        return genes - (samples if samples >= 0.5 else 0.0)

    return 2.0 * (gene_like(across) - gene_like(down))


def _header_evidence(layout: Layout, cells: list[tuple[str, ...]], text: list[int]) -> float:
    corner = "" if layout.identifier is None else words.key(layout.names[layout.identifier])
    score = -2.0 * bool(layout.label_rows)
    if words.GENE_HEADER.fullmatch(corner):
        score -= 4.0
    elif words.SAMPLE_HEADER.fullmatch(corner):
        # UCSC Xena writes "sample" above its genes, meaning the header row.
        score += 1.0 if corner == "sample" else 3.0
    # Both samples and genes have a "type".
    names = [layout.names[i] for i in text if words.key(layout.names[i]) != "type"]
    if any(map(words.describes_samples, names)):
        return score + 3.0
    if any(
        words.describes_samples(layout.names[i]) for i in layout.values[:5] + layout.values[-5:]
    ):
        return score + 2.0
    if any(map(words.describes_genes, names)):
        return score - 1.5
    grouped = any(1 < len(set(cells[i])) <= len(cells[i]) / 2 for i in text)
    return score + grouped * (2.0 if len(layout.values) > len(cells[0]) else 1.5)


def _value_evidence(columns: list[tuple[str, ...]]) -> float:
    """Genes differ in level far more than samples do, unless the values were centred."""
    style = NumberStyle()
    values = np.array(
        [[style.parse(cell.replace(",", ".")) for cell in column[:50]] for column in columns], float
    )
    known = np.isfinite(values)
    if min(values.shape) < 5 or known.mean() < 0.5 or (values[known] < 0).mean() > 0.3:
        return 0.0
    logs = np.arcsinh(np.where(known, values, np.median(values[known])))
    between_columns, between_rows = logs.mean(axis=1).var(), logs.mean(axis=0).var()
    if max(between_columns, between_rows) <= 0.5 * logs.var():
        return 0.0
    return 1.5 * float(between_columns > 5 * between_rows) - 1.5 * float(
        between_rows > 5 * between_columns
    )


def _shape_evidence(table: Table, columns: int) -> float:
    rows = table.count_rows(stop_after=5 * columns + 500)
    return float(columns >= max(500, 5 * rows)) - float(rows >= max(500, 5 * columns))
