"""Accuracy by number of genes, a line per ranking."""

from typing import Any

import pandas as pd

from core.ranking import LISTED, METRICS, RANDOM, RANKINGS, RECHOSEN, smallest_panels
from dashboard.figures import theme
from dashboard.figures.theme import Figure

_LISTS = {LISTED: "Your list", RECHOSEN: "Your list, chosen afresh"}
_TITLES = {name: ranking.title for name, ranking in RANKINGS.items()} | _LISTS


def method_title(method: str) -> str:
    return "Random genes" if method == RANDOM else _TITLES[method]


def metric_text(value: float, metric: str) -> str:
    return f"{value:{_format(metric)}}"


def gene_count_figure(curve: pd.DataFrame, metric: str, emphasised: str) -> Figure:
    """`curve` is from `accuracy_by_gene_count`. A star marks each smallest sufficient panel.

    A pasted list is one point.
    """
    looks = theme.styles(RANKINGS)
    panels = smallest_panels(curve, metric).set_index("method")
    traces: list[dict[str, Any]] = []
    for method, own in curve.groupby("method", sort=False):
        by_count = own.groupby("genes")[metric].agg(["mean", "std"]).fillna(0)
        if method in _LISTS:
            traces.append(_point(by_count, method, metric))
            continue
        colour = looks[method].colour if method in looks else theme.MUTED
        chosen = method == emphasised
        if chosen:
            traces.insert(0, _band(by_count, colour))
        traces.append(_line(by_count["mean"], method, colour, chosen, metric))
        traces.append(_star(panels.loc[method], method, colour, chosen))
    ticks = [count for count in (5, 10, 20, 50, 100, 200, 300) if count <= curve["genes"].max()]
    return theme.figure(
        traces,
        xaxis=theme.axis("Number of top genes", type="log", tickvals=ticks or None),
        yaxis=theme.axis(METRICS[metric][0], tickformat=".2f" if metric == "auc" else ".0%"),
        hovermode="x unified",
    )


def _format(metric: str) -> str:
    return ".3f" if metric == "auc" else ".1%"


def _line(means: pd.Series, method: str, colour: str, chosen: bool, metric: str) -> dict[str, Any]:
    dash = "dash" if method == RANDOM else "solid"
    return {
        "type": "scatter",
        "mode": "lines",
        "name": method_title(method),
        "legendgroup": method,
        "x": means.index.tolist(),
        "y": means.tolist(),
        "line": {"color": colour, "width": 3 if chosen else 1.4, "dash": dash},
        "hovertemplate": f"%{{y:{_format(metric)}}}",
    }


def _point(by_count: pd.DataFrame, method: str, metric: str) -> dict[str, Any]:
    return _line(by_count["mean"], method, theme.INK, True, metric) | {
        "mode": "markers",
        "marker": {"symbol": "diamond", "size": 13, "color": theme.INK},
        "error_y": {"array": by_count["std"].tolist(), "color": theme.INK, "thickness": 1.4},
    }


def _star(panel: pd.Series, method: str, colour: str, chosen: bool) -> dict[str, Any]:
    outline = {"color": theme.PAPER, "width": 1}
    return {
        "type": "scatter",
        "mode": "markers+text" if chosen else "markers",
        "x": [int(panel["genes"])],
        "y": [float(panel["value"])],
        "text": [f"{int(panel['genes'])} genes"],
        "textposition": "top center",
        "textfont": {"weight": 600},
        "marker": {
            "symbol": "star",
            "size": 17 if chosen else 11,
            "color": colour,
            "line": outline,
        },
        "legendgroup": method,
        "showlegend": False,
        "hoverinfo": "skip",
        "cliponaxis": False,
    }


def _band(by_count: pd.DataFrame, colour: str) -> dict[str, Any]:
    counts = by_count.index.tolist()
    low, high = ((by_count["mean"] + sign * by_count["std"]).clip(0, 1) for sign in (-1, 1))
    return {
        "type": "scatter",
        "mode": "none",
        "x": counts + counts[::-1],
        "y": high.tolist() + low.tolist()[::-1],
        "fill": "toself",
        "fillcolor": theme.translucent(colour, 0.13),
        "showlegend": False,
        "hoverinfo": "skip",
    }
