"""The Broad Institute's formats: GCT and RES matrices, CLS labels and GMT gene sets."""

import re
from itertools import islice

from core.common.errors import InputError
from core.common.read_options import AmbiguousInput, Choice
from core.common.wording import listed
from core.reading.layout import Layout
from core.reading.tables import Table
from core.reading.text import TextTable


def is_gct(table: Table) -> bool:
    return bool(re.fullmatch(r"#1[.,][23]", table.head[0][1][0]))


def gct_layout(table: Table) -> Layout:
    sizes = " ".join(table.head[1][1]).split() if len(table.head) > 2 else []
    if len(sizes) not in (2, 4) or not all(size.isdecimal() for size in sizes):
        raise InputError(f"{table.name} is a GCT file, but its size line or header is absent.")
    rows, samples, row_fields, column_fields = [*map(int, sizes), 1, 0][:4]
    line, names = table.head[2]
    while not names[-1]:
        names = names[:-1]
    if len(names) != 1 + row_fields + samples:
        raise InputError(
            f"{table.name} declares {samples:,} samples, but its header names "
            f"{len(names) - 1 - row_fields:,}. Correct the size line (row {table.head[1][0]})."
        )
    below = (row for row in table.rows() if row[0] > line and any(row[1]))
    described = list(islice(below, min(column_fields, 10_000)))
    layout = Layout(
        f"GCT 1.{len(sizes) // 2 + 1}",
        names,
        first_line=(described[-1][0] if described else line) + 1,
        identifier=0,
        values=list(range(1 + row_fields, len(names))),
        annotations=list(range(1, 1 + row_fields)),
        declared_rows=rows,
    )
    # In metadata, and only there, -666 stands for a missing entry.
    layout.label_rows = [["" if c == "-666" else c.strip() for c in row] for _, row in described]
    return layout


def is_res(table: Table) -> bool:
    cells = table.head[0][1]
    return [cell.lower() for cell in cells[:2]] == ["description", "accession"] and not any(
        cells[3::2]
    )


def res_layout(table: Table) -> Layout:
    names = table.head[0][1]
    names = names + [""] * (len(names) % 2)
    counts = [(n, row[0]) for n, row in table.head[1:3] if row[0].isdecimal() and not any(row[1:])]
    if not counts:
        raise InputError(f"{table.name} is a RES file, but row 3 does not give its row count.")
    line, count = counts[0]
    values = [i for i in range(2, len(names), 2) if names[i]]
    notes = ["The present, marginal and absent calls were left out."]
    return Layout("RES", names, line + 1, 1, values, [0], declared_rows=int(count), notes=notes)


def is_cls(table: TextTable) -> bool:
    first, second = [*_words(table, 2), [], []][:2]
    sized = len(first) == 3 and all(word.isdecimal() for word in first) and first[2] == "1"
    return first == ["#numeric"] or (sized and bool(second) and second[0].startswith("#"))


def read_cls(table: TextTable, samples: int) -> dict[str, list[str]]:
    """Labels by position: a column called class, or one column per numeric profile."""
    first, *rest = _words(table, 100_000)
    if first == ["#numeric"]:
        pairs = zip(rest[::2], rest[1::2], strict=False)
        columns = {" ".join(name).lstrip("# "): cells for name, cells in pairs}
    else:
        names = " ".join(rest[0]).lstrip("#").split()
        labels = [word for line in rest[1:] for word in line]
        if int(first[0]) != len(labels):
            raise InputError(f"{table.name} declares {first[0]} labels but holds {len(labels)}.")
        columns = {"class": _class_names(table.name, labels, names, table.options.class_order)}
    for cells in columns.values():
        if len(cells) != samples:
            raise InputError(
                f"{table.name} has {len(cells)} labels, but the matrix has {samples} samples. CLS "
                "labels are matched by position, so use the file made for this matrix."
            )
    return columns


def _class_names(file: str, labels: list[str], names: list[str], order: str | None) -> list[str]:
    used = list(dict.fromkeys(labels))
    if set(used) <= set(names):
        return labels
    if len(used) > len(names):
        raise InputError(f"{file} names {len(names)} classes but uses {listed(used)}.")
    by_appearance = dict(zip(used, names, strict=False))
    numberings = ({str(i): name for i, name in enumerate(names, start)} for start in (0, 1))
    by_code = next((codes for codes in numberings if set(used) <= set(codes)), by_appearance)
    # GenePattern lists the names in the order of the codes, and GSEA as they first appear.
    readings = {"code": by_code, "appearance": by_appearance}
    differing = [label for label in used if by_code[label] != by_appearance[label]]
    if differing and order is None:
        code = differing[0]
        raise AmbiguousInput(
            f"Which class does {code} stand for in {file}? Programs read it differently.",
            [
                Choice(f"{code} is {readings[way][code]}, as in {program}", {"class_order": way})
                for way, program in (("code", "GenePattern"), ("appearance", "GSEA"))
            ],
        )
    return [readings[order or "code"][label] for label in labels]


def is_gmt(table: TextTable) -> bool:
    rows = [line.split("\t") for line in islice(table.lines(), 3)]
    linked = bool(rows) and all(len(row) > 2 and row[1].startswith("http") for row in rows)
    return linked or table.name.lower().endswith(".gmt")


def read_gmt(table: TextTable) -> dict[str, list[str]]:
    sets: dict[str, list[str]] = {}
    for line in table.lines():
        name, *cells = (cell.strip().strip('"') for cell in line.split("\t"))
        # Enrichr may follow each gene with a weight.
        if genes := [re.sub(r",[\d.]+$", "", gene) for gene in cells[1:] if gene]:
            sets[name] = list(dict.fromkeys([*sets.get(name, ()), *genes]))
    if not sets:
        raise InputError(
            f"{table.name} holds no gene sets. Each line of a GMT file has a name, a description "
            "and then genes, separated by tabs."
        )
    return sets


def _words(table: TextTable, lines: int) -> list[list[str]]:
    return [line.split() for line in islice(filter(str.strip, table.lines()), lines)]
