"""What a curve of accuracy by number of genes says, in sentences."""

from typing import Any

import pandas as pd
from dash import html

from core.analysis.settings import RankingOptions
from core.common.wording import counted
from core.ranking import LISTED, METRICS, RANDOM, RECHOSEN, CurvePlan, beats_guessing
from dashboard.figures.gene_counts import method_title, metric_text
from dashboard.ui import widgets

ENOUGH = (
    "The fewest genes whose mean is within one standard error, or one point, of that ranking’s "
    "best mean. It is picked from this curve, so its score is slightly optimistic."
)
CHOSEN = (
    "The list comes from the top of a ranking by these labels, and scores clearly higher than the "
    "same places in a ranking that did not see the test samples. Such a list scores well even on "
    "noise. If it did come from elsewhere, it should do at least as well as quoted here."
)
GUESSING = (
    "The AUC, averaged along the curve, is less than two standard errors above 0.5. The error "
    "allows for the overlap between splits."
)


def curve_verdict(curve: pd.DataFrame, panels: pd.DataFrame, metric: str, method: str) -> list[Any]:
    if method not in set(panels["method"]) or curve["repeat"].nunique() < CurvePlan.repeats:
        return []
    if scores_a_list(curve):
        return _list_verdict(curve, metric)
    opening = f"With {method_title(method)}, "
    if not beats_guessing(curve, method):
        doubt = html.Strong(widgets.term("no panel is reliably better than guessing", GUESSING))
        return [opening, doubt, ". Do not trust the top genes until more labels back them."]
    own = panels.set_index("method").loc[method]
    genes, most = int(own["genes"]), int(own["best_genes"])
    best = "" if genes == most else f", against {metric_text(own['best'], metric)} with {most}"
    random = curve[(curve["method"] == RANDOM) & (curve["genes"] == genes)][metric].mean()
    return [
        opening,
        html.Strong(widgets.term(f"{counted(genes, 'gene')} are enough", ENOUGH)),
        ". ",
        widgets.term(*METRICS[metric]),
        f" on held-out samples is then {metric_text(own['value'], metric)}{best}. A random "
        f"panel of {genes} reaches {metric_text(random, metric)}. ",
        widgets.button(f"Use the top {genes}", kind="quiet", data_action="useTop", data_top=genes),
    ]


def scores_a_list(curve: pd.DataFrame) -> bool:
    return curve["method"].iat[0] in (LISTED, RECHOSEN)


def _list_verdict(curve: pd.DataFrame, metric: str) -> list[Any]:
    method, size = curve["method"].iat[0], int(curve["genes"].iat[0])
    means = curve[curve["genes"] == size].groupby("method")[metric].mean()
    own, random = (metric_text(means[name], metric) for name in (method, RANDOM))
    opening: list[Any] = [f"With your {counted(size, 'pasted gene')}, "]
    if method == RECHOSEN:
        chosen = html.Strong(widgets.term("These labels seem to have chosen your list", CHOSEN))
        opening = [chosen, f", so they cannot test it. With {size} chosen afresh in each split, "]
    name, definition = METRICS[metric]
    score = [
        widgets.term(name if name.isupper() else name[0].lower() + name[1:], definition),
        " on held-out samples is ",
        html.Strong(own),
    ]
    if not beats_guessing(curve, method):
        score += [", which is ", widgets.term("not reliably better than guessing", GUESSING)]
    return [*opening, *score, f". A random panel of {size} reaches {random}."]


def how_measured(curve: pd.DataFrame, choice: RankingOptions) -> str:
    labels = f"{choice.per_class} labels per class" if choice.per_class else "all labels"
    learner = "the same labels" if curve.attrs["protocol"] == "revealed" else "all of that 60%"
    spread = "bar" if scores_a_list(curve) else "band"
    return (
        f"Means over {counted(curve['repeat'].nunique(), 'split')}. Each ranks with {labels} "
        f"from 60% of the labelled samples, trains a linear SVM on {learner}, and tests it on the "
        f"other 40%. The {spread} is one standard deviation over the splits."
    )
