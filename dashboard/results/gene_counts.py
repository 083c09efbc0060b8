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
    "The fewest top genes that predict about as well as any number does: within one standard "
    "error, or one point, of the best. It is read from this curve, so its score is a little high."
)
CHOSEN = (
    "Your list matches the top of a ranking by these same labels, and such a list scores well even "
    "on random data. So each test picks its own genes, without the test samples. If your list did "
    "come from another study, it should do at least as well as this."
)
GUESSING = (
    "Guessing gives an AUC of 0.5. These genes are less than two standard errors above that, so "
    "their score could be luck."
)


def curve_verdict(curve: pd.DataFrame, panels: pd.DataFrame, metric: str, method: str) -> list[Any]:
    """The top genes' conclusion, and below it that of any pasted list."""
    if method not in set(panels["method"]) or curve["repeat"].nunique() < CurvePlan.repeats:
        return []
    pasted = [html.Br(), *_list_verdict(curve, metric)] if scores_a_list(curve) else []
    return [*_top_verdict(curve, panels, metric, method), *pasted]


def _top_verdict(curve: pd.DataFrame, panels: pd.DataFrame, metric: str, method: str) -> list[Any]:
    title = method_title(method)
    if not beats_guessing(curve, method):
        doubt = widgets.term("The top genes predict the classes no better than guessing", GUESSING)
        return [html.Strong(doubt), f". Do not trust the {title} ranking without more samples."]
    own = panels.set_index("method").loc[method]
    genes, most = int(own["genes"]), int(own["best_genes"])
    best = f" The best score is {metric_text(own['best'], metric)}, with {most} genes."
    random = curve[(curve["method"] == RANDOM) & (curve["genes"] == genes)][metric].mean()
    return [
        html.Strong(widgets.term(f"{counted(genes, 'gene')} are enough", ENOUGH)),
        f". With the top {genes} by {title}, ",
        *_score(own["value"], metric),
        f", against {metric_text(random, metric)} with random genes.{best * (genes != most)} ",
        widgets.button(f"Use the top {genes}", kind="quiet", data_action="useTop", data_top=genes),
    ]


def _score(value: float, metric: str) -> list[Any]:
    name, definition = METRICS[metric]
    measure = widgets.term(name[0].lower() + name[1:] if name[1].islower() else name, definition)
    return [measure, f" on test samples is {metric_text(value, metric)}"]


def scores_a_list(curve: pd.DataFrame) -> bool:
    return curve["method"].iat[0] in (LISTED, RECHOSEN)


def _list_verdict(curve: pd.DataFrame, metric: str) -> list[Any]:
    method, size = curve["method"].iat[0], int(curve["genes"].iat[0])
    means = curve[curve["genes"] == size].groupby("method")[metric].mean()
    opening: list[Any] = ["With ", html.Strong(f"your {counted(size, 'pasted gene')}"), ", "]
    if method == RECHOSEN:
        chosen = html.Strong(widgets.term("These labels seem to have chosen your list", CHOSEN))
        opening = [chosen, f", so they cannot test it. With {size} picked anew for each test, "]
    score = _score(means[method], metric)
    if not beats_guessing(curve, method):
        score += [", which is ", widgets.term("not reliably better than guessing", GUESSING)]
    return [*opening, *score, f". As many random genes give {metric_text(means[RANDOM], metric)}."]


def how_measured(curve: pd.DataFrame, choice: RankingOptions) -> str:
    labels = f"{choice.per_class} labels per class" if choice.per_class else "all labels"
    learner = "the same labels" if curve.attrs["protocol"] == "revealed" else "all of that 60%"
    return (
        f"Each score is the mean of {counted(curve['repeat'].nunique(), 'test')}. Each test picks "
        f"genes with {labels} from a random 60% of the labelled samples, trains a classifier "
        f"(linear SVM) on {learner}, and predicts the other 40%. The shading is one standard "
        "deviation between tests."
    )
