"""Finding the header and the columns of a sample sheet or gene table, given the names to expect."""

from dataclasses import dataclass
from itertools import islice, zip_longest

from core.common.errors import InputError
from core.common.formulas import unguarded
from core.common.limits import limit
from core.reading import vocabulary as words
from core.reading.cells import tidy
from core.reading.formats import geo
from core.reading.layout import column_titles
from core.reading.matrix import unique_names
from core.reading.names import loose_name
from core.reading.tables import Table

# Enough of a column to see whether it holds names.
CELLS_TRIED = 20_000


@dataclass
class Sheet:
    name: str
    columns: dict[str, list[str]]

    @property
    def length(self) -> int:
        return len(next(iter(self.columns.values()), ()))


def sheet_rows(table: Table) -> list[list[str]]:
    if geo.is_series_matrix(table):
        return geo.series_sheet(table)
    most = 2 * max(limit("samples"), limit("features"))
    rows = [[unguarded(tidy(c)) for c in cells] for _, cells in islice(table.rows(), most + 1)]
    if len(rows) > most:
        raise InputError(f"{table.name} has over {most:,} rows, the limit for annotation.")
    return rows


def names_in(table: Table) -> set[str]:
    """The loose spelling of a sheet's first cells; none for a table about genes."""
    header = next((cells for _, cells in table.head if not cells[0].startswith("#")), [])
    titles = [words.key(cell) for cell in header]
    platform = any(words.SYMBOL.fullmatch(t) or t == "geneassignment" for t in titles)
    if platform or any(map(words.GENE_HEADER.fullmatch, titles[:4])):
        return set()
    return {loose_name(cell) for _, cells in table.head for cell in cells[:2000]}


def as_sheet(table: Table, names: list[str]) -> Sheet:
    """Find the header by where the names are. If they run along a row, turn the sheet."""
    rows = [row for row in sheet_rows(table) if any(row) and not row[0].startswith("```")]
    if not rows:
        raise InputError(f"{table.name} is empty.")
    known = set(names) if len(names) > CELLS_TRIED else {*names, *map(loose_name, names)}

    def named(cell: str) -> bool:
        return bool(cell) and (cell in known or loose_name(cell) in known)

    def count(cells: list[str] | tuple[str, ...]) -> int:
        return sum(map(named, set(cells[:2000])))

    down = list(zip_longest(*(row[:200] for row in rows[:2000]), fillvalue=""))
    across = max(rows[:20], key=count)
    if count(across) > max(1, *map(count, down)):
        below = [row for row in rows if row is not across and any(row[1:])]
        across = [""] * (max(map(len, below), default=0) == len(across) + 1) + across
        rows = [list(row) for row in zip_longest(across, *below, fillvalue="")]
        down = [tuple(across)]
    key = max(range(len(down)), key=lambda i: count(down[i]))
    first = next((i for i, cell in enumerate(down[key]) if named(cell)), None)
    header, body = _split_header(rows, key, first)
    _refuse_long_rows(table.name, header, body)
    columns = zip_longest(*body, fillvalue="")
    filled = zip(column_titles(header), header, columns, strict=False)
    return Sheet(
        table.name, {title: list(cells) for title, name, cells in filled if name or any(cells)}
    )


def bare_labels(table: Table, samples: int) -> Sheet | None:
    """A line of labels for each sample, with neither names nor a header; else None."""
    rows = [row for row in sheet_rows(table) if any(row)]
    if len(rows) != samples:
        return None
    rows = [[" ".join(row)] for row in rows] if table.separator == " " else rows
    columns = [list(cells) for cells in zip_longest(*rows, fillvalue="") if any(cells)]
    recurs = any(cells[0] and cells[0] in cells[1:] for cells in columns)
    if not recurs and (columns[1:] or words.describes_samples(columns[0][0])):
        return None
    return Sheet(
        table.name, dict(zip(unique_names(["class"] * len(columns)), columns, strict=True))
    )


def _split_header(
    rows: list[list[str]], key: int, first: int | None
) -> tuple[list[str], list[list[str]]]:
    """`first` is the first row that names a sample, in column `key`; the header is above it."""
    if first == 0:
        return ["sample" if i == key else "" for i in range(max(map(len, rows)))], rows
    width = len(rows[-1 if first is None else first])
    above = rows[: min(first or 5, 100)]
    uncommented = [i for i, row in enumerate(above) if not row[0].startswith("#")]

    def score(i: int) -> tuple[bool, int, int]:
        row = above[i]
        # A title merged over several columns counts once.
        filled = len({*row} - {""}) + (len(row) == width and not row[0] and all(row[1:]))
        return filled > 1 and any(map(words.names_rows, row[key : key + 1])), filled, -i

    at = max(uncommented or [len(above) - 1], key=score)
    body = [row for row in rows[at + 1 :] if not (row[0].startswith("#") and not any(row[1:]))]
    # R's write.table leaves out the cell above the row names.
    short = (
        len(rows[at]) == width - 1
        and all(len(row) == width for row in body)
        and any(row[-1] for row in body)
    )
    return [""] * short + rows[at], body


def _refuse_long_rows(name: str, header: list[str], body: list[list[str]]) -> None:
    for row in body:
        if any(row[len(header) :]):
            raise InputError(
                f"The row of {name} that starts with {row[0]!r} has {len(row)} cells where the "
                f"header has {len(header)}. Look for a stray separator, or quote the cell."
            )
