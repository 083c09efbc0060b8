"""Batches in the sample sheet that follow a design or the labels, and could pass for them."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy import special

from core.analysis.columns import role_of
from core.common.wording import listed
from core.differential.covariates import Term, class_term
from core.differential.linear_model import Model, fit_model, summing
from core.samples.columns import column_kind
from core.stats.inference import ALPHA

if TYPE_CHECKING:
    from core.analysis.analysis import Analysis


def batch_terms(analysis: Analysis, samples: np.ndarray, named: Collection[Any]) -> Iterator[Term]:
    """The technical columns that put `samples` in a few batches, but for those `named`."""
    for name, column in analysis.known_sheet.iloc[samples].items():
        if name not in named and role_of(analysis.record, str(name)) == "technical":
            term = class_term(column)
            if column_kind(column) == "categorical" and 2 * len(term.levels) <= len(samples):
                yield term


def follows(batches: Term, model: Model, means: Any = None) -> bool:
    """Whether a gene that merely marked one batch would be found to differ under `model`.

    `means` averages the samples into the model's units.
    """
    marks = summing(np.nan_to_num(batches.values, nan=-1).astype(int)).T
    fits = fit_model(marks if means is None else means @ marks, model)
    f = fits.squares / np.maximum(fits.rank, 1) / np.maximum(fits.variance, 1e-9)
    p_values = special.fdtrc(fits.rank, fits.df, f)[fits.varies]
    return bool((p_values * max(len(p_values) - 1, 1) < ALPHA).any())


def label_doubts(analysis: Analysis) -> list[str]:
    """A warning if the labels follow a batch that the recipe leaves in the values."""
    labelled = np.flatnonzero(analysis.classes.labelled)
    named = analysis.label, analysis.record.recipe.batch
    if not (terms := list(batch_terms(analysis, labelled, named))):
        return []
    classes = Term("", analysis.classes.codes[labelled], analysis.classes.names).columns()
    model = Model(np.zeros(len(labelled), dtype=int), classes, classes.shape[1])
    names = [f"“{term.name}”" for term in terms if follows(term, model)]
    warning = (
        f"The labels are unevenly spread over {listed(names)}, so the classifier may have learnt "
        "that too. Its accuracy could then be too high, and correct labels could look wrong."
    )
    return [warning] if names else []
