"""Read counts: featureCounts, and the programs that write one file per sample."""

import re

import numpy as np
import pandas as pd

from core.common.errors import InputError
from core.common.read_options import STRANDS, ReadOptions
from core.common.wording import listed
from core.reading import vocabulary as words
from core.reading.header import Header
from core.reading.layout import Layout
from core.reading.load import load
from core.reading.matrix import Matrix, require_size, unique_names
from core.reading.names import short_names
from core.reading.numbers import is_number, is_text
from core.reading.tables import Row, Table

ANY_PROGRAM = "one sample per file"
FEATURECOUNTS = ["geneid", "chr", "start", "end", "strand", "length"]
# The columns that identify a program's per-sample file; the last holds the counts.
QUANTIFIERS = {
    "salmon": ("name", "effectivelength", "numreads"),
    "kallisto": ("targetid", "efflength", "estcounts"),
    "RSEM": ("effectivelength", "expectedcount"),
    "StringTie": ("geneid", "reference", "coverage", "tpm"),
    "Cufflinks": ("trackingid", "fpkmconflo", "fpkm"),
}


def is_count_summary(table: Table) -> bool:
    return any(cells[0].startswith("Unassigned_") for _, cells in table.head[:5])


def refuse_count_summary(table: Table) -> Layout:
    raise InputError(
        f"{table.name} is the summary that featureCounts writes: totals of assigned and unassigned "
        "reads, not genes. Use the counts file beside it, whose name lacks .summary."
    )


def featurecounts_layout(header: Header) -> Layout | None:
    keys = [words.key(name) for name in header.names]
    if keys[:6] != FEATURECOUNTS:
        return None
    extra = [i for i in range(6, len(keys)) if words.describes_genes(header.names[i])]
    values = [i for i in range(6, len(keys)) if keys[i] and i not in extra]
    notes = ["Chr, Start, End, Strand and Length describe genes and are not samples."]
    return Layout(
        "featureCounts", header.names, header.first_line, 0, values, [5, *extra], notes=notes
    )


def single_sample_layout(table: Table, options: ReadOptions) -> Layout | None:
    """The layout of a file that holds one sample's counts, or None for any other table."""
    rows = [row for row in table.head if not row[1][0].startswith("#")]
    if len(rows) < 2:
        return None
    line, first = rows[0]
    keys = [words.key(cell) for cell in first[:16]]
    if any(map(words.SAMPLE_HEADER.fullmatch, keys)):
        return None
    for program, columns in QUANTIFIERS.items():
        if set(columns) <= set(keys):
            return Layout(program, first, line + 1, 0, [keys.index(columns[-1])])
    if keys[:6] == FEATURECOUNTS and len(first) == 7:
        return Layout("featureCounts", first, line + 1, 0, [6], [5])
    if any(cells[0] == "N_unmapped" for _, cells in rows[:2]):
        if first[0] == "N_unmapped" and len(first) == 4:
            return _star_layout(["gene", *STRANDS], line, [1, 2, 3], options)
        if "strandedfirst" in keys and "unstranded" in keys:
            start = keys.index("unstranded")
            return _star_layout(first, line + 1, [start, start + 1, start + 2], options)
    return _counts_last_layout(table, rows)


def lists_transcripts(table: Table, layout: Layout) -> bool:
    """Whether this is the transcript file of a program that also writes one for genes."""
    if layout.format == "RSEM":
        return words.key(layout.names[0]) == "transcriptid"
    base = table.name.rpartition("/")[2]
    return layout.format in ("salmon", "Cufflinks") and "genes" not in base


def _star_layout(names: list[str], line: int, strands: list[int], options: ReadOptions) -> Layout:
    strand = options.strand or STRANDS[0]
    notes = [f"STAR counts each sample three ways; the {strand} counts were used."]
    values, annotations = [strands[STRANDS.index(strand)]], list(range(1, strands[0]))
    return Layout("STAR", names, line, 0, values, annotations, notes=notes)


def _counts_last_layout(table: Table, rows: list[Row]) -> Layout | None:
    """Names and counts, as HTSeq writes them, with or without a header or attributes between."""
    line, first = rows[0]
    body = [cells for _, cells in rows[1:] if not words.COUNTER_ROW.fullmatch(cells[0])]
    width = len(first)
    if not 2 <= width <= 8 or not body or any(len(cells) != width for cells in body):
        return None
    if sum(is_number(cells[-1]) for cells in body) <= len(body) / 2:
        return None
    between = list(range(1, width - 1))
    headed = is_text(first[-1]) or words.names_rows(first[0])
    worded = all(
        all(is_text(cells[i] or "a") for cells in body)
        or (headed and words.describes_genes(first[i]))
        for i in between
    )
    if headed:
        return Layout(ANY_PROGRAM, first, line + 1, 0, [width - 1], between) if worded else None
    # HTSeq leaves the attributes of its summary rows blank, even those that are numbers.
    counted = not between or re.search(r"no_feature[\s,;]{2,}\d", table.ending())
    if not (worded or counted):
        return None
    symbols = [i for i in between if len({c[i] for c in body if is_text(c[i])}) > len(body) / 2]
    names = ["gene", *("symbol" if [i] == symbols[:1] else "" for i in between), "count"]
    return Layout("HTSeq" if counted else ANY_PROGRAM, names, line, 0, [width - 1], between)


def merge_samples(parts: list[tuple[Table, Layout]], options: ReadOptions) -> Matrix:
    """One sample from each table, named after its file, with genes matched by name."""
    names = short_names([table.name for table, _ in parts])
    plain = ReadOptions(decimal=options.decimal, missing=options.missing, pad_rows=options.pad_rows)
    merged = load(*parts[0], plain)
    shape = len(parts), len(merged.genes)
    require_size("The set of files", *shape, needed_bytes=8 * shape[0] * shape[1])
    X = np.empty(shape)
    X[0] = merged.X[0]
    for row, (table, layout) in enumerate(parts[1:], 1):
        one = load(table, layout, plain)
        same = one.genes == merged.genes
        X[row] = one.X[0] if same else _aligned(one, merged.genes, table.name, parts[0][0].name)
    merged.X, merged.samples, merged.obs = X, names, {}
    merged.details = {"files": [table.name for table, _ in parts]}
    return merged


def _aligned(one: Matrix, genes: list[str], name: str, first_name: str) -> np.ndarray:
    ours, theirs = unique_names(genes), unique_names(one.genes)
    if differing := sorted(set(ours) ^ set(theirs)):
        raise InputError(
            f"{name} and {first_name} list different genes ({len(theirs):,} and {len(ours):,}; "
            f"only one has {listed(differing, 3)}). One is truncated, or they were counted "
            "against different annotations."
        )
    return one.X[0, pd.Index(theirs).get_indexer(pd.Index(ours))]
