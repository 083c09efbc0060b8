"""The genes that follow a score, averaged in each sample and drawn against it."""

from collections.abc import Sequence

import numpy as np

from core.common.arrays import evenly
from dashboard.figures import theme
from dashboard.figures.theme import Figure, text, typed

MOST_DOTS = 600
_LOOKS = {"rise": ("#d6604d", "triangle-up"), "fall": ("#4393c3", "triangle-down")}


def score_trend(
    title: str, score: np.ndarray, names: Sequence[str], genes: dict[str, np.ndarray]
) -> Figure:
    """`genes` has the values (samples x genes, NaN for gaps) of those that rise and fall."""
    shown = np.argsort(score)[evenly(len(score), MOST_DOTS)]
    traces = []
    for direction, block in genes.items():
        values = np.ma.masked_invalid(block)
        level = ((values - values.mean(axis=0)) / values.std(axis=0)).mean(axis=1)
        colour, symbol = _LOOKS[direction]
        traces.append(
            {
                "type": "scatter",
                "mode": "markers",
                "name": f"{block.shape[1]} that {direction}",
                "x": typed(score[shown]),
                "y": typed(level.filled(np.nan)[shown]),
                "text": [text(names[row]) for row in shown],
                "hoverinfo": "text",
                "marker": {"color": colour, "symbol": symbol, "size": 6, "opacity": 0.8},
            }
        )
    return theme.figure(
        traces,
        xaxis=_axis(text(title)),
        yaxis=_axis("Top genes’ mean z-score"),
        legend={"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "font": {"size": 11}},
        showlegend=True,
        margin={"l": 40, "r": 4, "t": 30, "b": 34},
    )


def _axis(title: str) -> Figure:
    small = {"text": title, "standoff": 4, "font": {"size": 11, "color": theme.MUTED}}
    return theme.axis(fixedrange=True) | {"title": small}
