"""The scores on the thumbnails."""

from typing import Any

from core.analysis.analysis import Analysis
from core.samples.testable import TOO_FEW_LABELS
from dashboard.results.picture import Picture
from dashboard.results.predictions import accuracy_note

_MEANINGS = {
    "balanced_accuracy": "how often each picture puts a test sample in its right class",
    "trustworthiness": "how well each picture keeps similar samples together (1 is perfect)",
}


def thumbnail_score(analysis: Analysis, picture: Picture) -> dict[str, Any] | None:
    found = analysis.embedding_score(picture.method, picture.kappa)
    note = accuracy_note(analysis)
    too_few = " There are too few labels to measure accuracy." * (note == TOO_FEW_LABELS)
    definition = f"{found.definition} It uses the first three axes. ({found.title}) {note}"
    return {
        # Rounded as shown, so that equal-looking scores are marked alike.
        "value": round(found.value, 2),
        "text": found.text,
        "sentence": f"Scores show {_MEANINGS[found.measure]}.{too_few}",
        "definition": definition.strip(),
    }
