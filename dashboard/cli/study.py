"""From a command's options to an analysis."""

import argparse
import hashlib
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import pandas as pd

from core.analysis.analysis import Analysis, Scope
from core.analysis.columns import DRAWN_LABELS, default_label, many_classes_note, sample_columns
from core.common.errors import InputError
from core.common.hashing import fingerprint
from core.common.wording import listed
from core.preparation import AS_IN_FILE, Recipe
from core.preparation.batches import correctable_batches
from core.reading.formats.tenx import with_partners
from dashboard.address import View
from dashboard.cli import options
from dashboard.storage.opening import add_files, read_record


def open_analysis(arguments: argparse.Namespace, **reading: Any) -> tuple[Analysis, View]:
    """The study under the options given. An exported analysis supplies those that are not."""
    files = arguments.file, arguments.samples, arguments.genes
    record, view = read_record(*files, **options.reading(arguments) | reading)
    view |= options.given(arguments, ("label", "metric", "kappa"))
    columns = sample_columns(record)
    for name, column in options.given(
        arguments, ("label", "subject", "batch", "protected")
    ).items():
        _require_column(columns, column, options.flag(name))
    # An exported analysis may have lost its label column in another program.
    label = View(view).get("label", default_label(record), ["", *columns]) or None
    analysis = Analysis(
        record,
        Scope(record.id, subset=view.get("subset"), panel=view.get("panel")),
        label=label,
        metric=view.get("metric", Scope.metric),
        recipe=_recipe(record.recipe, arguments, label),
        subject=record.subject if arguments.subject is None else arguments.subject or None,
        excluded=[*record.excluded, *(arguments.exclude or [])],
    )
    if arguments.batch:
        # The dashboard would go on without the correction; a command must refuse.
        correctable_batches(analysis.sheet, arguments.batch, analysis.record.recipe.protected)
    return analysis, View(view)


def study_notes(analysis: Analysis, uses_labels: bool) -> list[str]:
    """What was guessed or changed on the way from the file to the values."""
    record, scope = analysis.record, analysis.scope
    lines = [
        *record.study.uns["reading"]["notes"],
        " ".join(record.recipe.describe()),
        *analysis.prepared.notes,
        uses_labels and scope.label and f"The classes are those of “{scope.label}”.",
        uses_labels and scope.label and many_classes_note(scope.label, len(analysis.classes.names)),
        uses_labels and analysis.label_is_drawn and DRAWN_LABELS,
        uses_labels and record.subject and f"The subjects are those of “{record.subject}”.",
        analysis.subset and f"Only “{analysis.subset[1]}” is used, as in the saved analysis.",
        analysis.panel and f"The saved analysis embeds with {analysis.panel.title}.",
    ]
    return [line for line in lines if isinstance(line, str)]


def study_json(analysis: Analysis) -> dict[str, Any]:
    record = analysis.record
    return {
        "name": record.name,
        "sha256": record.matrix_hash,
        "samples": len(analysis.samples),
        "genes": len(analysis.prepared.genes),
        "label": analysis.label,
        "subject": record.subject,
        "metric": analysis.scope.metric,
        "recipe": asdict(record.recipe),
    }


def resume_or_add(arguments: argparse.Namespace) -> str:
    """The stored study that came from files with these contents, else a new one."""
    from dashboard.storage.store import Store

    store, reading = Store(arguments.home), options.reading(arguments)
    files = arguments.file, arguments.samples, arguments.genes
    # The mark lies among the kept files, and so follows them when a reading is corrected.
    mark = f".from-{fingerprint([_digests(path) if path else None for path in files], reading)}"
    for entry in store.entries():
        if (source := store.source(entry.id)) and (source / mark).exists():
            return entry.id
    study = add_files(store, *files, **reading)
    if source := store.source(study):
        (source / mark).touch(mode=0o600)
    return study


def _digests(path: Path) -> list[str]:
    found = []
    for file in filter(
        Path.is_file, with_partners(path) if path.is_file() else sorted(path.rglob("*"))
    ):
        with file.open("rb") as content:
            digest = hashlib.file_digest(content, "sha256").hexdigest()
        found.append(f"{'' if file == path else file.name} {digest}")
    return found


def _recipe(default: Recipe, arguments: argparse.Namespace, label: str | None) -> Recipe:
    steps = options.given(arguments, options.RECIPE_FLAGS)
    for name in steps.keys() & {"variable_genes", "batch", "protected"}:
        steps[name] = steps[name] or None
    if steps.get("batch") not in (None, label):
        steps.setdefault("protected", label)
    return replace(AS_IN_FILE if arguments.as_is else default, **steps)


def _require_column(columns: pd.DataFrame, name: str, flag: str) -> None:
    if name and name not in columns:
        known = f"The columns are {listed(columns, 20)}."
        remedy = known if columns.shape[1] else "Give the sample sheet with --samples."
        raise InputError(f"There is no column “{name}” for {flag}. {remedy}")
