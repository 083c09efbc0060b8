"""Joining a sheet of patients to samples whose names begin with the patient's, as barcodes do."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd

from core.reading.names import loose_name
from core.reading.sheet_layout import Sheet
from core.samples.columns import IDENTIFIER_WORDS, SUBJECT_WORDS, guess_subject, name_words

TCGA_SAMPLE = re.compile(r"tcga\.\w\w\.\w{4}\.(\d\d)")
TCGA_PATIENT = re.compile(r"(?i)tcga\W\w\w\W\w{4}")
TCGA_TYPES = {"01": "Primary tumour", "02": "Recurrent tumour", "06": "Metastasis"}


def beginnings(name: str) -> list[str]:
    """The loose spellings of a name up to each separator, longest first: P1 for P1_T, not P10."""
    parts = loose_name(name).split(".")
    found = [".".join(parts[:count]) for count in range(len(parts) - 1, 0, -1)]
    return [re.sub(r"^0+(?=\d+$)", "", beginning) for beginning in found]


def possible_patients(samples: Sequence[str]) -> list[str]:
    """Beginnings that could be identifiers. A bare word or number could be any cell of a sheet."""
    found = {beginning for name in samples for beginning in beginnings(name)}
    return sorted(name for name in found if re.search(r"\d", name) and not name.isdigit())


def names_patients(title: str) -> bool:
    return any(word.removesuffix("id") in SUBJECT_WORDS for word in name_words(title))


def patient_rows(samples: Sequence[str], cells: Sequence[str]) -> np.ndarray:
    """For each sample, the first row whose cell is the longest beginning of its name, or -1."""
    first = {cell: row for row, cell in reversed(list(enumerate(cells))) if cell}
    spellings = [loose_name(cell) for cell in first]
    counts = Counter(spellings)
    rows = {
        s: row if counts[s] == 1 else -1 for s, row in zip(spellings, first.values(), strict=True)
    }
    return np.array([next((rows[b] for b in beginnings(s) if b in rows), -1) for s in samples])


def patient_columns(samples: Sequence[str], sheet: Sheet) -> dict[str, np.ndarray]:
    """For each column that lists patients, the row of each sample."""
    found = {}
    for at, (title, cells) in enumerate(sheet.columns.items()):
        filled = [cell for cell in cells if cell]
        # Labels and ages can begin a name too, but they repeat, or are plain numbers.
        listing = len(set(filled)) == len(filled) and (at == 0 or not all(map(str.isdigit, filled)))
        if listing or names_patients(title) or any(map(TCGA_PATIENT.fullmatch, filled)):
            found[title] = patient_rows(samples, cells)
    return {title: rows for title, rows in found.items() if (rows >= 0).any()}


def patient_labels(samples: Sequence[str], title: str, patients: list[str]) -> dict[str, list[str]]:
    """What the names say: each sample's patient, under a title that marks it as the subject."""
    given = [patient for patient in patients if patient]
    barcodes = all(map(TCGA_PATIENT.fullmatch, given))
    plain = set(name_words(title)) <= IDENTIFIER_WORDS | {"sample", "column", "submitter"}
    # A sheet may as well list conditions or cell lines, whose replicates are no repeats.
    people = (
        barcodes or names_patients(title) or (plain and all(re.search(r"\d", p) for p in given))
    )
    if people and len(set(given)) < len(given) and not guess_subject(pd.DataFrame({title: given})):
        title = "patient" if barcodes else "subject"
    types = [_sample_type(name) for name in samples] if barcodes else []
    return {title: patients} | ({"sample type": types} if len(set(types) - {""}) > 1 else {})


def _sample_type(barcode: str) -> str:
    if not (code := TCGA_SAMPLE.fullmatch(loose_name(barcode))):
        return ""
    return TCGA_TYPES.get(code[1]) or {"0": "Other tumour", "1": "Normal"}.get(code[1][0], "Other")
