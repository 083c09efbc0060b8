"""Results kept as columns of the sample sheet."""

from __future__ import annotations

import secrets
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import pandas as pd
from anndata import AnnData

from core.analysis.columns import sample_columns
from core.analysis.record import Derivation, Record
from core.common.errors import InputError

if TYPE_CHECKING:
    from core.analysis.analysis import Analysis


def with_column(
    analysis: Analysis, name: str, values: pd.Series, derivation: Derivation
) -> Analysis:
    """The same analysis, with a result kept as a column of the sheet.

    Parameters
    ----------
    name : str
        A new column, or a derived one to replace.
    values : pandas.Series
        Classes or numbers, indexed by sample name. Other samples are left blank.
    derivation : Derivation
        Where the values came from.

    Returns
    -------
    Analysis
    """
    record, old = analysis.record, analysis.record.study
    sheet = old.obs.assign(**{name: derived_values(record, name, values)})
    record = replace(
        record,
        study=AnnData(old.X, sheet, old.var, old.uns),
        derived=record.derived | {name: derivation},
        id=secrets.token_hex(6),
    )
    return type(analysis)(record, analysis.scope, analysis.cache)


def derived_values(record: Record, name: str, values: pd.Series) -> Any:
    """`values` as a column of the study's sheet. None of the user's own columns is overwritten."""
    if not name.strip():
        raise InputError("Give the column a name.")
    if name in sample_columns(record) and name not in record.derived:
        raise InputError(f"There is already a column called “{name}”. Choose another name.")
    column = values.reindex(record.study.obs_names)
    if pd.api.types.is_numeric_dtype(column):
        return column.to_numpy()
    return pd.Categorical(column.astype(object))
