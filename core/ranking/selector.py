"""The rankings as a scikit-learn feature selector."""

from numbers import Integral
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from core.common.errors import InputError
from core.ranking.methods import RANKINGS, rank_genes
from core.ranking.scores import RankSettings


class GeneSelector(SelectorMixin, BaseEstimator):
    """A scikit-learn selector that keeps the best genes of a ranking.

    Parameters
    ----------
    method : str
        A key of `RANKINGS`.
    n_genes : int
        How many genes to keep.
    lam, k, gamma
        As in `RankSettings`.
    unlabelled : optional
        A label that means unlabelled, as None and NaN do. Set -1 for the convention of scikit-
        learn's semi-supervised estimators; otherwise -1 is a class like any other.

    Attributes
    ----------
    scores_, ranking_, notes_
        After fitting, those of `rank_genes`. Rank 1 is best.

    Examples
    --------
    >>> X = [[1, 0], [2, 1], [2, 8], [1, 9]]
    >>> core.GeneSelector("t", n_genes=1).fit(X, ["a", "a", "b", "b"]).get_support().tolist()
    [False, True]
    """

    def __init__(
        self,
        method: str = "auto",
        n_genes: int = 20,
        *,
        lam: float = RankSettings.lam,
        k: int = RankSettings.k,
        gamma: float = RankSettings.gamma,
        unlabelled: Any = None,
    ) -> None:
        self.method = method
        self.n_genes = n_genes
        self.lam = lam
        self.k = k
        self.gamma = gamma
        self.unlabelled = unlabelled

    def fit(self, X: Any, y: Any = None) -> Self:
        if not isinstance(self.n_genes, Integral) or self.n_genes < 1:
            raise InputError(f"n_genes must be a whole number of at least 1, not {self.n_genes!r}.")
        X = validate_data(
            self, X, accept_sparse="csr", ensure_all_finite="allow-nan", ensure_min_samples=2
        )
        if y is None and self.__sklearn_tags__().target_tags.required:
            raise InputError(f"{self.method} requires y to be passed, but the target y is None.")
        table = rank_genes(
            X, self.method, self._labels(y), lam=self.lam, k=self.k, gamma=self.gamma
        )
        self.scores_ = table["score"].to_numpy()
        self.ranking_: np.ndarray = table["rank"].to_numpy()
        self.notes_ = table.attrs["notes"]
        return self

    def _labels(self, y: Any) -> np.ndarray | None:
        if y is None:
            return None
        labels = column_or_1d(np.asarray(y, dtype=object))
        return pd.Series(labels).mask(lambda known: known.isin([self.unlabelled])).to_numpy()

    def _get_support_mask(self) -> np.ndarray:
        check_is_fitted(self)
        return self.ranking_ <= self.n_genes

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.allow_nan = True
        tags.target_tags.required = (
            self.method in RANKINGS and RANKINGS[self.method].labels_needed > 0
        )
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags
