"""The classifier that the Predict tab applies to this study, in the script and the .h5ad file."""

from collections.abc import Generator
from contextlib import suppress
from typing import Any

import pandas as pd

from core.analysis.analysis import Analysis
from core.analysis.job import Progress
from core.common.errors import InputError
from dashboard.address import View
from dashboard.export.python_text import call_line
from dashboard.results.replication import Trial, applied_classifier, chosen_classifier, trial
from dashboard.results.survival import ratio_table
from dashboard.storage.store import Store

KEY = "replication"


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


def file_steps(analysis: Analysis, view: View) -> Generator[Progress, None, dict[str, Any]]:
    """The entry of `uns`, or none. It names no sample of the first study."""
    yield Progress(1, "Applying the classifier")
    with suppress(InputError):
        if kept := applied_classifier(analysis, view):
            return {KEY: _entry(trial(analysis, kept))}
    return {}


def _entry(shown: Trial) -> dict[str, Any]:
    found, table = shown.found, shown.table
    assert found
    table["in_both"] = table.pop("same_as").notna()
    if isinstance(places := shown.places, pd.DataFrame):
        table[[f"axis_{n + 1}" for n in range(places.shape[1])]] = places.to_numpy()
    tables = {"groups": found.table, "predictions": table}
    if found.confusion is not None:
        counts = found.confusion.rename_axis(index="known").stack()
        tables["confusion"] = counts.reset_index(name="samples")
    ratios = [
        ratio_table(group.curves, (group.name, "the rest")).assign(of=group.name)
        for group in shown.with_curves
        if group.curves and group.curves.hazards
    ]
    if ratios:
        tables["hazard_ratios"] = pd.concat(ratios, ignore_index=True)
    said = {"classifier": shown.kept.title, "status": found.status, "headline": found.headline}
    indexed = {name: each.rename(index=str) for name, each in tables.items()}
    return {**said, "notes": " ".join(found.notes), **indexed}
