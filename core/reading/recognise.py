"""From a table to a matrix: which format it is, judged by content and never by file name."""

from collections.abc import Callable

from core.common.read_options import ReadOptions
from core.reading.formats import genepattern, geo, learning, proteomics, sequencing
from core.reading.header import Header, find_header
from core.reading.layout import Layout
from core.reading.load import load
from core.reading.long_table import names_samples, read_long
from core.reading.matrix import Matrix
from core.reading.modalities import one_modality
from core.reading.odd_columns import odd_columns
from core.reading.plain import plain_layout
from core.reading.tables import Table
from core.reading.text import TextTable

# Formats that announce themselves in their first lines.
SIGNATURES: tuple[tuple[Callable[[Table], bool], Callable[[Table], Layout]], ...] = (
    (geo.is_series_matrix, geo.series_layout),
    (geo.is_soft, geo.soft_layout),
    (genepattern.is_gct, genepattern.gct_layout),
    (genepattern.is_res, genepattern.res_layout),
    (learning.is_orange, learning.orange_layout),
    (learning.has_orange_flags, learning.flagged_orange_layout),
    (sequencing.is_count_summary, sequencing.refuse_count_summary),
)


def read_table(table: Table, options: ReadOptions, sheet_names: set[str]) -> Matrix:
    """`sheet_names` are the loose names in the sample sheet, which show the orientation."""
    if isinstance(table, TextTable) and learning.is_arff(table):
        return load(*learning.arff_table(table), options)
    layout = next((lay_out(table) for fits, lay_out in SIGNATURES if fits(table)), None)
    if layout is not None:
        return load(table, layout, options)
    header = find_header(table, options.header_row)
    matrix = _read_below(table, header, options, sheet_names)
    matrix.details["header_row"] = header.line
    return one_modality(matrix, options.layer)


def _read_below(
    table: Table, header: Header, options: ReadOptions, sheet_names: set[str]
) -> Matrix:
    known = sequencing.featurecounts_layout(header) or proteomics.protein_layout(
        header, options.layer
    )
    may_be_long = known is None or names_samples(header)
    if may_be_long and (matrix := read_long(table, header, options, sheet_names)):
        return matrix
    layout = known or plain_layout(table, header, options, sheet_names)
    matrix = load(table, layout, options)
    # A layout that picks its samples by name has none to spare, and a turned one has no columns.
    if (known and known.layer) or matrix.orientation != layout.orientation:
        return matrix
    if odd := odd_columns(table.name, matrix.X, layout, options, sheet_names):
        del matrix
        layout.set_aside(odd, options)
        matrix = load(table, layout, options)
    return matrix
