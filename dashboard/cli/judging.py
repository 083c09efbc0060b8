"""The work of `eigenscope group`, and its answer as text and as JSON."""

import argparse
import textwrap
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from core.analysis.analysis import Analysis
from core.analysis.sample_groups import SampleGroup, picked_group
from core.analysis.survival import has_follow_up
from core.common.errors import InputError
from core.common.wording import counted, listed
from core.groups import Verdict
from core.outcomes.survival import Survival
from dashboard.address import View
from dashboard.cli.members import read_members
from dashboard.cli.output import printable
from dashboard.cli.study import study_json, study_notes
from dashboard.results import wording
from dashboard.results.settings import survival_columns
from dashboard.results.survival_wording import curves_sentence, group_conclusion

SHOWN_MARKERS = 10


@dataclass(frozen=True)
class Judged:
    members: list[str]
    verdict: Verdict
    markers: pd.DataFrame
    pathways: str
    survival: Survival | None
    notes: list[str]


def judge(analysis: Analysis, view: View, arguments: argparse.Namespace) -> Judged:
    notes = study_notes(analysis, uses_labels=False)
    if arguments.members:
        side = _listed_side(analysis, arguments.members, notes)
    else:
        side = _class_side(analysis, arguments.value)
    if side.size == len(side.members):
        raise InputError("The group holds every sample, so none is left to compare it with.")
    verdict, markers = analysis.verdict(side), pd.DataFrame()
    notes += verdict.notes
    try:
        found = analysis.markers(side)
        markers = analysis.marker_table(side).rename(columns={"id": "gene"})
        notes += [f"Markers: {wording.markers_sentence(found)}", *found.notes]
    except InputError as error:
        if arguments.out:
            raise
        notes.append(str(error))
    survival = _survival(analysis, view, side, arguments.adjust, notes)
    members = analysis.names[side.members].tolist()
    return Judged(members, verdict, markers, analysis.pathway_line(side), survival, notes)


def as_text(judged: Judged) -> str:
    verdict = judged.verdict
    paragraphs = [
        f"{wording.badge(verdict)[0]} ({counted(len(judged.members), 'sample')})",
        verdict.headline,
        *(f"[{evidence.title}] {evidence.sentence}" for evidence in verdict.evidence),
    ]
    if len(best := judged.markers.head(SHOWN_MARKERS)):
        genes = (f"{gene.name} ({gene.effect:+.2f})" for gene in best.itertuples())
        paragraphs.append(f"Best markers, with their effect: {', '.join(genes)}")
    if judged.pathways:
        paragraphs.append(f"[Pathways] {judged.pathways}")
    if judged.survival:
        said = group_conclusion(judged.survival), curves_sentence(judged.survival)
        paragraphs.append(f"[Survival] {' '.join(said)}")
    return "\n\n".join(textwrap.fill(printable(paragraph), 88) for paragraph in paragraphs)


def as_json(analysis: Analysis, judged: Judged) -> dict[str, Any]:
    fields = "conclusion distinct kind lead p_value headline explained_by quality_flags"
    return {
        "study": study_json(analysis),
        "members": judged.members,
        **{
            name: getattr(judged.verdict, name)
            for name in [*fields.split(), "auc", "auc_p_value", "evidence"]
        },
        "markers": judged.markers.head(SHOWN_MARKERS).to_dict("records"),
        "pathways": judged.pathways,
        "survival": judged.survival and _survival_json(judged.survival),
        "notes": list(dict.fromkeys(judged.notes)),
    }


def _survival(
    analysis: Analysis, view: View, side: SampleGroup, adjust: list[str] | None, notes: list[str]
) -> Survival | None:
    outcome = analysis.outcome(**survival_columns(view))
    if not has_follow_up(outcome) and not adjust:
        return None
    try:
        found = analysis.survival(side, None, outcome, adjust)
    except InputError as error:
        if adjust:
            raise
        notes.append(f"Survival: {error}")
        return None
    notes += [f"Survival: {note}" for note in found.notes]
    return found


def _survival_json(found: Survival) -> dict[str, Any]:
    sides = {
        name: {"subjects": curve.n, "events": curve.events, "median": curve.median}
        for name, curve in (("group", found.group), ("other", found.other))
    }
    hazards = found.hazards
    return {
        "p_value": found.p_value,
        "expected_events": found.expected_events,
        **sides,
        "conclusion": group_conclusion(found),
        "adjusted_for": hazards.covariates if hazards else [],
        "hazard_ratios": hazards.table.to_dict("records") if hazards else [],
    }


def _listed_side(analysis: Analysis, path: Path, notes: list[str]) -> SampleGroup:
    names = analysis.record.study.obs_names
    named = read_members(path, names)
    side = picked_group(analysis, named.members[analysis.samples])
    if side.size == 0:
        raise InputError(f"{path} names no sample in use. Put one name on each line.")
    if left_out := names[named.members].difference(analysis.names).tolist():
        notes.append(f"Not in use, so not in the group: {listed(left_out)}.")
    return side


def _class_side(analysis: Analysis, value: str) -> SampleGroup:
    if analysis.label is None:
        raise InputError("--class needs a column of classes. Name one with --label.")
    return analysis.sample_group((analysis.label, value))
