"""Which of several files or worksheets is the matrix."""

import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial

from core.common.errors import InputError
from core.common.read_options import AmbiguousInput, Choice, ReadOptions
from core.reading.formats import geo, learning, sequencing, tenx
from core.reading.formats.hdf5 import HDF5_MAGIC, read_hdf5
from core.reading.formats.matlab import read_matlab
from core.reading.inventory import Inventory, require_any
from core.reading.layout import Layout
from core.reading.matrix import Matrix
from core.reading.numbers import is_number, is_text
from core.reading.recognise import read_table
from core.reading.sheet_layout import names_in
from core.reading.tables import Table
from core.reading.text import TextTable


@dataclass
class Candidate:
    """Something that can be read as the matrix. `size` is about how many numbers it holds."""

    name: str
    read: Callable[[], Matrix]
    size: float = float("inf")
    tables: list[Table] = field(default_factory=list)
    # Another view of a better candidate's samples, which is read only on request.
    second_best: bool = False


def choose_matrix(
    found: Inventory, sheets: list[Table], options: ReadOptions
) -> tuple[Candidate, list[Candidate]]:
    """The matrix, and everything that could have been."""
    candidates = _binary_candidates(found, options) + _table_candidates(found, sheets, options)
    require_any(found, candidates, "an expression matrix; labels and gene sets need one with them")
    if options.table is None:
        offered = [candidate for candidate in candidates if not candidate.second_best]
        largest = max(offered, key=lambda candidate: candidate.size)
        rivals = [c for c in offered if c is largest or _rivals(c, largest)]
    else:
        rivals = [c for c in candidates if options.table in (c.name, c.name.partition(": ")[2])]
    if len(rivals) != 1:
        choices = [Choice(c.name, {"table": c.name}) for c in (rivals or candidates)[:30]]
        raise AmbiguousInput("Which of these is the expression matrix?", choices)
    return rivals[0], [c for c in candidates if c.size or c is rivals[0]]


def _binary_candidates(found: Inventory, options: ReadOptions) -> list[Candidate]:
    runs = [
        Candidate(t.matrix.name, partial(tenx.read_triplet, t, options)) for t in found.triplets
    ]
    # Raw and filtered matrices hold the same cells, so they are alternatives and not parts.
    if len(runs) > 1 and len({"raw" in re.split(r"[\W_]", run.name) for run in runs}) == 1:
        parts = list(runs)
        combined = Candidate(
            f"{len(parts)} runs", lambda: tenx.stack_runs({p.name: p.read() for p in parts})
        )
        runs = [combined, *(replace(part, second_best=True) for part in parts)]
    for file in found.containers:
        reader = read_hdf5 if file.start.startswith(HDF5_MAGIC) else read_matlab
        runs.append(Candidate(file.name, partial(reader, file, options)))
    return runs


def _table_candidates(
    found: Inventory, sheets: list[Table], options: ReadOptions
) -> list[Candidate]:
    def read(table: Table) -> Matrix:
        others = sheets or [other for other in found.tables if other is not table][:10]
        if isinstance(table, TextTable) and options.separator:
            table = TextTable(table.file, options)
        return read_table(table, options, set().union(*map(names_in, others)))

    alone = len(found.tables) == 1
    candidates = _per_sample_candidates(found.tables, options)
    merged = {id(table) for candidate in candidates for table in candidate.tables}
    return candidates + [
        Candidate(table.name, partial(read, table), 1 if alone else _size(table), [table])
        for table in found.tables
        if id(table) not in merged
    ]


def _per_sample_candidates(tables: list[Table], options: ReadOptions) -> list[Candidate]:
    """Files of one sample each, by program. Genes come before the same samples' transcripts."""
    alike: dict[tuple[str, str, bool], list[tuple[Table, Layout]]] = defaultdict(list)
    for table in tables:
        if layout := sequencing.single_sample_layout(table, options):
            transcripts = sequencing.lists_transcripts(table, layout)
            alike[layout.format, layout.names[0], transcripts].append((table, layout))
    candidates = []
    for (kind, _, transcripts), parts in alike.items():
        if len(parts) == 1 and kind == sequencing.ANY_PROGRAM:
            continue
        twins = [
            table
            for (program, _, level), others in alike.items()
            if program == kind and level != transcripts
            for table, _ in others
        ]
        own = [table for table, _ in parts]
        level = (" transcript" if transcripts else " gene") if twins else ""
        name = f"{len(own)} {kind}{level} files" if own[1:] else own[0].name
        read = partial(sequencing.merge_samples, parts, options)
        size = _size(own[0]) * len(own)
        candidates.append(Candidate(name, read, size, own + twins, transcripts and bool(twins)))
    return candidates


def _size(table: Table) -> float:
    if sequencing.is_count_summary(table):
        return 0
    rows = table.head
    if geo.is_series_matrix(table) or geo.is_soft(table):
        try:
            lay_out = geo.soft_layout if geo.is_soft(table) else geo.series_layout
            rows = table.sample(lay_out(table).first_line)
        except InputError:
            return 0
    elif learning.is_arff(table):
        return float("inf")
    last = [cells for _, cells in rows[-5:]]
    numbers = max((sum(map(is_number, cells[1:])) for cells in last), default=0)
    return numbers * table.count_rows(stop_after=1_000_000)


def _rivals(other: Candidate, largest: Candidate) -> bool:
    """Whether `other` is a second matrix, and not annotation of the largest."""
    if not other.tables:
        return other.size == largest.size
    rows = [cells for _, cells in other.tables[0].head]
    numbers = sum(map(is_number, rows[-1]))
    worded = sum(sum(map(is_text, cells)) > 0.6 * len(cells) for cells in rows[1:])
    if worded >= len(rows[1:]) / 4 and len(rows) < 100:
        return False
    if not other.size or numbers < max(2, 0.6 * len(rows[-1])):
        return False
    if not largest.tables:
        return numbers > 50
    header = set(largest.tables[0].head[0][1][1:])
    same_columns = len(header & set(rows[0][1:])) > len(rows[0]) / 2
    describes = len(header & {cells[0] for cells in rows[1:]}) > 1
    return same_columns or (other.size >= largest.size / 2 and not describes)
