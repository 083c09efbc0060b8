"""Kaplan-Meier curves with their bands, censoring marks and numbers at risk."""

from typing import Any

import numpy as np

from core.outcomes.curves import Curve
from core.outcomes.survival import Survival
from dashboard.figures import theme
from dashboard.figures.theme import Figure, text, typed


def survival_curves(survival: Survival, names: tuple[str, str]) -> Figure:
    curves = survival.group, survival.other
    end = max(curve.steps["time"].iloc[-1] for curve in curves) or 1
    ticks = np.arange(0, end * 1.0001, _round_step(end / 8))
    traces = []
    for row, colour in enumerate((theme.ACCENT, theme.MUTED)):
        traces += _curve(curves[row], text(names[row]), colour)
        traces.append(_at_risk(curves[row], ticks, row, colour))
    rows: dict[str, Any] = {"tickvals": [0, 1], "ticktext": ["At risk", ""], "range": [1.6, -0.6]}
    return theme.figure(
        traces,
        xaxis=theme.axis(
            text(survival.time_title), tickvals=ticks.tolist(), range=[-0.02 * end, 1.02 * end]
        ),
        yaxis=theme.axis(
            "Survival probability", range=[0, 1.03], tickformat=".0%", domain=[0.24, 1]
        ),
        xaxis2={"matches": "x", "visible": False, "anchor": "y2"},
        yaxis2=theme.axis(domain=[0, 0.1], showgrid=False, fixedrange=True, anchor="x2", **rows),
        margin={"l": 60, "r": 12, "t": 30, "b": 4},
    )


def _round_step(least: float) -> float:
    steps = 10 ** np.floor(np.log10(least)) * np.array([1, 2, 5, 10])
    return float(steps[steps >= least][0])


def _curve(curve: Curve, name: str, colour: str) -> list[dict[str, Any]]:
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
    return [
        line("low", 0),
        line("high", 0) | {"fill": "tonexty", "fillcolor": theme.translucent(colour, 0.13)},
        line("survival", 2.2) | named,
        shared | marks | {"marker": tick},
    ]


def _at_risk(curve: Curve, ticks: np.ndarray, row: int, colour: str) -> dict[str, Any]:
    counts = np.append(curve.steps["at_risk"], 0)[np.searchsorted(curve.steps["time"], ticks)]
    place = {"x": ticks.tolist(), "y": [row] * len(ticks), "xaxis": "x2", "yaxis": "y2"}
    look = {"textfont": {"color": colour}, "showlegend": False, "hoverinfo": "skip"}
    return {"type": "scatter", "mode": "text", "text": [f"{n:,}" for n in counts]} | place | look
