"""Joining a sample sheet or a gene table to a study, by name and in any order."""

import re
from collections import defaultdict
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from core.columns import name_words
from core.errors import InputError
from core.read_options import BY_POSITION, AmbiguousInput, Choice
from core.reading import vocabulary as words
from core.reading.annotation import column_texts, gene_column, gene_columns, sheet_column
from core.reading.matrix import unique_names
from core.reading.names import loose_name, match_names
from core.reading.numbers import MISSING
from core.reading.patients import patient_columns, patient_labels, possible_patients
from core.reading.sheet_layout import CELLS_TRIED, Sheet, as_sheet, sheet_rows
from core.reading.tables import Table
from core.wording import listed

if TYPE_CHECKING:
    from anndata import AnnData

MOST_NAMES_LISTED = 1000


def join_sheet(study: "AnnData", table: Table, key: str | None) -> None:
    """Add the sheet's columns to `study.obs`. No label that is already there is lost."""
    reading = study.uns["reading"]
    samples = study.obs_names.tolist()
    sheet = as_sheet(table, [*samples, *study.obs.get("title", pd.Series()).dropna().astype(str)])
    keys = _matching_columns(study, sheet)
    if by_patient := not keys:
        sheet = as_sheet(table, possible_patients(samples))
        keys = patient_columns(samples, sheet)
    key = key or _best_key(sheet, keys, samples)
    if key == BY_POSITION and sheet.length == len(samples):
        written, rows = samples, np.arange(len(samples))
    elif key in keys:
        written, rows = sheet.columns[key], keys[key]
    else:
        raise InputError(f"Column {key} of {sheet.name} does not name any sample of the matrix.")
    by_patient = by_patient and key != BY_POSITION
    if by_patient:
        patients = [written[row] if row >= 0 else "" for row in rows]
        for title, cells in patient_labels(samples, key, patients).items():
            if title == key or title not in sheet.columns:
                _add_column(study.obs, title, cells, reading["notes"])
    for title, cells in sheet.columns.items():
        if title != key:
            agreed = _agreed(title, cells, written, rows, reading["notes"])
            _add_column(study.obs, title, agreed, reading["notes"])
    used = {written[row] for row in rows[rows >= 0]}
    absent = [name for name, row in zip(samples, rows, strict=True) if row < 0]
    extra = [name for name in dict.fromkeys(written) if name and name not in used]
    pairs = ((name, written[row]) for name, row in zip(samples, rows, strict=True) if row >= 0)
    respelled = [f"{theirs} as {ours}" for ours, theirs in pairs if ours != theirs]
    how = "to the samples whose names begin with them" if by_patient else "despite their spelling"
    for names, sentence in (
        (respelled, f"Names in {sheet.name} were matched {how}"),
        (absent, f"Samples that {sheet.name} does not list stay unlabelled"),
        (extra, f"Rows of {sheet.name} that match no sample were left out"),
    ):
        reading["notes"] += [f"{sentence}: {listed(names, 3)}."] if names else []
    reading |= {
        "sheet": sheet.name,
        "sheet_key": key,
        "sheet_keys": list(keys),
        "matched": len(samples) - len(absent),
        "not_in_sheet": absent[:MOST_NAMES_LISTED],
        "not_in_matrix": extra[:MOST_NAMES_LISTED],
    }


def join_genes(study: "AnnData", table: Table) -> None:
    """Add a gene table's columns to `study.var`; genes that it leaves blank keep what they had."""
    genes = study.var_names.tolist()
    sheet = as_sheet(table, genes)
    found = {title: _gene_rows(genes, cells) for title, cells in sheet.columns.items()}
    key = max(found, key=lambda title: (found[title] >= 0).sum(), default=None)
    if key is None or not (matched := int((found[key] >= 0).sum())):
        raise InputError(
            f"No column of {sheet.name} names the matrix's genes ({listed(genes, 3)})."
        )
    others = {title: [*cells, ""] for title, cells in sheet.columns.items() if title != key}
    for title, cells in gene_columns(others).items():
        added = gene_column([cells[row] for row in found[key]])
        if title in study.var:
            pairs = zip(column_texts(pd.Series(added)), column_texts(study.var[title]), strict=True)
            added = gene_column([new or old for new, old in pairs])
        study.var[title] = added
    reading = study.uns["reading"]
    reading["gene_table"] = sheet.name
    reading["notes"].append(f"{sheet.name} annotates {matched:,} of {len(genes):,} genes.")


