"""The samples' groups and classes in the .h5ad file, with their colours, markers and verdicts."""

from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from core.analysis.analysis import Analysis
from core.analysis.columns import label_choices
from core.analysis.job import Progress
from core.analysis.sample_groups import SampleGroup, class_groups, saved_groups
from core.common.errors import InputError
from dashboard.export.h5ad.draft import Draft, Part, as_text
from dashboard.export.h5ad.scanpy_markers import MARKERS, MarkerTables, marker_rows
from dashboard.figures.class_styles import class_styles


def columns(draft: Draft) -> Part:
    """The saved groups, which samples the results are about, any selection, and the colours."""
    yield Progress(0, "Listing the samples")
    analysis, every = draft.analysis, np.arange(draft.study.n_obs)
    for name in analysis.all_columns.columns.drop(draft.study.obs.columns):
        draft.written[name] = draft.add_to_samples(name, analysis.all_columns[name])
    draft.add_to_samples("in_use", np.isin(every, analysis.samples))
    if len(selected := analysis.samples[analysis.members(draft.selection)]):
        draft.add_to_samples("selected", np.isin(every, selected))
    for name in dict.fromkeys([*label_choices(analysis.all_columns), analysis.label]):
        if name is not None:
            _add_colours(draft, name)


def groups(draft: Draft) -> Part:
    """Markers for each class and saved group, and verdicts on the saved groups."""
    analysis, sides = draft.analysis, all_groups(draft.analysis)
    markers: dict[str, dict[str, pd.DataFrame]] = {}
    verdicts = []
    for number, side in enumerate(sides):
        yield Progress(number / len(sides), f"Judging {side.name}")
        column, name = side.origin or []
        with suppress(InputError):
            rows = marker_rows(analysis.markers(side, auc_genes=0).table, len(sides))
            markers.setdefault(draft.written[column], {})[name] = rows
        if column not in draft.study.obs:
            verdicts.append(_verdict_row(analysis, side))
    for number, (column, tables) in enumerate(markers.items()):
        key = f"{MARKERS}_{column}" if number else MARKERS
        draft.contents.markers[key] = MarkerTables(column, tables)
    if verdicts:
        draft.contents.own["verdicts"] = pd.DataFrame(verdicts).rename(index=str)


def all_groups(analysis: Analysis) -> list[SampleGroup]:
    return [*class_groups(analysis), *saved_groups(analysis)]


def _add_colours(draft: Draft, name: str) -> None:
    """scanpy groups by categories of text only, so a label of numbers gets a second column."""
    column = draft.analysis.all_columns[name]
    if pd.api.types.is_numeric_dtype(column):
        if name != draft.analysis.label:
            return
        draft.written[name] = draft.add_to_samples(f"{name} (classes)", as_text(column))
    styles = class_styles(draft.analysis, name)
    colours = [styles[each].colour for each in as_text(column).categories]
    draft.contents.uns[f"{draft.written[name]}_colors"] = colours


def _verdict_row(analysis: Analysis, side: SampleGroup) -> dict[str, Any]:
    verdict = analysis.verdict(side)
    named = {name: getattr(verdict, name) for name in ("kind", "lead", "p_value", "headline")}
    return {"group": side.name, "samples": side.size, **named}
