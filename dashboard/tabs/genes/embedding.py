"""“Embed with these genes”: a gene panel for Explore and Compare, under the rule on labels."""

from typing import Any

import numpy as np
from dash import Dash

from core.analysis import ranked
from core.analysis.analysis import Analysis
from core.analysis.choice import Choice
from core.analysis.gene_lists import PASTED, gene_list
from core.analysis.record import Panel
from core.common.errors import InputError
from core.common.hashing import fingerprint
from core.common.wording import counted
from core.ranking import RANKINGS, gene_order
from core.samples.folds import stratified_split
from core.samples.labels import Classes
from dashboard.services import Services
from dashboard.tabs.genes.answers import asked, pasted_genes
from dashboard.ui.edits import serve_edit
from dashboard.ui.state import Props

# At most this share of the samples may choose the genes; the others show whether they work.
CHOOSING_SHARE = 0.5


def register(app: Dash, services: Services) -> None:
    @serve_edit(app, services, "panel")
    def embed(scope: dict[str, Any], question: dict[str, Any], pasted: str | None) -> Props:
        analysis, choice = asked(services, question | {"scope": scope})
        own_list = (pasted or "").strip()
        panel = pasted_panel(analysis, own_list) if own_list else ranked_panel(analysis, choice)
        key = fingerprint(panel)[:12]
        services.store.edit(scope["study"], lambda now: {"panels": now.panels | {key: panel}})
        return {"panel": {"data": key}, "tab": {"data": "explore"}}


def pasted_panel(analysis: Analysis, pasted: str) -> Panel:
    """The list as it stands, unless the labels chose it: then half of them choose it afresh."""
    rows, _ = pasted_genes(analysis, pasted)
    if len(rows) < 2:
        raise InputError("Fewer than two of the pasted genes are in this study. Check the list.")
    listed = gene_list(analysis, rows)
    if not listed.chosen_by_labels:
        return _panel(analysis, f"{len(rows):,} {PASTED}", rows, None)
    units = analysis.geometry.units(analysis.subjects)
    half = _half_of(analysis.classes, units)
    title = (
        f"{counted(len(rows), 'gene')} chosen afresh on half of the labels, in place of a "
        "pasted list that all of them seemed to have chosen"
    )
    rows = listed.fair_genes(ranked.evidence(analysis, half))
    return _panel(analysis, title, rows, np.isin(units, units[half.labelled]))


def ranked_panel(analysis: Analysis, choice: Choice) -> Panel:
    """The table's top genes, unless most samples chose them: then half choose them afresh."""
    rows = ranked.top_genes(ranked.ranking(analysis, choice), choice.top)
    title = f"the top {counted(len(rows), 'gene')} by {RANKINGS[choice.method].title}"
    if not ranked.reads_labels(analysis, choice):
        return _panel(analysis, title, rows, None)
    classes = ranked.revealed(analysis, choice)
    units = analysis.geometry.units(analysis.subjects)
    if np.isin(units, units[classes.labelled]).mean() > CHOOSING_SHARE:
        classes = _half_of(classes, units)
        order = gene_order(ranked.evidence(analysis, classes), choice.method, choice.settings)
        rows, title = order[: choice.top], f"{title}, chosen afresh on half of the labels"
    return _panel(analysis, title, rows, np.isin(units, units[classes.labelled]))


def _half_of(classes: Classes, units: np.ndarray) -> Classes:
    half, _ = stratified_split(classes.codes, units, CHOOSING_SHARE, np.random.default_rng(0))
    return classes.among(half)


def _panel(analysis: Analysis, title: str, rows: np.ndarray, choosers: np.ndarray | None) -> Panel:
    names = [] if choosers is None else analysis.names[choosers].tolist()
    return Panel(title, analysis.prepared.genes[rows].tolist(), names)
