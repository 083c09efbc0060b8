"""Curves that compare embeddings: a measure by dimension, and a measure by κ."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from core.embeddings import METHODS
from core.evaluation.measures import Measure
from dashboard.figures.theme import (
    ACCENT,
    INK,
    MUTED,
    PAPER,
    Figure,
    axis,
    figure,
    styles,
    text,
    translucent,
)

Trace = dict[str, Any]

METHOD_STYLES = styles(METHODS)
# Methods stand side by side at each dimension, so that equal scores do not hide one another.
_DODGE = 0.5
_GAP = 0.02
_IN_PIECES = translucent(MUTED, 0.13)


class Panel(NamedTuple):
    """`curves` is a table of `mean_curves`, or None while it is being computed."""

    title: str
    curves: pd.DataFrame | None


def lines_to_beat(measure: str, means: Mapping[str, float]) -> dict[str, float]:
    """The baselines that go with an accuracy; other measures have none."""
    if not measure.endswith("accuracy") or not means:
        return {}
    if "balanced" in measure:
        return {"SVM on all genes": means["all_genes_balanced"], "Guessing": means["chance"]}
    return {"SVM on all genes": means["all_genes"], "Guessing the largest class": means["majority"]}


def by_dimension(
    panels: Sequence[Panel], measure: Measure, lines: Mapping[str, float], y_title: str = ""
) -> Figure:
    """Panels side by side on one vertical scale. Bars reach one standard deviation each way."""
    known = [panel.curves for panel in panels if panel.curves is not None]
    dims = sorted({int(d) for curves in known for d in curves["dims"]})
    methods = list(dict.fromkeys(name for curves in known for name in curves["method"]))
    shifts = {m: _DODGE * ((i + 0.5) / len(methods) - 0.5) for i, m in enumerate(methods)}
    span = [min(dims, default=2) - 0.5, max(dims, default=10) + 0.5]
    traces, layout, captions = [], {}, []
    for number, panel in enumerate(panels):
        x = f"x{number + 1 if number else ''}"
        start, end = number / len(panels) + _GAP * bool(number), (number + 1) / len(panels)
        layout[x.replace("x", "xaxis")] = axis(
            "Number of axes", domain=[start, end], anchor="y", range=span, tickvals=dims
        ) | {"fixedrange": True, "tickangle": 0, "showgrid": False}
        captions.append(_caption(f"<b>{text(panel.title)}</b>", start, 1, "left", INK))
        if panel.curves is None:
            captions.append(_caption("Computing…", (start + end) / 2, 0.5, "center", MUTED))
            continue
        drawn = [
            *(
                _spread_curve(m, c, shifts[m], measure)
                for m, c in panel.curves.groupby("method", sort=False)
            ),
            *(
                _level(*line, span, dash)
                for line, dash in zip(lines.items(), ("dash", "dot"), strict=False)
            ),
        ]
        traces += [trace | {"xaxis": x, "showlegend": number == 0} for trace in drawn]
    return figure(
        traces,
        yaxis=_measure_axis(measure, y_title),
        annotations=captions,
        legend=_LEGEND,
        margin={"l": 52, "r": 8, "t": 54, "b": 40},
        uirevision="kept",
        **layout,
    )


def by_kappa(curves: pd.DataFrame, measure: Measure, kappa: int | None = None) -> Figure:
    """A table of `kappa_curves`. The strips below are solid where the picture is stable."""
    traces, shapes = [], _pieces_shading(curves)
    groups = list(curves.groupby("method", sort=False))
    for row, (method, curve) in enumerate(groups):
        colour, stable = METHOD_STYLES[method].colour, curve["stable"].to_numpy()
        said = [_kappa_remark(point) for point in curve.itertuples()]
        hover = f"κ = %{{x}}: %{{y:{_format(measure)}}}%{{text}}<br>Click to use this κ"
        line: Trace = _curve(method, curve["kappa"], curve[measure.name], hover) | {"text": said}
        line["marker"] |= {"size": 7, "color": np.where(stable, colour, PAPER).tolist()}
        traces += [line, _stable_strip(curve, row, colour)]
    if shapes:
        swatch = {"symbol": "square", "size": 12, "color": translucent(MUTED, 0.3)}
        traces.append(
            {
                "x": [None],
                "y": [None],
                "mode": "markers",
                "marker": swatch,
                "name": "Samples in unlinked groups",
            }
        )
    strips = axis("Stable", domain=[0, 0.1], range=[len(groups) - 0.5, -0.5], fixedrange=True)
    return figure(
        traces,
        xaxis=axis("Neighbours (κ)", anchor="y2", showgrid=False, fixedrange=True),
        yaxis=_measure_axis(measure) | {"domain": [0.15, 1]},
        yaxis2=strips | {"showticklabels": False, "showgrid": False},
        shapes=[*shapes, _upright(kappa)] if kappa else shapes,
        legend=_LEGEND,
        margin={"l": 52, "r": 8, "t": 34, "b": 40},
        uirevision="kept",
    )


def kappa_sparkline(curves: pd.DataFrame, measure: Measure, method: str, largest: int) -> Figure:
    """`by_kappa` without its furniture, edge to edge from κ = 2 to `largest`, `method` in front.

    `meta` is what its SVG and PNG buttons save.
    """
    traces, others_fade = [], method in set(curves["method"])
    for name, curve in curves.groupby("method", sort=False):
        trace: Trace = _curve(name, curve["kappa"], curve[measure.name], "") | {"mode": "lines"}
        trace["line"]["width"] = 2.5 if name == method else 1.3
        traces.append(trace | {"opacity": 0.4 if others_fade and name != method else 1})
    low, high = curves[measure.name].min(), curves[measure.name].max()
    # A floor on the scale, so that a flat curve does not look dramatic.
    margin = max(0.1 - (high - low), 0) / 2 + 0.08 * (high - low)
    return figure(
        traces,
        xaxis={"range": [2, max(largest, 3)], "visible": False},
        yaxis={"range": [low - margin, high + margin], "visible": False},
        shapes=_pieces_shading(curves),
        showlegend=False,
        margin={"l": 8, "r": 8, "t": 2, "b": 2},
        meta=by_kappa(curves, measure) | {"title": "Sensitivity to κ", "width": 640, "height": 360},
    )


_LEGEND = {"orientation": "h", "x": 0, "y": 1, "yref": "container", "yanchor": "top"}


def _format(measure: Measure) -> str:
    return ".1%" if measure.share else ".3f"


def _measure_axis(measure: Measure, title: str = "") -> dict[str, Any]:
    ticks = {"tickformat": ".1~%"} if measure.share else {}
    return axis(text(title or measure.title), fixedrange=True, **ticks)


def _caption(words: str, x: float, y: float, anchor: str, colour: str) -> dict[str, Any]:
    place = {"x": x, "y": y, "xref": "paper", "yref": "paper", "xanchor": anchor}
    return place | {
        "text": words,
        "yanchor": "bottom",
        "showarrow": False,
        "font": {"color": colour},
    }


def _curve(method: str, x: pd.Series, y: pd.Series, hover: str) -> Trace:
    (colour, symbol), title = METHOD_STYLES[method], METHODS[method].short_title
    return {
        "x": x.tolist(),
        "y": y.tolist(),
        "name": title,
        "legendgroup": method,
        "mode": "lines+markers",
        "line": {"color": colour, "width": 1.6},
        "marker": {"symbol": symbol, "size": 5, "line": {"color": colour, "width": 1.2}},
        "hovertemplate": f"<b>{title}</b>, {hover}<extra></extra>",
    }


def _spread_curve(method: str, curve: pd.DataFrame, shift: float, measure: Measure) -> Trace:
    curve = curve.sort_values("dims")
    spread, shown = curve["sd"].fillna(0), _format(measure)
    hover = f"%{{x:.0f}} dimensions: %{{y:{shown}}} ± %{{customdata:{shown}}}"
    above = np.minimum(spread, 1 - curve["mean"]) if measure.share else spread
    bars = {"array": above.tolist(), "arrayminus": spread.tolist(), "symmetric": False}
    look = {"color": translucent(METHOD_STYLES[method].colour, 0.35), "thickness": 1.2, "width": 0}
    trace = _curve(method, curve["dims"] + shift, curve["mean"], hover)
    return trace | {"error_y": bars | look, "customdata": spread.tolist()}


def _level(name: str, value: float, span: list[float], dash: str) -> Trace:
    return {
        "x": span,
        "y": [value, value],
        "name": f"{name} ({value:.0%})",
        "legendgroup": name,
        "mode": "lines",
        "line": {"color": MUTED, "width": 1.2, "dash": dash},
        "hoverinfo": "skip",
    }


def _kappa_remark(point: Any) -> str:
    pieces = f"<br>The samples fall into {point.pieces} unlinked groups" if point.pieces > 1 else ""
    if np.isnan(point.stability):
        return pieces
    return f"{pieces}<br>{point.stability:.0%} of the picture stays the same at the next κ"


def _cells(kappas: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The stretch of the axis that belongs to each κ."""
    edges = np.concatenate([[kappas[0] - 0.5], (kappas[1:] + kappas[:-1]) / 2, [kappas[-1] + 0.5]])
    return edges[:-1], edges[1:]


