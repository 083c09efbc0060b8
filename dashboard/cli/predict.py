"""Give every sample a class, from the study's own labels or from a saved classifier.

examples:
  eigenscope predict expression.csv --samples samples.csv --label class --out classes.csv
  eigenscope predict expression.csv --samples samples.csv --save model.json --out classes.csv
  eigenscope predict other.csv --model model.json --out classes.csv
"""

import argparse
import sys
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from core.common.errors import InputError
from dashboard.cli import options, output
from dashboard.cli.one_study import opened, shared_options

if TYPE_CHECKING:
    import pandas as pd

    from core.analysis.analysis import Analysis
    from core.prediction.within import Predictions

USAGE = (
    "%(prog)s FILE [--samples SHEET --label COLUMN | --model MODEL] [--save MODEL] --out TABLE "
    "[options]"
)


class Answer(NamedTuple):
    table: "pd.DataFrame"
    lines: list[str]
    summary: dict[str, Any]
    notes: list[str]


def configure(parser: argparse.ArgumentParser) -> None:
    with shared_options(parser):
        either = parser.add_mutually_exclusive_group().add_argument
        applying = "apply this saved classifier, and judge whether its classes replicate"
        either("--model", type=Path, metavar="MODEL", help=applying)
        saving = "also save the labelled classes as a classifier for other studies (.json)"
        either("--save", type=Path, metavar="MODEL", help=saving)
        genes = "with --save: the number of marker genes (default: chosen for you)"
        parser.add_argument("--n-genes", type=options.count, metavar="N", help=genes)


def run(arguments: argparse.Namespace) -> None:
    _check_files(arguments)
    answer = _by_model(arguments) if arguments.model else _by_labels(arguments)
    if not arguments.json:
        # Standard output may be taken by the table.
        text = "\n".join(map(output.printable, answer.lines))
        print(text, file=sys.stdout if arguments.out else sys.stderr)
    output.deliver(answer.table, "samples", answer.summary, answer.notes, arguments)


def _check_files(arguments: argparse.Namespace) -> None:
    out, save = arguments.out, arguments.save
    if arguments.n_genes and not save:
        raise InputError("--n-genes sets the size of a saved classifier. Add --save, or drop it.")
    if save:
        output.check_target(save, options.inputs(arguments), (".json",), "--save")
    if out and save and out.resolve() == save.resolve():
        raise InputError("Give --out and --save different names.")
    if out and arguments.model:
        output.check_target(out, [arguments.model], output.TABLE_ENDINGS)


def _by_labels(arguments: argparse.Namespace) -> Answer:
    with opened(arguments, "Predicting") as (analysis, _, show):
        from core.analysis.predictions import predictions_job
        from dashboard.cli.study import study_json, study_notes
        from dashboard.results.predictions import saved_table

        if analysis.label is None:
            raise InputError(
                "There are no labels to learn from. Give --samples and --label, or a --model."
            )
        found = output.finish(predictions_job(analysis).steps(), show)
        lines = [found.headline, found.accuracy.sentence, *_to_look_at(found)]
        if arguments.save:
            show("Making the classifier")
            lines.append(_save(analysis, arguments))
    summary = {
        "study": study_json(analysis),
        "headline": found.headline,
        "expected_accuracy": asdict(found.accuracy),
        "saved": arguments.save,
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


def _save(analysis: "Analysis", arguments: argparse.Namespace) -> str:
    from core.common.wording import counted

    model = analysis.freeze(n_genes=arguments.n_genes)
    with output.writing(arguments.save) as path:
        model.save(path)
    return f"Saved a classifier of {counted(len(model.genes), 'gene')} to {arguments.save}."


def _by_model(arguments: argparse.Namespace) -> Answer:
    from core.prediction.transfer.classifier import load_classifier
    from core.prediction.transfer.replication import FEWEST_SAMPLES

    model = load_classifier(arguments.model)
    with opened(arguments, "Applying the classifier", min_samples=1) as (analysis, _, _):
        study = analysis.record.study
        notes = study.uns["reading"]["notes"]
        if study.n_obs < FEWEST_SAMPLES:
            return _classified(model.predict(study), notes)
        found = analysis.replication(model, arguments.label or None)
    lines = [found.headline]
    for group in found.groups:
        evidence = (each.text for each in (group.present, group.markers, group.survival))
        lines += [f"  {group.headline}", *(f"    {text}" for text in dict.fromkeys(evidence))]
    if found.accuracy is not None:
        lines.append(f"Balanced accuracy against “{found.column}” is {found.accuracy:.0%}.")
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
