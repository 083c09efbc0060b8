"""Several studies as one job, from the same tasks that `eigenscope compare` hands out."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import pandas as pd

from core.analysis.analysis import Analysis
from core.analysis.assessment import MOST_SAMPLES, protocol_of
from core.analysis.columns import DRAWN_LABELS
from core.analysis.job import Progress
from core.common.errors import InputError
from core.common.hashing import fingerprint
from core.comparison.summary import Summary, summarise
from core.comparison.tasks import Plan, Task, study_tasks, task_blocks, task_rows


@dataclass(frozen=True)
class Comparison:
    """`summary` covers the studies finished so far."""

    summary: Summary
    notes: tuple[str, ...]


def distinct_names(names: Sequence[str]) -> list[str]:
    """Results are told apart by their study's name, so a repeated one gets a number."""
    taken: list[str] = []
    for name in names:
        numbered = (f"{name} ({number})" for number in range(2, len(names) + 2))
        taken.append(next(free for free in (name, *numbered) if free not in taken))
    return taken


def planned(
    analysis: Analysis, name: str, plan: Plan, repeats: int, most_samples: int = MOST_SAMPLES
) -> tuple[list[Task], list[str]]:
    """A study's tasks and notes. One that cannot be scored has no tasks, and a note on why."""
    try:
        protocol = protocol_of(analysis, repeats, most_samples).require_labels()
    except InputError as error:
        return [], [f"{name} is left out. {error}"]
    drawn = [DRAWN_LABELS] * analysis.label_is_drawn
    said = (f"{name} is scored on the column “{analysis.label}”.", *drawn, *protocol.notes)
    return study_tasks(name, protocol, plan), [" ".join(said)]


def comparison_steps(
    *analyses: Analysis, names: list[str], plan: Plan, repeats: int
) -> Iterator[Progress]:
    """Each study's rows are cached apart, so that adding a study computes only that one."""
    tables: list[pd.DataFrame] = []
    notes: list[str] = []
    result = None
    for number, (name, analysis) in enumerate(zip(names, analyses, strict=True)):
        if analysis.panel:
            analysis = analysis.changed(panel=None)
            notes.append(f"The gene panel is set aside, so that {name} is scored like the others.")
        if analysis.subset_name:
            notes.append(f"Of {name}, only {analysis.subset_name} is scored.")
        tasks, said = planned(analysis, name, plan, repeats)
        notes += said
        if not tasks:
            continue
        key = fingerprint(analysis.key, "comparison", plan, repeats)
        if (rows := analysis.cache.read(key)) is None:
            parts = []
            for task in tasks:
                blocks, share = [], (number + task.repeat / repeats) / len(names)
                for block in task_blocks(task):
                    blocks.append(block)
                    yield Progress(share, f"Scoring {name} ({number + 1} of {len(names)})", result)
                parts.append(task_rows(task, blocks))
            analysis.cache.write(key, rows := pd.concat(parts, ignore_index=True))
        tables.append(rows.assign(study=name))
        result = Comparison(summarise(pd.concat(tables)), tuple(notes))
    if result is None:
        raise InputError(" ".join(notes))
    yield Progress(1, result=Comparison(result.summary, tuple(notes)))
