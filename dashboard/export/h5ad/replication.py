"""The classifier that the Predict tab applies to this study, in the .h5ad file."""

from contextlib import suppress
from typing import Any

import pandas as pd

from core.analysis.job import Progress
from core.common.errors import InputError
from dashboard.export.h5ad.draft import Draft, Part
from dashboard.results.replication import Trial, applied_classifier, trial
from dashboard.results.survival import ratio_table


def part(draft: Draft) -> Part:
    """It names no sample of the first study."""
    yield Progress(0, "Applying the classifier")
    with suppress(InputError):
        if kept := applied_classifier(draft.analysis, draft.view):
            draft.contents.uns["replication"] = _entry(trial(draft.analysis, kept))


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
