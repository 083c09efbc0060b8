"""The predictions within the study, in the .h5ad file."""

from dataclasses import asdict

from core.analysis.predictions import predictions_job
from core.common.errors import InputError
from dashboard.export.h5ad.draft import Draft, Part

# The table's columns, under their names in `obs`.
COLUMNS = {
    "label": "predicted_class",
    "confidence": "prediction_confidence",
    "familiar": "prediction_familiar",
    "doubtful": "label_doubtful",
}


def part(draft: Draft) -> Part:
    """Blank for samples that are not in use."""
    try:
        found = yield from predictions_job(draft.analysis).run()
    except InputError:
        return
    table = found.table.astype({"familiar": "boolean", "doubtful": "boolean"})
    for ours, name in COLUMNS.items():
        draft.add_to_samples(name, table[ours].reindex(draft.study.obs_names))
    measured = {name: value for name, value in asdict(found.accuracy).items() if value is not None}
    draft.contents.uns["predictions"] = {
        "label": draft.analysis.label,
        "summary": " ".join([found.headline, found.accuracy.sentence, *found.notes]),
        "expected_accuracy": measured,
    }
