"""The curves of a comparison of embeddings, for the page and the report."""

import pandas as pd

from core.analysis.assessment import Assessment
from core.comparison.tasks import Plan
from core.evaluation.measures import MEASURES, measure_columns, measure_of
from core.evaluation.scorecard import mean_curves
from dashboard.figures.comparison import Panel, by_dimension, lines_to_beat
from dashboard.figures.theme import Figure, blank

GENES = {"all": "All genes", "pruned": "Top genes"}
ACCURACIES = {"balanced_accuracy": "Classes count equally", "accuracy": "Samples count equally"}
_CLASSIFIERS = {"": "SVM", "c45_": "C4.5 rules"}


def axes(count: int) -> str:
    return "1 axis" if count == 1 else f"{count} axes"


def one_setting(plan: Plan, at: int, genes: str) -> str:
    """Names the setting that all methods share in the table of every measure."""
    return f"{axes(plan.nearest_dims(at))}, κ = {plan.kappa}, {genes_title(genes, plan.prune)}"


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
    return "all genes" if genes == "all" else f"top {prune:.0%} of genes"


def all_rows(result: Assessment) -> pd.DataFrame:
    return pd.concat(result.rows, names=["genes"]).reset_index("genes").reset_index(drop=True)


def _panel(title: str, result: Assessment, genes: str, measure: str) -> Panel:
    rows = result.rows.get(genes)
    known = rows is not None and measure in rows
    return Panel(title, mean_curves(rows, measure) if known else None)
