"""The predictions within the study, in the copied script."""

from core.analysis.analysis import Analysis
from core.analysis.predictions import predictions_job
from dashboard.address import View


def script_lines(analysis: Analysis, view: View) -> list[str]:
    predictions_job(analysis)  # It refuses labels that allow none.
    return [
        "predictions = analysis.predictions()",
        "print(predictions.headline, predictions.accuracy.sentence)",
        "print(predictions.table)",
    ]
