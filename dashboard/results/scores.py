"""The scores on the thumbnails."""

from typing import Any

from core.analysis.analysis import Analysis
from dashboard.results.picture import Picture

_TASKS = {
    "balanced_accuracy": "predict the labels of unseen samples",
    "trustworthiness": "keep true neighbours together (1 is perfect)",
}


def thumbnail_score(analysis: Analysis, picture: Picture) -> dict[str, Any] | None:
    found = analysis.embedding_score(picture.method, picture.kappa)
    return {
        # Rounded as shown, so that equal-looking scores are marked alike.
        "value": round(found.value, 2),
        "text": found.text,
        "sentence": f"Scores: how well the first three axes {_TASKS[found.measure]}.",
        "definition": f"{found.title}. {found.definition}",
    }
