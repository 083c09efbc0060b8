"""The frozen classifier's method as a scikit-learn estimator."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from core.common.arguments import whole_number
from core.common.errors import InputError
from core.prediction.transfer.matching import Columns
from core.prediction.transfer.ranks import normal_scores, rank_blocks
from core.prediction.transfer.rule import Readings, Rule
from core.prediction.transfer.training import fit, training_rows
from core.samples.folds import subject_codes

_MATRIX: dict[str, Any] = {"accept_sparse": "csr", "ensure_all_finite": "allow-nan"}


class RankClassifier(ClassifierMixin, BaseEstimator):
    """The method of `train_classifier`, for pipelines and cross-validation.

    Genes are matched by position. Give it raw or logged values, not scaled genes: it ranks the
    genes within each sample.

    Parameters
    ----------
    n_genes : int, optional
        As for `train_classifier`.

    Attributes
    ----------
    classes_, markers_
        After fitting: the classes, and the columns that vote, best first.

    Examples
    --------
    >>> X, y = [[1, 5, 9], [2, 5, 8], [9, 5, 1], [8, 5, 2]], ["a", "a", "b", "b"]
    >>> core.RankClassifier().fit(X, y).predict([[10, 200, 3000]]).tolist()
    ['a']
    """

    def __init__(self, n_genes: int | None = None) -> None:
        self.n_genes = n_genes

    def fit(self, X: Any, y: Any, subjects: Any = None) -> Self:
        """`subjects` keeps one subject's samples together when the confidence is calibrated."""
        n_genes = None if self.n_genes is None else whole_number(self.n_genes, "n_genes")
        X, y = validate_data(self, X, y, ensure_min_features=2, **_MATRIX)
        check_classification_targets(y)
        self.classes_, codes = np.unique(y, return_inverse=True)
        if len(self.classes_) < 2:
            raise InputError("A classifier needs two classes, and these samples have one class.")
        rows = training_rows(codes, X.shape[1])
        scores = normal_scores(X, Columns.single(np.arange(X.shape[1])), rows)
        self._found = fit(scores, codes[rows], subject_codes(subjects, len(y))[rows], n_genes)
        self._rule = Rule.fit(self._found.summary, self._found.shape)
        self.markers_ = self._found.kept[self._rule.markers]
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """A row per sample and a column per class, with all classes equally likely beforehand."""
        check_is_fitted(self)
        X = validate_data(self, X, reset=False, **_MATRIX)
        blocks = rank_blocks(X, Columns.single(self._found.kept))
        readings = Readings.joined(map(self._rule.read, blocks))
        return self._found.calibration.probabilities(readings, self._rule)

    def predict(self, X: Any) -> np.ndarray:
        """The likeliest class of each sample."""
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.allow_nan = True
        # The checks' two features have only two orders.
        tags.classifier_tags.poor_score = True
        return tags
