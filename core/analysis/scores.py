"""The one score that stands beside a picture."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from core.evaluation import Headline, headline_score
from core.evaluation.recommendation import PICTURE_DIMS

if TYPE_CHECKING:
    from core.analysis.analysis import Analysis


def embedding_score(analysis: Analysis, method: str, kappa: int = 10) -> Headline:
    """Score an embedding's first three axes.

    Parameters
    ----------
    method, kappa
        As for `embedding`.

    Returns
    -------
    Headline
        Balanced accuracy on held-out samples or, without usable labels, trustworthiness.
    """
    embedding = analysis.embedding(method, kappa)

    def score() -> Headline:
        shown = replace(embedding, coords=embedding.coords[:, :PICTURE_DIMS])
        known = analysis.classes, analysis.subjects, analysis.chosen_on
        return headline_score(analysis.geometry, shown, *known)

    return analysis.cached("headline", score, method, embedding.kappa)
