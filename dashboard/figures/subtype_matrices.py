"""The subtypes' dot plot and consensus matrix. Each sets its own height."""

from typing import Any

import numpy as np
import pandas as pd

from core.analysis.partition import Partition
from core.reading.matrix import clipped
from dashboard.figures import theme
from dashboard.figures.heatmap_parts import (
    COLOUR_LIMIT,
    LONGEST_NAME,
    bar_keys,
    bar_strip,
    colour_bar,
    distinct,
)
from dashboard.figures.subtype_heatmap import LONGEST_TITLE, subtype_bar, subtype_styles
from dashboard.figures.theme import Figure, text, typed

SHARES = {"detected": "in which it is detected", "above_mean": "above the gene’s mean"}
# In pixels. Plotly draws no larger dot in a legend.
_DOT, _ROW, _MATRIX = 16, 26, 520
_FIXED: dict[str, Any] = {"fixedrange": True, "showgrid": False, "ticks": ""}
_STILL = {"itemclick": False, "itemdoubleclick": False, "font": {"size": 11}}


def dot_plot(partition: Partition, profiles: pd.DataFrame) -> Figure:
    """`profiles` is from `Analysis.subtype_profiles`. A dot's area is its share of the samples."""
    share, styles = profiles.columns[-1], subtype_styles(partition)
    genes = profiles[profiles["subtype"] == partition.subtypes[0].name]
    rows, columns = np.divmod(np.arange(len(profiles)), len(genes))
    outline = {"line": {"color": theme.MUTED, "width": 0.5}}
    place = {"orientation": "h", "x": 0, "xanchor": "left", "lenmode": "pixels", "len": 190}
    place |= {"yref": "container", "y": 0, "yanchor": "bottom", "xpad": 0, "ypad": 2}
    dots = {
        "type": "scatter",
        "mode": "markers",
        "x": columns.tolist(),
        "y": rows.tolist(),
        "marker": outline
        | {"size": typed(_DOT * np.sqrt(profiles[share])), "color": typed(profiles["mean_z"])}
        | {"colorscale": theme.DIVERGING, "cmin": -COLOUR_LIMIT, "cmax": COLOUR_LIMIT, "opacity": 1}
        | {"colorbar": colour_bar("", place)},
        "text": [
            f"{text(dot['name'])} in {text(dot['subtype'])}<br>{dot['mean_z']:.2f} SD from the "
            f"gene’s mean<br>Samples {SHARES[share]}: {dot[share]:.0%}"
            for dot in profiles.to_dict("records")
        ],
        "hovertemplate": "%{text}<extra></extra>",
        "showlegend": False,
    }
    key = {"type": "scatter", "mode": "markers", "x": [None], "y": [None]}
    keys = [
        key | {"name": f"{s:.0%}", "marker": {"size": _DOT * s**0.5, "color": theme.MUTED}}
        for s in (0.1, 0.25, 0.5, 1)
    ]
    strip = {"type": "rect", "yref": "paper", "ysizemode": "pixel", "yanchor": 1, "y0": 2, "y1": 8}
    shapes = [
        strip | {"x0": at[0] - 0.4, "x1": at[-1] + 0.4, "fillcolor": s.colour, "line": {"width": 0}}
        for name, s in styles.items()
        if (at := np.flatnonzero(genes["marker_of"] == name).tolist())
    ]
    names = [
        f"{text(clipped(each.name, LONGEST_TITLE))} ({each.size:,}) "
        f'<span style="color:{styles[each.name].colour}">■</span>'
        for each in partition.subtypes
    ]
    symbols = [clipped(name, LONGEST_NAME) for name in genes["name"]]
    bottom = 60 + 8 * max(map(len, symbols))
    # In so low a figure, Plotly would lay the colour bar's own title over the bar.
    title = {"text": "Mean, in SD from the gene’s mean", "showarrow": False, "font": {"size": 11}}
    corner = {"xref": "paper", "x": 0, "yref": "paper", "y": 0, "yshift": 32 - bottom}
    corner |= {"xanchor": "left", "yanchor": "bottom"}
    return theme.figure(
        [dots, *keys],
        height=_ROW * len(names) + 14 + bottom,
        margin={"l": 8, "r": 8, "t": 14, "b": bottom},
        xaxis=_listing(list(map(text, symbols)), 1) | {"tickangle": -90, "automargin": False},
        yaxis=_listing(names, -1) | {"showgrid": True},
        shapes=shapes,
        annotations=[title | corner],
        legend={"orientation": "h", "x": 1, "xanchor": "right", "yref": "container", "y": 0}
        | {
            "yanchor": "bottom",
            "title": {"text": f"Samples {SHARES[share]}", "side": "top", "font": {"size": 11}},
        }
        | _STILL,
    )


def consensus_matrix(partition: Partition, consensus: pd.DataFrame) -> Figure:
    """`consensus` is from `Analysis.subtype_consensus`."""
    names, samples = distinct(consensus.index), partition.samples.get_indexer(consensus.index)
    place = {"orientation": "h", "x": 0, "xanchor": "left", "lenmode": "pixels", "len": 190}
    place |= {"y": 0, "yanchor": "top", "ticksuffix": "%", "tickvals": [0, 50, 100]}
    cells = {
        "type": "heatmap",
        "z": typed(np.round(100 * consensus.fillna(0).to_numpy()), "u1"),
        "x": names,
        "y": names,
        "zmin": 0,
        "zmax": 100,
        "colorscale": [[0, "#f7f7f7"], [0.5, "#6baed6"], [1, "#08306b"]],
        "colorbar": colour_bar("Together, in resamples", place),
        "hovertemplate": "%{x} and %{y}<br>Together in %{z}% of resamples<extra></extra>",
    }
    bar, hidden = subtype_bar(partition), {"visible": False, "fixedrange": True}
    side = max(_MATRIX, 20 * len(partition.subtypes) + 40)
    legend = 80 + 6 * max(map(len, (*bar.labels.names, bar.blank)))
    return theme.figure(
        [cells, bar_strip(bar, 0, samples, names), *bar_keys(bar, samples)],
        height=side + 80,
        width=side + legend,
        margin={"l": 8, "r": legend, "t": 8, "b": 72},
        xaxis=hidden | {"type": "category"},
        yaxis=hidden | {"type": "category", "autorange": "reversed", "domain": [0, 0.965]},
        yaxis2=hidden | {"domain": [0.97, 1], "anchor": "x"},
        xaxis3=hidden,
        yaxis4=hidden | {"domain": [0.97, 1]},
        legend={"x": 1.02, "y": 1} | _STILL,
    )


def _listing(names: list[str], direction: int) -> dict[str, Any]:
    ticks = {"tickvals": list(range(len(names))), "ticktext": names, "ticklabelstandoff": 3}
    look = {"tickfont": {"size": 11, "color": theme.INK}}
    return theme.axis(**_FIXED) | ticks | look | {"range": [-0.6, len(names) - 0.4][::direction]}
