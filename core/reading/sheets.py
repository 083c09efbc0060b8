"""Joining sample sheets to a study, by name and in any order."""

import re
from collections import defaultdict
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from core.common.errors import InputError
from core.common.read_options import BY_POSITION, AmbiguousInput, Choice
from core.common.wording import listed
from core.reading import vocabulary as words
from core.reading.annotation import column_texts, sheet_column
from core.reading.matrix import unique_names
from core.reading.names import loose_name, match_names
from core.reading.numbers import MISSING
from core.reading.patients import patient_columns, patient_labels, possible_patients
from core.reading.sheet_layout import CELLS_TRIED, Sheet, as_sheet, bare_labels, sheet_rows
from core.reading.tables import Table
from core.samples.columns import name_words

if TYPE_CHECKING:
    from anndata import AnnData

MOST_NAMES_LISTED = 1000


class SheetJoiner:
    """Adds the sheets that arrive together to `study.obs`. No label that is there is lost.

    They overrule what the study had before. Among themselves, the first to give a column keeps it.
    """

    def __init__(self, study: "AnnData", key: str | None) -> None:
        self.study, self.key, self.reading = study, key, study.uns["reading"]
        self.settled: set[str] = set()
        self._names: list[str] = []
        self._listed = np.zeros(study.n_obs, bool)
        self._extra: list[str] = []

    def join(self, table: Table) -> None:
        samples = self.study.obs_names.tolist()
        titles = self.study.obs.get("title", pd.Series()).dropna().astype(str)
        sheet = as_sheet(table, [*samples, *titles])
        keys = _matching_columns(self.study, sheet)
        if by_patient := not keys and self.key != BY_POSITION:
            sheet = as_sheet(table, possible_patients(samples))
            keys = patient_columns(samples, sheet)
        if not keys or self.key == BY_POSITION:
            sheet = bare_labels(table, len(samples)) or sheet
        key = self.key or _best_key(sheet, keys, samples)
        if key == BY_POSITION and sheet.length == len(samples):
            written, rows = samples, np.arange(len(samples))
        elif key in keys:
            written, rows = sheet.columns[key], keys[key]
        else:
            raise InputError(
                f"Column {key} of {sheet.name} does not name any sample of the matrix."
            )
        self.key = None
        theirs = [written[row] if row >= 0 else "" for row in rows]
        columns = patient_labels(samples, key, theirs) if by_patient else {}
        for title, cells in sheet.columns.items():
            if title != key:
                columns[title] = _agreed(title, cells, written, rows, self.reading["notes"])
        # Made in one go: pandas warns of a table that grew by hundreds of single columns.
        obs = dict(self.study.obs.items())
        for title, cells in columns.items():
            self._add_column(obs, title, cells, sheet.name)
        if columns:
            self.study.obs = pd.DataFrame(obs, self.study.obs_names)
        if not self._names:
            self.reading |= {"sheet_key": key, "sheet_keys": list(keys)}
        self._report(sheet.name, written, theirs, by_patient)

    def _add_column(self, obs: dict[str, Any], title: str, cells: list[str], source: str) -> None:
        notes = self.reading["notes"]
        added = sheet_column(title, cells, notes)
        if title in obs:
            texts = (column_texts(pd.Series(column)) for column in (obs[title], added))
            pairs = list(zip(*texts, strict=True))
            differs = any(old and new and old != new for old, new in pairs)
            if differs and title in self.settled:
                other = unique_names([*obs, f"{title} ({source.split(': ')[-1]})"])[-1]
                notes.append(f"{source} gives other labels for {title}; they are in {other}.")
                obs[other] = added
                return
            if differs:
                earlier = unique_names([*obs, former_title(title)])[-1]
                obs[earlier] = obs[title]
                notes.append(
                    f"The sheet changed labels in {title}; the former ones are in {earlier}."
                )
            added = sheet_column(title, [new or old for old, new in pairs], None)
        obs[title] = added
        self.settled.add(title)

    def _report(self, name: str, written: list[str], theirs: list[str], by_patient: bool) -> None:
        """`theirs` is the sheet's name for each sample, blank if it has none."""
        samples, used = self.study.obs_names, set(theirs)
        pairs = zip(theirs, samples, strict=True)
        respelled = [f"{their} as {our}" for their, our in pairs if their and their != our]
        extra = [cell for cell in dict.fromkeys(written) if cell and cell not in used]
        # A sample that one sheet lacks may be in another.
        outdated = tuple(f"Samples that {earlier} does not list" for earlier in self._names)
        notes = self.reading["notes"]
        notes[:] = [note for note in notes if not note.startswith(outdated)]
        self._names.append(name)
        self._listed |= np.array(theirs) != ""
        self._extra += extra
        absent = samples[~self._listed].tolist()
        how = (
            "to the samples whose names begin with them" if by_patient else "despite their spelling"
        )
        for names, sentence in (
            (respelled, f"Names in {name} were matched {how}"),
            (absent, f"Samples that {self._names[0]} does not list stay unlabelled"),
            (extra, f"Rows of {name} that match no sample were left out"),
        ):
            notes += [f"{sentence}: {listed(names, 3)}."] if names else []
        self.reading |= {
            "sheet": listed(self._names, 3),
            "matched": len(samples) - len(absent),
            "not_in_sheet": absent[:MOST_NAMES_LISTED],
            "not_in_matrix": list(dict.fromkeys(self._extra))[:MOST_NAMES_LISTED],
        }


def in_joining_order(tables: list[Table], counts: list[int]) -> list[int]:
    """Positions of the tables, given how many samples each names: the fullest first.

    A sheet of patients may be joined through one of samples. Worksheets keep their workbook's
    order, unless one names far fewer samples than another, as a page of remarks does.
    """
    most: dict[str, int] = defaultdict(int)
    for table, count in zip(tables, counts, strict=True):
        most[table.source] = max(most[table.source], count)

    def fullness(at: int) -> int:
        best = most[tables[at].source]
        return best if 4 * counts[at] >= best else counts[at]

    return sorted(range(len(tables)), key=fullness, reverse=True)


def count_named(table: Table, names: list[str]) -> int:
    """How many of `names` stand in the table's first rows."""
    cells = [cell for row in sheet_rows(table)[:CELLS_TRIED] for cell in row[:CELLS_TRIED]]
    texts = {cell for cell in cells if not cell.replace(".", "").isdigit()}
    wanted = {loose_name(name) for name in names}
    return len(set(names) & set(cells) | {cell for cell in texts if loose_name(cell) in wanted})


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


def former_title(title: str) -> str:
    """Of the column that keeps the labels which a later sheet has changed."""
    return f"{title} (earlier)"
