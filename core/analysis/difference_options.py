"""What is asked of the differences, and the samples and terms that this comes to."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from core.analysis.columns import UNGROUPED, drawn_columns
from core.analysis.decisions import known_class, require_column
from core.analysis.sample_groups import CLUSTERING_WORDS, class_group
from core.common.arguments import several
from core.common.errors import InputError
from core.common.wording import class_title, counted, listed
from core.differential.conditions import find_conditions
from core.differential.covariates import Term, class_term, code_column, is_quantity, number_term
from core.differential.planning import Doubt, Question
from core.differential.units import joint_codes
from core.samples.columns import name_words
from core.samples.folds import subject_codes
from core.samples.labels import UNLABELLED, label_text

if TYPE_CHECKING:
    from core.analysis.analysis import Analysis

METHODS = ("auto", "limma", "trend", "voom")
REST = "the rest"
# A sheet column with such a name is a position that was computed from the matrix.
AXIS_WORDS = {"pseudotime", "dpt", "umap", "tsne"}
_TIGHT_REPLICATES = (
    "The samples of a class are nearly identical. If they are technical repeats, the p-values "
    "speak of these preparations only."
)
_UNNAMED_REPLICATES = (
    "Some samples look like replicates of one another, but the p-values count each of them. If "
    "they come from one patient or animal, name that column as the subject, or the p-values will "
    "be too small."
)
_CONTROL = re.compile(
    r"(control|ctrl?|normal|healthy|wt|wild.?type|un(treated|stimulated|infected)|vehicle|dmso|mock"
    r"|placebo|sham|baseline|naive|pre|before|no|non|none|negative|false)s?([\W_].*)?"
    r"|non[a-z]+|[a-z]*[ _]?0 ?[a-z]*"
)


@dataclass(frozen=True)
class DifferenceOptions:
    """A question about every gene.

    Attributes
    ----------
    column : str or None
        The sheet column or saved group to test; by default the label column.
    level, reference : str or None
        The class of interest and the one it is compared with, by default the other labelled
        samples. With no `level`, all classes are compared at once, or a trend is fitted.
    covariates : tuple of str
        Columns to adjust for. A batch that the recipe corrects is always among them.
    subjects : str or None
        The column to pair or block by. None means the study's subjects, and "" none at all.
    within : (str, str) or None
        A column and the one class of it to use.
    interaction : str or None
        A column; the test is then whether the difference depends on it.
    numeric : bool or None
        Whether `column` holds amounts and not classes. None guesses.
    method : {"auto", "limma", "trend", "voom"}
        "auto" is voom for counts, limma-trend for other sequencing data, and else limma.
    """

    column: str | None = None
    level: Any = None
    reference: Any = None
    covariates: tuple[str, ...] = ()
    subjects: str | None = None
    within: tuple[str, str] | None = None
    interaction: str | None = None
    numeric: bool | None = None
    method: str = "auto"


def settled(analysis: Analysis, options: DifferenceOptions) -> DifferenceOptions:
    """The same question, checked, with its guesses made and its classes as the page spells them."""
    columns, column = analysis.all_columns, options.column or analysis.label
    if column is None:
        raise InputError("Choose a column of the sample sheet to compare the samples by.")
    if options.method not in METHODS:
        raise InputError(f"Unknown method {options.method!r}. Choose from {', '.join(METHODS)}.")
    covariates = tuple(dict.fromkeys(filter(None, several(options.covariates))))
    for name in (column, *covariates, options.subjects, options.interaction):
        require_column(columns, name)
    if column in (*covariates, options.interaction):
        raise InputError(f"“{column}” is what is compared, so it cannot also be adjusted for.")
    level, reference = (
        None if value is None else known_class(columns, column, value)[1]
        for value in (options.level, options.reference)
    )
    if reference is not None and level in (None, reference):
        raise InputError(f"Choose another class of “{column}” to compare with “{reference}”.")
    numeric = is_quantity(columns[column]) if options.numeric is None else options.numeric
    numeric = numeric and level is None
    if level is None and not numeric and len(levels := class_term(columns[column]).levels) == 2:
        reference = likely_reference(levels) or levels[0]
        level = levels[levels[0] == reference]
    within = known_class(columns, *options.within) if options.within else None
    return replace(
        options,
        column=column,
        level=level,
        reference=reference,
        covariates=tuple(name for name in covariates if name != options.interaction),
        within=(within[0], within[1]) if within else None,
        numeric=bool(numeric),
    )


def likely_reference(levels: Sequence[str]) -> str | None:
    """The class whose name says that it is the control, if there is one."""
    named = [name for name in levels if name == UNGROUPED]
    named += [name for name in levels if _CONTROL.fullmatch(name.lower())]
    return named[0] if named and len(levels) > 1 else None


def is_drawn(analysis: Analysis, options: DifferenceOptions) -> bool:
    """Whether a term of the model came from these values. A stratum may: it is not tested."""
    tested = [name for name in (options.column, options.interaction) if name]
    named = [name for name in tested if name in analysis.record.study.obs]
    words = {word for name in named for word in name_words(name)}
    derived = drawn_columns(analysis.record) & {*tested, *options.covariates}
    return bool(derived or words & (CLUSTERING_WORDS | AXIS_WORDS))


def question_of(
    analysis: Analysis, options: DifferenceOptions
) -> tuple[Question, np.ndarray, np.ndarray, list[str]]:
    """The question, the positions of its samples, their subjects, and who was left out."""
    tested, notes = _tested(analysis, options), []
    modifier = _term(analysis, options.interaction) if options.interaction else None
    covariates = [_term(analysis, name) for name in options.covariates]
    used = tested.known
    if options.within:
        used = used & class_group(analysis, *options.within).members
    _require_classes(tested, used, options)
    for term in filter(None, (modifier, *covariates)):
        if blank := int((used & ~term.known).sum()):
            notes.append(f"Left out {counted(blank, 'sample')} with no usable “{term.name}”.")
            _require_classes(tested, used := used & term.known, options, term.name)
    samples = np.flatnonzero(used)
    classes = [used & (tested.values == code) for code in range(len(tested.levels))]
    subjects, doubts = independent_subjects(analysis, options.subjects, classes)
    subjects = joint_codes(subjects[samples])
    # These doubts are about p-values.
    notes += [] if is_drawn(analysis, options) else doubts
    question = Question(
        tested.take(samples),
        modifier.take(samples) if modifier else None,
        tuple(term.take(samples) for term in covariates),
    )
    implied = [*_batch(analysis, options, samples)]
    implied += _conditions(analysis, question, samples, subjects)
    return replace(question, implied=tuple(implied)), samples, subjects, notes


def title_of(options: DifferenceOptions, levels: tuple[str, ...]) -> str:
    """Such as "AD against control, where sex is female"."""
    column = options.column
    if options.level is None:
        title = f"Trend with {column}" if options.numeric else f"All classes of “{column}”"
    else:
        other = REST if levels[0] == REST else class_title(column, levels[0])
        title = f"{class_title(column, options.level)} against {other}"
    if options.interaction:
        title += f", as it depends on {options.interaction}"
    return title + (", where {} is {}".format(*options.within) if options.within else "")


def _term(analysis: Analysis, name: str) -> Term:
    """Coded on the whole sheet, so that a subset does not turn numbers into classes."""
    return _in_use(analysis, code_column(analysis.all_columns[name]))


def _in_use(analysis: Analysis, term: Term) -> Term:
    return replace(term, values=term.values[analysis.samples])


def _tested(analysis: Analysis, options: DifferenceOptions) -> Term:
    column = str(options.column)
    if options.numeric:
        return _in_use(analysis, number_term(analysis.all_columns[column]))
    if options.level is None:
        return class_term(analysis.column(column))
    side = class_group(analysis, column, options.level)
    other = None if options.reference is None else class_group(analysis, column, options.reference)
    # All the rest, though a subtype's verdict weighs it against its own branch alone.
    others = other.members if other else ~side.members & analysis.column(column).notna().to_numpy()
    values = np.where(side.members, 1.0, np.where(others, 0.0, np.nan))
    return Term(
        column, values, (other.name if other else _rest(analysis, column, others), side.name)
    )


def _rest(analysis: Analysis, column: str, others: np.ndarray) -> str:
    names = analysis.column(column)[others].unique()
    return label_text(names[0]) if len(names) == 1 else REST


def _require_classes(
    tested: Term, used: np.ndarray, options: DifferenceOptions, lacking: str | None = None
) -> None:
    sides = tested.levels if options.level is not None else ()
    absent = [f"“{name}”" for code, name in enumerate(sides) if code not in tested.values[used]]
    if used.any() and not absent:
        return
    who = f"No sample of {listed(absent)}" if absent else f"No sample with a “{tested.name}”"
    if lacking:
        raise InputError(f"{who} has a “{lacking}” as well. Leave that column out.")
    where = f"in {class_title(*options.within)}" if options.within else "among those in use"
    raise InputError(f"{who} is {where}. Choose other classes or other samples.")


def independent_subjects(
    analysis: Analysis, column: str | None, classes: list[np.ndarray]
) -> tuple[np.ndarray, list[str]]:
    """A code per sample, and any note. `column` is as `DifferenceOptions.subjects`.

    Near-duplicates are one subject, unless they are all that one of the `classes` (masks) has.
    Then they are its replicates, as when a few cell lines are grown three times each.
    """
    if column == "":
        return np.arange(len(analysis.samples)), []
    named = analysis.column(column) if column else analysis.subjects
    merged = analysis.changed(panel=None).geometry.units(named) if column else analysis.units
    plain = subject_codes(named, len(merged))
    if any(len(set(merged[own])) < 2 <= len(set(plain[own])) for own in classes):
        return plain, [Doubt(_TIGHT_REPLICATES)]
    # A design's own replicates look just the same, so only the user can say which these are.
    if named is None and classes:
        codes = np.select(classes, range(len(classes)), UNLABELLED)
        sets, used = analysis.independent_units(codes), codes != UNLABELLED
        if len(set(sets[used])) < len(set(merged[used])):
            return merged, [Doubt(_UNNAMED_REPLICATES)]
    return merged, []


def _batch(analysis: Analysis, options: DifferenceOptions, samples: np.ndarray) -> list[Term]:
    """Samples with no batch are a batch of their own, as in the correction."""
    name = analysis.record.recipe.batch
    if not name or name in (options.column, options.interaction, *options.covariates):
        return []
    term = class_term(analysis.column(name))
    filled = np.nan_to_num(term.values, nan=len(term.levels))
    return [Term(name, filled, (*term.levels, "")).take(samples)]


def _conditions(
    analysis: Analysis, question: Question, samples: np.ndarray, subjects: np.ndarray
) -> list[Term]:
    """Tissues or times of one subject. Its mean would otherwise depend on which ones it gave."""
    units = np.full(len(analysis.samples), -1)
    units[samples] = joint_codes(subjects, *(term.ranks for term in question.terms))
    if units.max() + 1 == len(samples):
        return []
    # The classes that make up "the rest" are no conditions.
    tested = class_term(analysis.column(question.tested.name)).values[samples].astype(int)
    sheet = analysis.known_sheet
    own = [name for name in sheet if _follows(sheet[name].iloc[samples].factorize()[0], tested)]
    found = find_conditions(analysis.prepared.uncorrected, units, sheet.drop(columns=own))
    if _follows(found.codes[samples], tested):
        return []
    name = found.name[1:-1] if found.name.startswith("“") else "kind of sample"
    return [Term(name, found.codes.astype(float), ("",) * (found.codes.max() + 1)).take(samples)]


def _follows(codes: np.ndarray, cause: np.ndarray) -> bool:
    return bool(joint_codes(cause, codes + 1).max() == joint_codes(cause).max())
