"""The scores on the thumbnails."""

from dataclasses import replace
from typing import Any

from core.analysis.analysis import Analysis
from core.evaluation import Headline, headline_score
from dashboard.results.picture import Picture

SCORED_AXES = 3
_TASKS = {
    "balanced_accuracy": "predict the labels of unseen samples",
    "trustworthiness": "keep true neighbours together (1 is perfect)",
}


def thumbnail_score(analysis: Analysis, picture: Picture) -> dict[str, Any] | None:
    embedding = analysis.embedding(picture.method, picture.kappa)

    def score() -> Headline:
        shown = replace(embedding, coords=embedding.coords[:, :SCORED_AXES])
        known = analysis.classes, analysis.subjects, analysis.chosen_on
        return headline_score(analysis.geometry, shown, *known)

    found = analysis.cached("headline", score, picture.method, embedding.kappa)
    return {
        # Rounded as shown, so that equal-looking scores are marked alike.
        "value": round(found.value, 2),
        "text": found.text,
        "sentence": f"Scores: how well the first three axes {_TASKS[found.measure]}.",
        "definition": f"{found.title}. {found.definition}",
    }
