"""The genes that differ under a design: between classes or along a number, with adjustments."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from core.analysis.difference_notes import design_notes, table_notes
from core.analysis.difference_options import (
    DifferenceOptions,
    is_drawn,
    question_of,
    settled,
    title_of,
)
from core.analysis.difference_tables import difference_table
from core.analysis.difference_values import Evidence, are_cells, evidence_for
from core.common.errors import InputError
from core.differential.linear_model import fit_model, residual_effects
from core.differential.moderated_t import class_means, moderate
from core.differential.planning import Doubt, Plan, Question, plan_model
from core.pathways.search import MOST_RESIDUALS, plain_t

if TYPE_CHECKING:
    from core.analysis.analysis import Analysis

FDR_LIMIT = 0.05


@dataclass(frozen=True)
class Differences:
    """Every gene's answer to one question.

    Attributes
    ----------
    table : pandas.DataFrame
        A row per row of `Analysis.genes`, NaN where a gene was not tested: rank (1 is best),
        log2_fold_change (NaN for z-scores), difference, mean, t and its df, p_value and fdr (not if
        `drawn`), and ci_low and ci_high, the 95% interval of the difference. A test of several
        classes has f in place of t, and its fold change is that from the lowest to the highest.
    options : DifferenceOptions
        The question, with every guess filled in.
    title : str
        The question in words.
    method : {"limma", "trend", "voom"}
    drawn : bool
        Whether a term came from these data, which voids p-values.
    samples : numpy.ndarray
        Positions in `Analysis.names` of the samples that count.
    levels : tuple of str
        The classes compared, the reference first. Empty for a trend.
    values : numpy.ndarray
        Each of `samples`' position in `levels`, or its number.
    modifier_levels : tuple of str
        The classes of the interaction's column, the reference first.
    sizes : tuple of int
        The independent units in each of `levels`, or in all.
    adjusted : tuple of str
        The columns allowed for.
    paired : bool
        Whether subjects are compared with themselves.
    residual_df, prior_df : float
        The degrees of freedom of a gene without gaps, and of the prior on the variances.
    notes : tuple of str
        What was adjusted or left out, in plain words.
    """

    table: pd.DataFrame
    options: DifferenceOptions
    title: str
    method: str
    drawn: bool
    samples: np.ndarray
    levels: tuple[str, ...]
    values: np.ndarray
    modifier_levels: tuple[str, ...]
    sizes: tuple[int, ...]
    adjusted: tuple[str, ...]
    paired: bool
    residual_df: float
    prior_df: float
    notes: tuple[str, ...]

    @property
    def warnings(self) -> tuple[str, ...]:
        """Those of the `notes` that put the result in doubt."""
        return tuple(note for note in self.notes if isinstance(note, Doubt))

    @property
    def signed(self) -> bool:
        """Whether genes go up or down, with a t. A test of several classes has no direction."""
        return "t" in self.table

    @property
    def change(self) -> str:
        """The column that holds the size of the change."""
        return "log2_fold_change" if self.table["log2_fold_change"].notna().any() else "difference"

    def passing(self, fdr: float = FDR_LIMIT, change: float = 0.0) -> np.ndarray:
        """Which genes are under the `fdr` and change by at least `change`. If drawn, only that."""
        large = (self.table[self.change].abs() >= change) & self.table["rank"].notna()
        return (large if self.drawn else large & (self.table["fdr"] < fdr)).to_numpy()


def differences(
    analysis: Analysis, options: DifferenceOptions | None = None, **settings: Any
) -> Differences:
    """Test every gene under a design, by a moderated linear model.

    Only measured values count. Counts get voom's weights, a donor's cells are summed first, and a
    subject's samples never count as independent.

    Parameters
    ----------
    options : DifferenceOptions, optional
        By default, all classes of the label column.
    **settings
        Fields of `options`, to change.

    Returns
    -------
    Differences

    Raises
    ------
    InputError
        If the design is confounded or has too few samples. The message says which column to blame.

    Examples
    --------
    >>> analysis = core.Analysis(core.load_example("khan"))
    >>> analysis.differences(level="Ewing sarcoma").title
    'Ewing sarcoma against the rest'
    """
    asked = settled(analysis, replace(options or DifferenceOptions(), **settings))
    # A note may name genes.
    return analysis.from_names(
        "differences", lambda: _test(analysis, asked), *differences_key(analysis, asked)
    )


def named_differences(analysis: Analysis, found: Differences) -> pd.DataFrame:
    """The table with the genes' names, best first, indexed by the row in `analysis.genes`."""
    return analysis.genes.join(found.table).sort_values("rank", kind="stable")


