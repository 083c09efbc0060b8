"""Give every sample a class, from the study's own labels or from a saved classifier.

examples:
  eigenscope predict expression.csv --samples samples.csv --label class --out classes.csv
  eigenscope predict expression.csv --samples samples.csv --save model.json --out classes.csv
  eigenscope predict other.csv --model model.json --out classes.csv
  eigenscope predict cohorts/* --model model.json --out results
"""

import argparse
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

from core.common.errors import InputError
from dashboard.cli import answers, options, output
from dashboard.cli.answers import Answer
from dashboard.loading import loading_libraries

if TYPE_CHECKING:
    import pandas as pd

    from core.analysis.analysis import Analysis
    from core.prediction.transfer.classifier import FrozenClassifier
    from core.prediction.within import Predictions

USAGE = (
    "%(prog)s FILE [--samples SHEET --label COLUMN | --model MODEL] [--save MODEL] --out TABLE "
    "[options]\n"
    "       %(prog)s FILE... [--model MODEL] [--jobs N | --scheduler ADDRESS] --out DIR [options]"
)


def configure(parser: argparse.ArgumentParser) -> None:
    with answers.shared_options(parser):
        either = parser.add_mutually_exclusive_group().add_argument
        applying = "apply this saved classifier, and judge whether its classes replicate"
        either("--model", type=Path, metavar="MODEL", help=applying)
        saving = "also save the labelled classes as a classifier for other studies (.json)"
        either("--save", type=Path, metavar="MODEL", help=saving)
        genes = "with --save: the number of marker genes (default: chosen for you)"
        parser.add_argument("--n-genes", type=options.count, metavar="N", help=genes)


def run(arguments: argparse.Namespace) -> None:
    _check_files(arguments)
    if not arguments.model:
        settings = options.given(arguments, ("save", "n_genes"))
        return answers.give(arguments, "Predicting", _by_labels, settings)
    with loading_libraries():
        from core.prediction.transfer.classifier import load_classifier

    settings = {"model": load_classifier(arguments.model), "label": arguments.label or None}
    answers.give(arguments, "Applying the classifier", _by_model, settings, min_samples=1)


def _check_files(arguments: argparse.Namespace) -> None:
    out, save = arguments.out, arguments.save
    if arguments.n_genes and not save:
        raise InputError("--n-genes sets the size of a saved classifier. Add --save, or drop it.")
    if save and answers.is_many(arguments):
        raise InputError("--save makes a classifier from one study. Give one FILE, and no workers.")
    if save:
        output.check_target(save, options.inputs(arguments), (".json",), "--save")
    if out and save and out.resolve() == save.resolve():
        raise InputError("Give --out and --save different names.")
    if out and arguments.model and not answers.is_many(arguments):
        output.check_target(out, [arguments.model], output.TABLE_ENDINGS)


def _by_labels(
    analysis: "Analysis", show: output.Show, save: Path | None = None, n_genes: int | None = None
) -> Answer:
    from core.analysis.predictions import predictions_job
    from dashboard.cli.study import study_json, study_notes
    from dashboard.results.predictions import saved_table

    if analysis.label is None:
        raise InputError(
            "There are no labels to learn from. Give --samples and --label, or a --model."
        )
    found = output.finish(predictions_job(analysis).steps(), show)
    lines = [found.headline, found.accuracy.sentence, *_to_look_at(found)]
    if save:
        show("Making the classifier")
        lines.append(_save(analysis, save, n_genes))
    summary = {
        "study": study_json(analysis),
        "headline": found.headline,
        "expected_accuracy": asdict(found.accuracy),
        "saved": save,
    }
    notes = [*study_notes(analysis.changed(panel=None), uses_labels=True), *found.notes]
    return Answer(saved_table(found), lines, summary, notes)


def _to_look_at(found: "Predictions") -> list[str]:
    from core.common.wording import listed

    table = found.table
    named = {
        "Like none of the classes": table.index[~table["familiar"]],
        "Labels that look wrong": table.index[table["doubtful"]],
        "Label these next": table["label_next"].dropna().sort_values().index,
    }
    return [f"{title}: {listed(names, 10)}." for title, names in named.items() if len(names)]


def _save(analysis: "Analysis", target: Path, n_genes: int | None) -> str:
    from core.common.wording import counted

    model = analysis.freeze(n_genes=n_genes)
    with output.writing(target) as path:
        model.save(path)
    return f"Saved a classifier of {counted(len(model.genes), 'gene')} to {target}."


def _by_model(
    analysis: "Analysis", _: output.Show, model: "FrozenClassifier", label: str | None
) -> Answer:
    from core.prediction.transfer.replication import FEWEST_SAMPLES

    study = analysis.record.study
    notes = study.uns["reading"]["notes"]
    if study.n_obs < FEWEST_SAMPLES:
        return _classified(model.predict(study), notes)
    found = analysis.replication(model, label)
    lines = [found.headline]
    for group in found.groups:
        evidence = (each.text for each in (group.present, group.markers, group.survival))
        lines += [f"  {group.headline}", *(f"    {text}" for text in dict.fromkeys(evidence))]
    if found.accuracy is not None:
        lines.append(f"Balanced accuracy against “{found.column}” is {found.accuracy_text}.")
    summary = {name: getattr(found, name) for name in ("status", "headline", "column", "accuracy")}
    summary["classes"] = found.table.to_dict("records")
    return Answer(_by_sample(found.predictions), lines, summary, [*notes, *found.notes])


def _classified(table: "pd.DataFrame", notes: list[str]) -> Answer:
    from core.prediction.transfer.results import CANNOT_TELL

    headline = "Each sample has a class. There are too few to test whether the classes replicate."
    summary = {"status": CANNOT_TELL, "headline": headline}
    return Answer(_by_sample(table), [headline], summary, [*notes, *table.attrs["notes"]])


def _by_sample(table: "pd.DataFrame") -> "pd.DataFrame":
    return table.rename_axis("sample").reset_index()
