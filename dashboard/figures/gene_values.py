"""One gene's values by class: a box, and a point per sample."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from core.labels import UNLABELLED, Classes
from dashboard.figures import theme
from dashboard.figures.theme import Figure, Style, text, typed

MOST_POINTS = 1500
_LONGEST_TICK = 16
_NO_LABEL = Style(theme.UNLABELLED_COLOUR, "circle")


def gene_values_figure(
    values: np.ndarray,
    classes: Classes,
    styles: dict[str, Style],
    samples: Sequence[str],
    title: str,
    hollow: np.ndarray | None = None,
) -> Figure:
    """Boxes describe every sample, and points a random part of a large class.

    `hollow` marks the samples whose labels chose the gene.
    """
    groups = [
        (name, styles[name], classes.codes == code) for code, name in enumerate(classes.names)
    ]
    if not classes.labelled.all():
        groups.append(("unlabelled", _NO_LABEL, classes.codes == UNLABELLED))
    rng, traces = np.random.default_rng(0), []
    names = np.asarray(samples)
    for place, (_, style, members) in enumerate(groups):
        shown = rng.permutation(np.flatnonzero(members))[: MOST_POINTS // len(groups)]
        open_ = np.zeros(len(shown), dtype=bool) if hollow is None else hollow[shown]
        x = place + rng.uniform(-0.22, 0.22, len(shown))
        traces.append(_box(values[members], place, style))
        traces.append(_points(x, values[shown], names[shown], style, open_))
    ticks = {"tickvals": list(range(len(groups))), "ticktext": [_tick(g[0]) for g in groups]}
    caption = "" if hollow is None else "Hollow samples chose the genes"
    return theme.figure(
        traces,
        xaxis=theme.axis(caption, showgrid=False, fixedrange=True, **ticks),
        yaxis=theme.axis(title, fixedrange=True),
        margin={"l": 40, "r": 4, "t": 8, "b": 24},
        showlegend=False,
    )


def _tick(name: str) -> str:
    return text(name if len(name) <= _LONGEST_TICK else name[: _LONGEST_TICK - 1] + "…")


def _box(values: np.ndarray, place: int, style: Style) -> dict[str, Any]:
    names = ("lowerfence", "q1", "median", "q3", "upperfence")
    levels = np.percentile(values, [5, 25, 50, 75, 95]).tolist()
    return {
        "type": "box",
        "x": [place],
        **{name: [level] for name, level in zip(names, levels, strict=True)},
        "width": 0.62,
        "whiskerwidth": 0,
        "line": {"color": style.colour, "width": 1.2},
        "fillcolor": theme.translucent(style.colour, 0.12),
        "hoverinfo": "skip",
    }


def _points(
    x: np.ndarray, y: np.ndarray, names: np.ndarray, style: Style, hollow: np.ndarray
) -> dict[str, Any]:
    symbols = np.where(hollow, f"{style.symbol}-open", style.symbol).tolist()
    sizes = np.where(hollow, 8, 6 if len(x) < 100 else 3.5).tolist()
    marker = {"color": style.colour, "symbol": symbols, "size": sizes, "opacity": 0.85}
    return {
        "type": "scatter",
        "mode": "markers",
        "x": typed(x),
        "y": typed(y),
        "text": [text(name) for name in names],
        "marker": marker | {"line": {"width": (1.5 * hollow).tolist()}},
        "hovertemplate": "%{text}<br>%{y:.3~f}<extra></extra>",
    }