def unmoderated(analysis: Analysis, found: Differences) -> tuple[np.ndarray, np.ndarray]:
    """For pathways: the plain t of each row of `analysis.genes`, and residual df x those rows.

    Each tested gene's residuals have a mean square of 1, and the other genes get 0.
    """
    _, plan, _, evidence, _ = _prepare(analysis, found.options)
    effects = residual_effects(evidence.values, plan.model, evidence.weights, MOST_RESIDUALS)
    t, residuals = np.zeros(len(found.table)), np.zeros((len(effects), len(found.table)))
    t[evidence.genes] = plain_t(fit_model(evidence.values, plan.model, evidence.weights))
    residuals[:, evidence.genes] = effects
    return t, residuals


def differences_key(analysis: Analysis, options: DifferenceOptions) -> list[Any]:
    """The analysis's own key leaves out derived columns and groups."""
    names = [options.column, options.interaction, options.subjects, *options.covariates]
    names += options.within[:1] if options.within else []
    columns = [analysis.all_columns[name] for name in names if name]
    source = options.level and analysis.sample_group((options.column, options.level)).source
    return [options, columns, is_drawn(analysis, options), source]


def _prepare(
    analysis: Analysis, options: DifferenceOptions
) -> tuple[Question, Plan, np.ndarray, Evidence, list[str]]:
    question, samples, subjects, notes = question_of(analysis, options)
    cells = are_cells(analysis)
    plan = plan_model(question, subjects, cells and len(subjects) >= 5 * (subjects.max() + 1))
    samples = samples[plan.samples]
    evidence = evidence_for(analysis, question, plan, samples, options.method)
    notes += design_notes(analysis, options, question, plan, samples, cells)
    return question, plan, samples, evidence, notes


def _test(analysis: Analysis, options: DifferenceOptions) -> Differences:
    question, plan, samples, evidence, notes = _prepare(analysis, options)
    fits = fit_model(evidence.values, plan.model, evidence.weights)
    if not (fits.varies & (fits.df > 0) & (fits.rank > 0) & (fits.variance > 0)).any():
        raise InputError("No gene is measured, and varies, in enough of these samples to test it.")
    means = class_means(evidence.values, np.zeros(len(plan.model.blocks), dtype=int))[1][0]
    tests = moderate(fits, means if evidence.method == "trend" else None)
    drawn, tested = is_drawn(analysis, options), question.tested
    table = difference_table(analysis, question, plan, samples, evidence, fits, tests, means)
    if drawn:
        table = table.drop(columns=table.filter(regex="p_value|fdr|ci_").columns)
    codes = plan.of_units(tested.codes if tested.levels else np.zeros(len(tested.values), int))
    adjusted = [term.name for term in (*question.covariates, *plan.adjusted)]
    return Differences(
        table=table,
        options=options,
        title=title_of(options, tested.levels),
        method=evidence.method,
        drawn=drawn,
        samples=samples,
        levels=tested.levels,
        values=tested.values[plan.samples],
        modifier_levels=question.modifier.levels if question.modifier else (),
        sizes=tuple(np.bincount(codes).tolist()),
        adjusted=tuple(dict.fromkeys(adjusted)),
        paired=plan.paired,
        residual_df=plan.model.residual_df,
        prior_df=tests.prior_df,
        notes=(*notes, *table_notes(analysis, table, evidence)),
    )