def _stable_strip(curve: pd.DataFrame, row: int, colour: str) -> Trace:
    cells = zip(*_cells(curve["kappa"].to_numpy()), curve["stable"], strict=True)
    x = [edge for start, end, stable in cells if stable for edge in (start, end, None)]
    return {
        "x": x,
        "y": [row] * len(x),
        "yaxis": "y2",
        "mode": "lines",
        "line": {"color": colour, "width": 5},
        "legendgroup": curve["method"].iat[0],
        "showlegend": False,
        "hoverinfo": "skip",
    }


def _pieces_shading(curves: pd.DataFrame) -> list[dict[str, Any]]:
    """A graph only gains edges as κ grows, so it is in pieces up to some κ and whole after."""
    pieces = curves.groupby("kappa")["pieces"].max()
    starts, ends = (edges[pieces.to_numpy() > 1] for edges in _cells(pieces.index.to_numpy()))
    box = {"type": "rect", "yref": "paper", "y0": 0, "y1": 1, "layer": "below"}
    look = {"fillcolor": _IN_PIECES, "line": {"width": 0}}
    return [box | look | {"x0": starts[0], "x1": ends[-1]}] if starts.size else []


def _upright(kappa: int) -> dict[str, Any]:
    place = {"type": "line", "x0": kappa, "x1": kappa, "yref": "paper", "y0": 0, "y1": 1}
    return place | {"line": {"color": ACCENT, "width": 1.5, "dash": "dot"}, "layer": "below"}
