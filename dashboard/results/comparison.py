"""The advice and the curves of a comparison of embeddings, for the page and the report."""

from typing import Any

import pandas as pd
from dash import html

from core.analysis.assessment import Assessment
from core.analysis.columns import DRAWN_LABELS
from core.embeddings import METHODS
from core.evaluation.measures import MEASURES, measure_columns, measure_of
from core.evaluation.scorecard import mean_curves
from dashboard.figures.comparison import Panel, by_dimension, lines_to_beat
from dashboard.figures.theme import Figure, blank
from dashboard.ui.widgets import button, message, notes

GENES = {"all": "All genes", "pruned": "Pruned"}
ACCURACIES = {"balanced_accuracy": "Balanced", "accuracy": "Plain"}
_CLASSIFIERS = {"": "SVM", "c45_": "C4.5"}
_HEADLINES = {"clear": "Recommended", "tied": "No single winner", "chance": "Nothing to recommend"}


def advice(result: Assessment, drawn_labels: bool = False) -> list[Any]:
    said = notes([*filter(None, [result.why_unlabelled]), *result.notes])
    if (found := result.recommendation) is None:
        return [
            html.H2("Which embedding should I trust?"),
            html.P("Working it out…", className="compare-sentence muted"),
            said,
        ]
    title = _HEADLINES[found.kind] + ("" if result.lines else ", judged without labels")
    use = button(
        f"Show {METHODS[found.method].short_title} in Explore",
        "compare-use",
        "primary",
        data_action="followAdvice",
        data_method=found.method,
        data_kappa=found.kappa,
    )
    return [
        html.H2(title, className=found.kind),
        html.P(found.sentence, className="compare-sentence"),
        None if found.kind == "chance" else use,
        message(DRAWN_LABELS, "warning") if drawn_labels else None,
        html.P(found.explanation, className="lead"),
        said,
    ]


def scorecard_columns(rows: pd.DataFrame) -> list[str]:
    """Tightness is given for each of two classes, and averaged over more."""
    if "accuracy" not in rows:
        return measure_columns(rows)
    found = measure_columns(dict.fromkeys([*MEASURES, *rows]))
    if sum(column.startswith("radius:") for column in found) > 2:
        return list(MEASURES)
    return [column for column in found if column not in ("radius", "spread")]


def accuracy_figure(result: Assessment, kind: str, prune: float) -> Figure:
    if not result.lines:
        return blank(result.why_unlabelled)
    panels = [
        _panel(f"{classifier}, {genes_title(genes, prune)}", result, genes, prefix + kind)
        for prefix, classifier in _CLASSIFIERS.items()
        for genes in GENES
    ]
    title = "Balanced accuracy" if "balanced" in kind else "Accuracy"
    return by_dimension(panels, measure_of(kind), lines_to_beat(kind, result.lines), title)


def validity_figure(result: Assessment, measure: str, prune: float) -> Figure:
    halves = GENES if result.lines else ["all"]
    panels = [_panel(genes_title(g, prune).capitalize(), result, g, measure) for g in halves]
    return by_dimension(panels, measure_of(measure), {})


def genes_title(genes: str, prune: float) -> str:
    return "all genes" if genes == "all" else f"pruned to {prune:.0%}"


def all_rows(result: Assessment) -> pd.DataFrame:
    return pd.concat(result.rows, names=["genes"]).reset_index("genes").reset_index(drop=True)


def _panel(title: str, result: Assessment, genes: str, measure: str) -> Panel:
    rows = result.rows.get(genes)
    known = rows is not None and measure in rows
    return Panel(title, mean_curves(rows, measure) if known else None)
