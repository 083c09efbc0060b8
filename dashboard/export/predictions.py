"""The predictions within the study, in the copied script and the .h5ad file."""

from collections.abc import Generator
from dataclasses import asdict
from typing import Any

import pandas as pd

from core.analysis.analysis import Analysis
from core.analysis.job import Progress
from core.analysis.predictions import predictions_job
from core.common.errors import InputError
from core.prediction.within import Predictions
from dashboard.address import View

KEY = "predictions"
# The table's columns, under their names in `obs`.
COLUMNS = {
    "label": "predicted_class",
    "confidence": "prediction_confidence",
    "familiar": "prediction_familiar",
    "doubtful": "label_doubtful",
}


def script_lines(analysis: Analysis, view: View) -> list[str]:
    predictions_job(analysis)  # It refuses labels that allow none.
    return [
        "predictions = analysis.predictions()",
        "print(predictions.headline, predictions.accuracy.sentence)",
        "print(predictions.table)",
    ]


def file_steps(analysis: Analysis, at: float) -> Generator[Progress, None, Predictions | None]:
    try:
        return (yield from predictions_job(analysis).run(at, at))
    except InputError:
        return None


def sample_columns(found: Predictions | None, names: pd.Index) -> pd.DataFrame:
    """Blank for samples that are not in use."""
    if found is None:
        return pd.DataFrame(index=names)
    table = found.table[list(COLUMNS)].astype({"familiar": "boolean", "doubtful": "boolean"})
    return table.rename(columns=COLUMNS).reindex(names)


def summary(analysis: Analysis, found: Predictions | None) -> dict[str, Any]:
    """The entry of `uns`, or none."""
    if found is None:
        return {}
    measured = {name: value for name, value in asdict(found.accuracy).items() if value is not None}
    said = " ".join([found.headline, found.accuracy.sentence, *found.notes])
    return {KEY: {"label": analysis.label, "summary": said, "expected_accuracy": measured}}
