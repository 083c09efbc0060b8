"""Kaplan-Meier curves with their bands, censoring marks and numbers at risk."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from core.common.wording import p_text
from core.outcomes.curves import Curve
from core.outcomes.survival import ClassSurvival, Survival
from core.reading.matrix import clipped
from dashboard.figures import theme
from dashboard.figures.theme import Figure, Style, text, typed

# More confidence bands than this hide one another.
MOST_BANDS = 2
SIDE_COLOURS = theme.ACCENT, theme.MUTED
# Heights in pixels.
_CURVES, _AXIS, _ROW = 290, 44, 17


def survival_curves(
    survival: Survival, names: tuple[str, str], colours: tuple[str, str] = SIDE_COLOURS
) -> Figure:
    curves = [survival.group, survival.other]
    figure = _figure(curves, names, list(colours), survival.time_title, 0.11, 0.27)
    figure["layout"]["height"] = _CURVES + _AXIS
    return figure


def class_survival_curves(survival: ClassSurvival, styles: dict[str, Style]) -> Figure:
    """With the test written in, and a named row of numbers at risk for each class."""
    names, curves = list(survival.curves), list(survival.curves.values())
    table = _ROW * (len(names) + 1)
    height = _CURVES + _AXIS + table
    colours = [styles[name].colour for name in names]
    shares = table / height, (table + _AXIS) / height
    figure = _figure(curves, names, colours, survival.time_title, *shares)
    layout = figure["layout"]
    layout["yaxis2"] |= {
        "tickvals": list(range(-1, len(names))),
        "ticktext": ["<b>At risk</b>", *(text(clipped(name, 24)) for name in names)],
        "range": [len(names) - 0.5, -1.5],
        "ticklabelstandoff": 12,
        "showline": False,
    }
    test = {"text": text(f"Log-rank {p_text(survival.p_value)}"), "showarrow": False}
    corner = {"xref": "paper", "yref": "paper", "x": 1, "y": 1, "yanchor": "bottom"}
    layout |= {"height": height + 34, "annotations": [test | corner]}
    if len(names) > MOST_BANDS:
        layout["legend"] = {"x": 1.02, "y": 1, "tracegroupgap": 0}
    else:
        layout["annotations"][0] |= {"yanchor": "top"}
    return figure


def _figure(
    curves: list[Curve],
    names: Sequence[str],
    colours: list[str],
    time_title: str,
    table_top: float,
    curves_bottom: float,
) -> Figure:
    end = max(curve.steps["time"].iloc[-1] for curve in curves) or 1
    ticks = np.arange(0, end * 1.0001, _round_step(end / 8))
    traces = []
    for row, (curve, name, colour) in enumerate(zip(curves, names, colours, strict=True)):
        traces += _curve(curve, text(name), colour, banded=len(curves) <= MOST_BANDS)
        traces.append(_at_risk(curve, ticks, row, colour))
    rows: dict[str, Any] = {"tickvals": [0, 1], "ticktext": ["At risk", ""], "range": [1.6, -0.6]}
    rows |= {"domain": [0, table_top], "showgrid": False, "fixedrange": True}
    return theme.figure(
        traces,
        xaxis=theme.axis(
            text(time_title), tickvals=ticks.tolist(), range=[-0.02 * end, 1.02 * end]
        ),
        yaxis=theme.axis(
            "Survival probability", range=[0, 1.03], tickformat=".0%", domain=[curves_bottom, 1]
        ),
        xaxis2={"matches": "x", "visible": False, "anchor": "y2"},
        yaxis2=theme.axis(anchor="x2", **rows),
        margin={"l": 60, "r": 12, "t": 30, "b": 4},
    )


def _round_step(least: float) -> float:
    steps = 10 ** np.floor(np.log10(least)) * np.array([1, 2, 5, 10])
    return float(steps[steps >= least][0])


def _curve(curve: Curve, name: str, colour: str, banded: bool) -> list[dict[str, Any]]:
    steps = curve.steps
    shared = {"type": "scatter", "legendgroup": colour, "showlegend": False, "hoverinfo": "skip"}

    def line(column: str, width: float) -> dict[str, Any]:
        points = {"x": typed(np.r_[0, steps["time"]]), "y": typed(np.r_[1, steps[column]])}
        look = {"mode": "lines", "line": {"shape": "hv", "color": colour, "width": width}}
        return shared | points | look

    censored = steps[steps["censored"] > 0]
    marks = {"x": typed(censored["time"]), "y": typed(censored["survival"]), "mode": "markers"}
    tick = {"symbol": "line-ns", "size": 8, "line": {"color": colour, "width": 1.2}}
    named = {"name": f"{name} ({curve.n:,})", "showlegend": True, "hoverinfo": "x+y"}
    shading = {"fill": "tonexty", "fillcolor": theme.translucent(colour, 0.13)}
    band = [line("low", 0), line("high", 0) | shading] if banded else []
    return [*band, line("survival", 2.2) | named, shared | marks | {"marker": tick}]


def _at_risk(curve: Curve, ticks: np.ndarray, row: int, colour: str) -> dict[str, Any]:
    counts = np.append(curve.steps["at_risk"], 0)[np.searchsorted(curve.steps["time"], ticks)]
    place = {"x": ticks.tolist(), "y": [row] * len(ticks), "xaxis": "x2", "yaxis": "y2"}
    look: dict[str, Any] = {"textfont": {"color": colour}, "showlegend": False, "hoverinfo": "skip"}
    look |= {"cliponaxis": False}
    return {"type": "scatter", "mode": "text", "text": [f"{n:,}" for n in counts]} | place | look
