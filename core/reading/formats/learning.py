"""Formats of machine-learning tools, with samples in rows: ARFF and Orange."""

import re
from collections.abc import Iterator
from itertools import islice

from core.common.errors import InputError
from core.common.read_options import SAMPLES_IN_ROWS
from core.reading import vocabulary as words
from core.reading.layout import Layout
from core.reading.tables import Grid, Table
from core.reading.text import TextTable

ATTRIBUTE = re.compile(r"""(?i)@attribute\s+('(?:\\.|[^'])*'|"[^"]*"|[^\s{]+)\s*(.*)""")
ARFF_CELL = r"""'(?:\\.|[^'])*'|"[^"]*"|[^,\s]+"""
ORANGE_TYPE = re.compile(r"c|continuous|d|discrete|s|string|text|t|time|")
ORANGE_ROLE = re.compile(r"((class|c|meta|m|ignore|i|weight|w|\S+=.*)\s*)?")
ORANGE_FLAGS = re.compile(r"^([cmi][CDST]?|[CDST][cmi]?)#(?!\d)")


def is_arff(table: Table) -> bool:
    if not isinstance(table, TextTable):
        return False
    lines = (line.strip() for line in islice(table.lines(), 2000))
    first = next((line for line in lines if line and not line.startswith("%")), "")
    return first.lower().startswith("@relation")


def arff_table(table: TextTable) -> tuple[Table, Layout]:
    names, kinds = [], []
    lines = enumerate((line.strip() for line in table.lines()), 1)
    for number, line in lines:
        if attribute := ATTRIBUTE.match(line):
            names.append(_unquoted(attribute[1]))
            kinds.append(attribute[2])
        elif line.lower().startswith("@data") and names:
            layout = _arff_layout(names, kinds, number + 1)
            return Grid(table.name, [[]] * number + list(_arff_rows(lines, kinds))), layout
    raise InputError(f"{table.name} is an ARFF file without attributes or a @data line.")


def _arff_layout(names: list[str], kinds: list[str], first_line: int) -> Layout:
    numeric = [bool(re.match(r"(?i)numeric|real|integer", kind)) for kind in kinds]
    values = [i for i, name in enumerate(names) if numeric[i] and not words.describes_samples(name)]
    others = sorted(set(range(len(names))) - set(values))
    identifier = next((i for i in others if words.names_rows(names[i])), None)
    return Layout("ARFF", names, first_line, identifier, values, others, SAMPLES_IN_ROWS)


def _arff_rows(lines: Iterator[tuple[int, str]], kinds: list[str]) -> Iterator[list[str]]:
    # An entry absent from a sparse row is zero, or the first of the nominal values.
    zeros = [_arff_cells(k.strip("{} "))[0] if re.match(r"\{\s*[^\s,}]", k) else "0" for k in kinds]
    for _, line in lines:
        if line.startswith("{"):
            given = dict(re.findall(rf"(\d+)\s+({ARFF_CELL})", line.strip("{}")))
            yield [_unquoted(given.get(str(i), zero)) for i, zero in enumerate(zeros)]
        else:
            yield [] if line.startswith("%") else _arff_cells(line)


def _arff_cells(line: str) -> list[str]:
    cells = re.findall(ARFF_CELL, line)
    return [_unquoted(cell) for cell in cells] if "'" in line or '"' in line else cells


def _unquoted(cell: str) -> str:
    return re.sub(r"\\(.)", r"\1", cell[1:-1]) if cell[0] in "'\"" else cell


def is_orange(table: Table) -> bool:
    if len(table.head) < 3:
        return False
    line, types = table.head[1]
    known = [cell for cell in types if cell and ORANGE_TYPE.fullmatch(cell)]
    roles = _orange_roles(table)
    typed = {"c", "continuous"} & set(known) and 2 * len(known) > len(types)
    return bool(typed) and line == 2 and all(ORANGE_ROLE.fullmatch(role) for role in roles)


def orange_layout(table: Table) -> Layout:
    names = table.head[0][1]
    types, roles = (row + [""] * len(names) for row in (table.head[1][1], _orange_roles(table)))
    return _orange_layout(names, types, roles, 4)


def _orange_layout(names: list[str], types: list[str], roles: list[str], first_line: int) -> Layout:
    layout = Layout("Orange", names, first_line, None, [], orientation=SAMPLES_IN_ROWS)
    for i, (kind, role) in enumerate(zip(types[: len(names)], roles, strict=False)):
        role = "" if "=" in role.partition(" ")[0] else role[:1]
        if kind in ("s", "string", "text") and role != "c" and layout.identifier is None:
            layout.identifier = i
        elif kind in ("c", "continuous") and not role:
            layout.values.append(i)
        elif role != "i":
            layout.annotations.append(i)
    return layout


def has_orange_flags(table: Table) -> bool:
    return any(ORANGE_FLAGS.match(cell) for cell in table.head[0][1][:2] + table.head[0][1][-2:])


def flagged_orange_layout(table: Table) -> Layout:
    """Orange's one-line header, in which a name such as cD#class carries its role and type."""
    line, cells = table.head[0]
    flags = [cell.partition("#")[0] if ORANGE_FLAGS.match(cell) else "" for cell in cells]
    types = [flag.strip("cmi").lower() or "c" for flag in flags]
    names = [ORANGE_FLAGS.sub("", cell) for cell in cells]
    return _orange_layout(names, types, [flag.strip("CDST") for flag in flags], line + 1)


def _orange_roles(table: Table) -> list[str]:
    return table.head[2][1] if table.head[2][0] == 3 else []
