"""Which columns drive the leading axes, and the samples before and after batch correction."""

import numpy as np
import pandas as pd

from core.samples.labels import UNLABELLED, Classes
from core.stats.inference import ALPHA
from dashboard.figures import theme
from dashboard.figures.theme import Figure, Style, text, typed

MOST_LEGEND_BATCHES = 12


def drivers_heatmap(drivers: pd.DataFrame, shares: np.ndarray) -> Figure:
    """`drivers` is from `axis_drivers`; `shares` is each axis's share of variance."""
    columns = drivers["column"].unique()
    explained, p_values = (
        drivers.pivot(index="column", columns="axis", values=name).loc[columns].to_numpy()
        for name in ("explained", "p_value")
    )
    # Numbers in ink follow the theme, so the cells are a tint that reads on light and dark.
    tint = [[0, theme.translucent(theme.ACCENT, 0.04)], [1, theme.translucent(theme.ACCENT, 0.7)]]
    cells = {
        "type": "heatmap",
        "z": typed(explained),
        "x": [f"PC {axis + 1}<br>{share:.0%}" for axis, share in enumerate(shares)],
        "y": [text(column) for column in columns],
        "text": [
            [f"{value:.0%}" if p < ALPHA else "" for value, p in zip(*row, strict=True)]
            for row in zip(explained, p_values, strict=True)
        ],
        "texttemplate": "%{text}",
        "textfont": {"color": theme.INK, "size": 12},
        "zmin": 0,
        "zmax": 1,
        "xgap": 2,
        "ygap": 2,
        "colorscale": tint,
        "showscale": False,
        "hovertemplate": "%{y} explains %{z:.0%} of this axis<extra></extra>",
    }
    side = theme.axis(type="category", showgrid=False, ticks="", fixedrange=True)
    return theme.figure(
        [cells],
        xaxis=side | {"side": "top"},
        yaxis=side | {"autorange": "reversed", "tickfont": {"size": 12}},
        margin={"l": 8, "r": 8, "t": 40, "b": 4},
    )


def batch_scatter(
    coords: np.ndarray,
    shares: np.ndarray,
    names: np.ndarray,
    groups: Classes,
    styles: dict[str, Style],
) -> Figure:
    """The first two principal axes, coloured by `groups`."""
    looks = [(code, name, styles[name]) for code, name in enumerate(groups.names)]
    looks.append((UNLABELLED, "unknown", Style(theme.UNLABELLED_COLOUR, "circle")))
    traces = [
        {
            "mode": "markers",
            "name": text(name),
            "x": typed(coords[part, 0]),
            "y": typed(coords[part, 1]),
            "hovertext": [text(sample) for sample in names[part]],
            "hovertemplate": f"%{{hovertext}}<br>{text(name)}<extra></extra>",
            "marker": {"color": look.colour, "symbol": look.symbol, "opacity": 0.85}
            | {"size": 8 if len(names) < 300 else 4},
        }
        for code, name, look in looks
        if (part := groups.codes == code).any()
    ]
    x, y = (
        theme.axis(f"PC {axis + 1} ({shares[axis]:.0%})", showticklabels=False, fixedrange=True)
        for axis in (0, 1)
    )
    margin = {"l": 24, "r": 8, "t": 28, "b": 28}
    legend = len(traces) <= MOST_LEGEND_BATCHES
    return theme.figure(traces, xaxis=x, yaxis=y, margin=margin, showlegend=legend)
