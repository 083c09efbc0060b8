"""Gene Expression Omnibus: series matrices and data sets in SOFT format."""

import re
from collections import defaultdict
from itertools import zip_longest

from core.common.errors import InputError
from core.common.wording import listed
from core.reading.cells import tidy
from core.reading.layout import Layout
from core.reading.tables import Table

SAMPLE_FIELDS = re.compile(r"title|source_name_ch\d|organism_ch\d|platform_id|submission_date")


def is_series_matrix(table: Table) -> bool:
    return table.head[0][1][0].lower().startswith(("!series_", "!sample_"))


def is_soft(table: Table) -> bool:
    return bool(re.match(r"(?i)\^(database|dataset|series|platform|sample)", table.head[0][1][0]))


def series_layout(table: Table) -> Layout:
    fields, line, names = _preamble(table)
    layout = Layout(
        "GEO series matrix", names, line + 1, 0, [i for i, n in enumerate(names) if i and n]
    )
    first = table.sample(line + 1)[:1]
    if not names or not first or first[0][1][0].startswith("!"):
        files = [
            cell.rsplit("/", 1)[-1]
            for name, *cells in fields
            if "supplementary_file" in name.lower()
            for cell in cells
            if cell not in ("", "NONE")
        ]
        raise InputError(
            f"{table.name} describes its samples but has no expression values, as is usual for "
            f"sequencing studies. Download the supplementary files from GEO"
            f"{f' ({listed(files, 3)})' if files else ''} and add them together with this file."
        )
    layout.label_rows = _sample_rows(fields)
    if _lacks_end(table):
        layout.notes.append(
            "The closing line of the table is absent, so the file may be cut short."
        )
        counts = {
            c for row in fields if row[0].lower() == "!sample_data_row_count" for c in row[1:]
        }
        if len(counts) == 1 and (count := counts.pop()).isdecimal():
            layout.declared_rows = int(count)
    return layout


def series_sheet(table: Table) -> list[list[str]]:
    """The samples of a series matrix as the rows of a sheet, header first."""
    fields, _, _ = _preamble(table)
    keys = [
        row for row in fields if re.fullmatch("(?i)!sample_(geo_accession|description)", row[0])
    ]
    columns = [[row[0][len("!sample_") :], *row[1:]] for row in keys] + _sample_rows(fields)
    return [list(row) for row in zip_longest(*columns, fillvalue="")]


def soft_layout(table: Table) -> Layout:
    fields, line, names = _preamble(table)
    pairs = [[part.strip() for part in row[0].partition("=")[::2]] for row in fields]
    if not names or not any(name.lower() == "^dataset" for name, _ in pairs):
        raise InputError(
            f"{table.name} is a SOFT file without a data set table. For a series (GSE), download "
            "its series matrix file from GEO instead."
        )
    values = [i for i, name in enumerate(names) if re.fullmatch(r"(?i)GSM\d+", name)]
    annotations = [i for i, name in enumerate(names) if i and name and i not in values]
    if len(names) > 1 and names[1].upper() == "IDENTIFIER" and "Gene symbol" not in names:
        names[1] = "symbol"
    layout = Layout("GEO data set (SOFT)", names, line + 1, 0, values, annotations)
    layout.label_rows = [
        [kind, *(labels.get(name, "") for name in names[1:])]
        for kind, labels in _subsets(pairs).items()
    ]
    stated = {name.lower(): value for name, value in pairs}
    count = stated.get("!dataset_feature_count", "")
    if "!dataset_table_begin" in stated and count.isdecimal() and _lacks_end(table):
        layout.declared_rows = int(count)
    return layout


def _preamble(table: Table) -> tuple[list[list[str]], int, list[str]]:
    """The descriptive rows, then the number and cells of the table's header."""
    fields: list[list[str]] = []
    for line, cells in table.rows():
        cells = [tidy(cell) for cell in cells]
        if cells and cells[0].upper() == "ID_REF":
            return fields, line, cells
        if any(cells):
            fields.append(cells)
    return fields, 0, []


def _lacks_end(table: Table) -> bool:
    return "_table_end" not in table.ending().lower()


def _sample_rows(fields: list[list[str]]) -> list[list[str]]:
    """Characteristics by their own keys, since samples may list them in different orders."""
    found: dict[str, dict[int, str]] = defaultdict(dict)
    others = []
    for name, *cells in fields:
        field = name.lower().removeprefix("!sample_")
        if field.startswith("characteristics"):
            suffix = "" if field.endswith("ch1") else f" ({field[-3:]})"
            for i, cell in enumerate(cells):
                if cell:
                    label, value = _characteristic(cell)
                    earlier = found[label + suffix].get(i)
                    found[label + suffix][i] = f"{earlier}; {value}" if earlier else value
        elif SAMPLE_FIELDS.fullmatch(field) and (field == "title" or len(set(cells)) > 1):
            others.append([field.removesuffix("_ch1"), *cells])
    width = max((max(cells) + 1 for cells in found.values()), default=0)
    return [
        [name, *(cells.get(i, "") for i in range(width))] for name, cells in found.items()
    ] + others


def _characteristic(cell: str) -> tuple[str, str]:
    label, colon, value = cell.partition(":")
    return (label.strip(), value.strip()) if colon and label else ("characteristics", cell)


def _subsets(pairs: list[list[str]]) -> dict[str, dict[str, str]]:
    """For each type of subset, the description that each sample has."""
    blocks: list[dict[str, str]] = [{}]
    for name, value in pairs:
        if name.startswith("^"):
            blocks.append({})
        blocks[-1][name.lower()] = value
    found: dict[str, dict[str, str]] = defaultdict(dict)
    for block in blocks:
        if "!subset_type" in block:
            for sample in block.get("!subset_sample_id", "").split(","):
                found[block["!subset_type"]][sample.strip()] = block.get("!subset_description", "")
    return found
