"""Differences under a design in one call, from a study as read."""

from collections.abc import Iterable
from typing import Any

import pandas as pd
from anndata import AnnData

from core.analysis.analysis import Analysis
from core.common.arguments import per_sample
from core.common.errors import InputError

_SUBJECTS = "subject"


def differential_expression(
    study: AnnData,
    column: str,
    level: Any = None,
    reference: Any = None,
    covariates: Iterable[str] = (),
    subjects: Any = None,
    **options: Any,
) -> pd.DataFrame:
    """Test every gene for a difference between classes, or along a number, with adjustments.

    Parameters
    ----------
    study : AnnData
        Values as read. They are prepared by `default_recipe`.
    column : str
        The sheet column to test.
    level, reference : str, optional
        The class of interest and the one it is compared with, by default the other labelled
        samples. With no `level`, all classes are compared at once, or a trend is fitted.
    covariates : list of str
        Columns to adjust for. A sample that lacks one is left out.
    subjects : str or array-like, optional
        A column, or the subject of each sample. By default it is guessed; "" means none.
    **options
        `within`, `interaction`, `numeric` and `method`, as in `DifferenceOptions`.

    Returns
    -------
    pandas.DataFrame
        Indexed by gene, in the study's order: name, log2_fold_change, p_value, fdr and the rest of
        `Differences.table`. Genes that were not tested are NaN. The notes are in `attrs["notes"]`.

    Raises
    ------
    InputError
        If the design is confounded or has too few samples. The message says which column to blame.

    Examples
    --------
    >>> study = core.load_example("khan")
    >>> label = core.Analysis(study).label
    >>> genes = core.differential_expression(study, label, "Ewing sarcoma")
    >>> best = genes.nsmallest(10, "p_value")
    """
    if subjects is not None and not isinstance(subjects, str):
        study, subjects = _with_subjects(study, subjects)
    analysis = Analysis(study)
    found = analysis.differences(
        column=column,
        level=level,
        reference=reference,
        covariates=covariates,
        subjects=subjects,
        **options,
    )
    table = found.table.assign(name=analysis.genes["name"])[["name", *found.table]]
    table = table.set_axis(analysis.prepared.genes).reindex(range(study.n_vars))
    table = table.set_axis(study.var_names)
    table.attrs.update(title=found.title, method=found.method, notes=found.notes)
    return table


def _with_subjects(study: AnnData, subjects: Any) -> tuple[AnnData, str]:
    if isinstance(subjects, pd.Series) and study.obs_names.isin(subjects.index).all():
        subjects = subjects.loc[study.obs_names]
    if (values := per_sample(subjects)).shape != (study.n_obs,):
        raise InputError(f"There are {values.size:,} subjects for {study.n_obs:,} samples.")
    name = _SUBJECTS
    while name in study.obs:
        name += " given"
    return AnnData(study.X, study.obs.assign(**{name: values}), study.var, study.uns), name
