"""The scores on the thumbnails."""

from typing import Any

from core.analysis.analysis import Analysis
from dashboard.results.picture import Picture

_MEANINGS = {
    "balanced_accuracy": "how often each picture puts a test sample in its right class",
    "trustworthiness": "how well each picture keeps similar samples together (1 is perfect)",
}


def thumbnail_score(analysis: Analysis, picture: Picture) -> dict[str, Any] | None:
    found = analysis.embedding_score(picture.method, picture.kappa)
    return {
        # Rounded as shown, so that equal-looking scores are marked alike.
        "value": round(found.value, 2),
        "text": found.text,
        "sentence": f"Scores show {_MEANINGS[found.measure]}.",
        "definition": f"{found.definition} It uses the first three axes. ({found.title})",
    }
