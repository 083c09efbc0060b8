"""The file behind `group --members`: a list of names, or a table with a column of them."""

import csv
import io
from itertools import product
from pathlib import Path

import pandas as pd

from core.common.errors import InputError
from core.common.read_options import text_encoding
from core.common.wording import listed
from core.reading.matrix import damage_reported
from core.reading.sample_lists import Named, match_names
from core.reading.vocabulary import NEUTRAL_HEADER, SAMPLE_HEADER, key
from core.reading.workbooks import WORKBOOK_MAGIC

_MOST_LINES_ABOVE = 20


def read_members(path: Path, names: pd.Index) -> Named:
    """A name that matches nothing is an error: a verdict on part of the group would mislead."""
    named = match_names(_without_heading(_text(path), names), names)
    if named.unknown:
        raise InputError(
            f"{path} names samples that the study lacks: {listed(named.unknown)}. Its own are "
            f"named like {listed(names[:3])}. Give one name a line, or a column headed “sample”."
        )
    return named


def _text(path: Path) -> str:
    # Read once, since the path may be a pipe.
    content = path.read_bytes()
    if content.startswith(WORKBOOK_MAGIC):
        with damage_reported(path.name, "a workbook"):
            cells = pd.read_excel(io.BytesIO(content), header=None, dtype=str, engine="calamine")
        return cells.to_csv(sep="\t", header=False, index=False)
    return content.decode(text_encoding(content), "replace")


def _without_heading(text: str, names: pd.Index) -> str:
    """The column under a title such as “sample” or “id”. Without one, all of `text`."""
    lines = [line for line in text.splitlines() if line.strip("\t,; ")]
    for number, line in enumerate(lines[:_MOST_LINES_ABOVE]):
        separator = next((mark for mark in "\t;," if mark in line), "\t")
        rows = csv.reader(lines[number:], delimiter=separator)
        titles = next(rows)
        if any(title in names for title in titles):
            break
        for heading, (place, title) in product((SAMPLE_HEADER, NEUTRAL_HEADER), enumerate(titles)):
            if heading.fullmatch(key(title)):
                return "\n".join(cell for row in rows for cell in row[place : place + 1])
    return text
