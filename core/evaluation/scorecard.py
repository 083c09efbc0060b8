"""Means over repeats: curves by dimension, and a table of methods by measures."""

import numpy as np
import pandas as pd

from core.evaluation.measures import measure_columns, measure_of


def mean_curves(rows: pd.DataFrame, measure: str) -> pd.DataFrame:
    """One measure's `mean` and `sd` by `method` and `dims`, over repeats or over studies."""
    grouped = rows.groupby(["method", "dims"], sort=False)[measure]
    return pd.DataFrame({"mean": grouped.mean(), "sd": grouped.std()}).reset_index()


def scorecard(rows: pd.DataFrame, dims: int) -> pd.DataFrame:
    """One row per method and measure: `mean` and `sd` over repeats, and `mark`.

    `mark` is "best", "worst" or "". Equal methods share a mark; if all are equal there is none.
    """
    at_dims = rows[rows["dims"] == dims]
    long = at_dims.melt("method", measure_columns(rows), var_name="measure").dropna()
    grouped = long.groupby(["measure", "method"], sort=False)["value"]
    card = grouped.agg(mean="mean", sd="std").reset_index()
    return card.assign(mark=marks(card["mean"], card["measure"]))


def marks(values: pd.Series, measures: pd.Series) -> np.ndarray:
    signs = [1 if measure_of(name).larger_is_better else -1 for name in measures]
    merit = (values * signs).round(9).groupby(measures)
    own, top, bottom = merit.obj, merit.transform("max"), merit.transform("min")
    return np.select([top == bottom, own == top, own == bottom], ["", "best", "worst"], "")
