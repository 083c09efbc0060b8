"""One gene's values by class: a box, and a point per sample."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from core.reading.matrix import clipped
from core.samples.labels import UNLABELLED, Classes
from dashboard.figures import theme
from dashboard.figures.theme import Figure, Style, text, typed

MOST_POINTS = 1500
_LONGEST_NAME = 28
_MOST_CAPTIONS, _MOST_ROWS = 12, 24
_NO_LABEL = Style(theme.UNLABELLED_COLOUR, "circle")


def gene_values_figure(
    values: np.ndarray,
    classes: Classes,
    styles: dict[str, Style],
    samples: Sequence[str],
    title: str,
    hollow: np.ndarray | None = None,
) -> Figure:
    """Boxes describe every measured value, and points a random part of a large class.

    `hollow` marks the samples whose labels chose the gene.
    """
    groups = [
        (name, styles[name], classes.codes == code) for code, name in enumerate(classes.names)
    ]
    if (count := len(groups)) > _MOST_ROWS:
        # Classes in which the gene was never detected count as lowest.
        levels = pd.Series(values).groupby(classes.codes).median().reindex(range(count))
        order, half = levels.sort_values(ascending=False, kind="stable").index, _MOST_ROWS // 2
        groups = [groups[code] for code in (*order[:half], *order[-half:])]
        title += f"<br><sup>Highest and lowest {half} of {count:,} classes</sup>"
    if not classes.labelled.all():
        groups.append(("unlabelled", _NO_LABEL, classes.codes == UNLABELLED))
    rng, traces = np.random.default_rng(0), []
    names, measured = np.asarray(samples), ~np.isnan(values)
    for place, (_, style, members) in enumerate(groups):
        if not (members := members & measured).any():
            continue
        shown = rng.permutation(np.flatnonzero(members))[: MOST_POINTS // len(groups)]
        open_ = np.zeros(len(shown), dtype=bool) if hollow is None else hollow[shown]
        y = place + rng.uniform(-0.18, 0.18, len(shown))
        traces.append(_box(values[members], place, style))
        traces.append(_points(values[shown], y, names[shown], style, open_))
    captions = [f"{_shortened(name)} ({_size(members, measured)})" for name, _, members in groups]
    # A few classes are named above their rows, which leaves the whole width to the values.
    above = len(groups) <= _MOST_CAPTIONS
    ticks: dict[str, Any] = {
        "tickvals": list(range(len(groups))),
        "ticktext": captions,
        "visible": not above,
    }
    note = "" if hollow is None else "<br><sup>Hollow samples chose the genes</sup>"
    return theme.figure(
        traces,
        xaxis=theme.axis(title + note, fixedrange=True),
        yaxis=theme.axis(showgrid=False, fixedrange=True, range=[len(groups) - 0.6, -0.7], **ticks),
        annotations=[_caption(*pair) for pair in enumerate(captions)] if above else [],
        margin={"l": 4, "r": 4, "t": 4, "b": 24},
        showlegend=False,
    )


def _size(members: np.ndarray, measured: np.ndarray) -> str:
    detected = "" if measured.all() else f"detected in {(members & measured).sum():,} of "
    return f"{detected}{members.sum():,}"


def _shortened(name: str) -> str:
    return text(clipped(name, _LONGEST_NAME))


def _caption(place: int, caption: str) -> dict[str, Any]:
    where = {"xref": "paper", "x": 0, "xanchor": "left", "y": place - 0.25, "yanchor": "bottom"}
    return where | {"text": caption, "showarrow": False, "font": {"size": 11}, "borderpad": 0}


def _box(values: np.ndarray, place: int, style: Style) -> dict[str, Any]:
    names = ("lowerfence", "q1", "median", "q3", "upperfence")
    levels = np.percentile(values, [5, 25, 50, 75, 95]).tolist()
    return {
        "type": "box",
        "y": [place],
        "orientation": "h",
        **{name: [level] for name, level in zip(names, levels, strict=True)},
        "width": 0.48,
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
        "hovertemplate": "%{text}<br>%{x:.3~f}<extra></extra>",
    }
