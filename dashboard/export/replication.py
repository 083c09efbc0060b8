"""The classifier that the Predict tab applies to this study, in the copied script."""

import pandas as pd

from core.analysis.analysis import Analysis
from core.common.errors import InputError
from dashboard.address import View
from dashboard.export.python_text import call_line
from dashboard.results.replication import applied_classifier, chosen_classifier, trial
from dashboard.storage.store import Store


def script_lines(store: Store, analysis: Analysis, view: View) -> list[str]:
    if (kept := chosen_classifier(analysis, view)) is None:
        raise InputError("Choose or freeze a classifier first, so that there is a result to copy.")
    file = str(store.classifier_file(analysis.record, kept))
    lines = ["# Eigenscope's copy of the classifier; one that you saved will do as well."]
    lines += [call_line("model = core.load_classifier", file)]
    if applied_classifier(analysis, view) is None:
        return [*lines, "print(model.classes, model.genes)"]
    shown = trial(analysis, kept)
    lines += ["replication = analysis.replication(model)", "print(replication.headline)"]
    lines += [f"print(replication.{part})" for part in ("table", "confusion", "predictions")]
    if any(group.curves and group.curves.hazards for group in shown.with_curves):
        lines += [
            "for group in replication.groups:",
            "    if group.curves and group.curves.hazards:",
            "        print(group.name, group.curves.hazards.table)",
        ]
    return lines + ["places = model.place(study)"] * isinstance(shown.places, pd.DataFrame)