def count_named(table: Table, names: list[str]) -> int:
    """How many of `names` stand in the table's first rows."""
    cells = [cell for row in sheet_rows(table)[:CELLS_TRIED] for cell in row[:CELLS_TRIED]]
    texts = {cell for cell in cells if not cell.replace(".", "").isdigit()}
    wanted = {loose_name(name) for name in names}
    return len(set(names) & set(cells) | {cell for cell in texts if loose_name(cell) in wanted})


def _add_column(obs: pd.DataFrame, title: str, cells: list[str], notes: list[str]) -> None:
    added = sheet_column(title, cells, notes)
    if title in obs:
        pairs = list(zip(column_texts(obs[title]), column_texts(pd.Series(added)), strict=True))
        if any(old and new and old != new for old, new in pairs):
            earlier = unique_names([*obs.columns, f"{title} (earlier)"])[-1]
            obs[earlier] = obs[title]
            notes.append(f"The sheet changed labels in {title}; the former ones are in {earlier}.")
        added = sheet_column(title, [new or old for old, new in pairs], None)
    obs[title] = added


def _gene_rows(genes: list[str], cells: list[str]) -> np.ndarray:
    if cells == genes:
        return np.arange(len(genes))

    exact = {cell: row for row, cell in reversed(list(enumerate(cells))) if cell}
    loose = {_bare_gene(cell): row for cell, row in exact.items()}
    return np.array([exact.get(gene, loose.get(_bare_gene(gene), -1)) for gene in genes])


def _bare_gene(name: str) -> str:
    return loose_name(name) if name.startswith("ENS") else name.lower()


def _matching_columns(study: "AnnData", sheet: Sheet) -> dict[str, np.ndarray]:
    """For each column that names samples, the row of each sample."""
    samples = study.obs_names.tolist()
    complete = [title for title, cells in sheet.columns.items() if set(cells).issuperset(samples)]
    # Trying other spellings on every column of a long sheet is slow, and needless if one fits.
    known = set() if complete and sheet.length > 2000 else set(map(loose_name, samples))
    found = {
        title: match_names(samples, cells)
        for title, cells in sheet.columns.items()
        if title in complete or (known and not known.isdisjoint(map(loose_name, set(cells))))
    }
    for title, cells in sheet.columns.items():
        # A sheet may list GEO's titles, or patients whom an earlier sheet tied to samples.
        per_patient = title in study.obs and {"patient", "subject", "donor"} & {*name_words(title)}
        alias = title if per_patient else "title"
        if alias in study.obs and not any((rows >= 0).any() for rows in found.values()):
            aliases = study.obs[alias].astype(object).fillna("").astype(str).tolist()
            found[title] = match_names(aliases, cells)
    return {title: rows for title, rows in found.items() if (rows >= 0).any()}


def _best_key(sheet: Sheet, keys: dict[str, np.ndarray], samples: list[str]) -> str:
    if not keys:
        firsts = next(iter(sheet.columns.values()), [])
        message = (
            f"No column of {sheet.name} matches the sample names. The matrix has "
            f"{listed(samples, 3)}; the sheet starts with {listed(firsts, 3) or 'no rows'}."
        )
        if sheet.length != len(samples):
            raise InputError(f"{message} Use the same names in both.")
        choice = Choice("Its rows are in the order of the matrix", {"sheet_key": BY_POSITION})
        raise AmbiguousInput(message, [choice])

    def score(title: str) -> tuple[int, bool]:
        return (keys[title] >= 0).sum(), bool(re.match(r"sample|column\d", words.key(title)))

    best = max(keys, key=score)
    tied = [t for t in keys if score(t) == score(best) and not np.array_equal(keys[t], keys[best])]
    if tied:
        choices = [Choice(title, {"sheet_key": title}) for title in (best, *tied)]
        raise AmbiguousInput(f"Which column of {sheet.name} names the samples?", choices)
    return best


def _agreed(
    title: str, cells: list[str], written: list[str], rows: np.ndarray, notes: list[str]
) -> list[str]:
    """Each sample's cell. Where a sample is listed twice and the cells differ, it has none."""
    if len(set(written)) == len(written):
        return [cells[row] if row >= 0 else "" for row in rows]
    given: dict[str, set[str]] = defaultdict(set)
    for name, cell in zip(written, cells, strict=True):
        if cell.lower() not in MISSING and cell != "--":
            given[name].add(cell)
    values = [given[written[row]] if row >= 0 else set() for row in rows]
    if clashes := [written[row] for row, one in zip(rows, values, strict=True) if len(one) > 1]:
        notes.append(
            f"Listed more than once with different {title}, so left blank: {listed(clashes)}."
        )
    return [min(one) if len(one) == 1 else "" for one in values]
