"""What the heatmaps share: the cells, the bars above them, and the samples' number and order.

Cells lie on the axes x and y, and bars on x and y2. Legend keys need the axes x3 and y4.
"""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from core.samples.labels import UNLABELLED
from dashboard.figures import theme
from dashboard.figures.theme import Style, text, typed

Trace = dict[str, Any]

MOST_SAMPLES = 400
MOST_NAMED_SAMPLES = 40
LONGEST_NAME = 18
COLOUR_LIMIT = 2.5
GAP_COLOUR = "#a8a29e"
# Among the samples' positions, a column that is left blank.
SPACER = -1
KEY: Trace = {"type": "scatter", "mode": "markers", "x": [None], "y": [None]}
KEY |= {"xaxis": "x3", "yaxis": "y4"}


@dataclass(frozen=True)
class Bar:
    """A label per sample, the colour of each, and what a sample without one is called."""

    name: str
    labels: Any
    styles: dict[str, Style]
    blank: str = "unlabelled"


def thin(split: np.ndarray) -> np.ndarray:
    """At most `MOST_SAMPLES`, drawn from the classes in turn so that small ones stay whole."""
    shuffled = np.random.default_rng(0).permutation(len(split))
    turn = pd.Series(shuffled).groupby(split[shuffled]).cumcount().to_numpy()
    return np.sort(shuffled[np.argsort(turn, kind="stable")[:MOST_SAMPLES]])


def cluster(rows: np.ndarray, split: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rows in order, by Ward's method within each class; and the trees as (place, height)."""
    from scipy.cluster.hierarchy import leaves_list, linkage

    order: list[int] = []
    branches = []
    for code in sorted(set(split.tolist()), key=lambda code: (code == UNLABELLED, code)):
        members = np.flatnonzero(split == code)
        if len(members) > 1:
            merges = linkage(np.nan_to_num(rows[members]), "ward")
            leaves = leaves_list(merges)
            nodes = [(place + len(order), 0.0) for place in np.argsort(leaves)]
            for left, right, height, _ in merges:
                a, b = nodes[int(left)], nodes[int(right)]
                branches += [a, (a[0], height), (b[0], height), b, (np.nan, np.nan)]
                nodes.append(((a[0] + b[0]) / 2, height))
            members = members[leaves]
        order += members.tolist()
    return np.array(order), np.reshape(branches, (-1, 2)).T


def distinct(names: Any) -> list[str]:
    """Plotly merges equal labels, so repeats get invisible spaces."""
    seen: Counter[str] = Counter()
    labels = []
    for name in map(text, names):
        labels.append(name + "\u200b" * seen[name])
        seen[name] += 1
    return labels


def colour_bar(title: str, place: dict[str, Any]) -> dict[str, Any]:
    side, small = "top" if place.get("orientation") == "h" else "right", {"size": 11}
    words = {"title": {"text": title, "side": side, "font": small}, "tickfont": small}
    return words | {"thickness": 10, "outlinewidth": 0} | place


def cell_traces(
    scores: np.ndarray, gaps: np.ndarray, x: list[str], y: list[str], key_place: dict[str, Any]
) -> list[Trace]:
    """Gaps get a colour of their own: left blank, they would look like an average value."""
    grid = {"type": "heatmap", "x": x, "y": y, "hoverongaps": False}
    cells = grid | {
        "z": typed(scores),
        "colorscale": theme.DIVERGING,
        "zmin": -COLOUR_LIMIT,
        "zmax": COLOUR_LIMIT,
        "hovertemplate": "%{y}<br>%{x}<br>%{z:.2f} SD from the gene’s mean<extra></extra>",
        "colorbar": colour_bar("SD from the gene’s mean", key_place),
    }
    if not gaps.any():
        return [cells]
    missing = grid | {
        "z": typed(np.where(gaps, 1, np.nan)),
        "colorscale": [[0, GAP_COLOUR], [1, GAP_COLOUR]],
        "showscale": False,
        "hovertemplate": "%{y}<br>%{x}<br>Not detected<extra></extra>",
    }
    return [cells, missing, swatch("Not detected", GAP_COLOUR)]


def bar_strip(bar: Bar, row: int, samples: np.ndarray, x: list[str]) -> Trace:
    """`bar.labels` are `Classes`, and `samples` the position of each column's sample."""
    names, colours = _legend(bar)
    codes, count = bar.labels.codes[samples] % len(names), len(names)
    return {
        "type": "heatmap",
        "z": typed(np.where(samples == SPACER, np.nan, codes + 0.5)[None]),
        "x": x,
        "y": [row - 0.42, row + 0.42],
        "yaxis": "y2",
        "zmin": 0,
        "zmax": count,
        "colorscale": [[(i + end) / count, c] for i, c in enumerate(colours) for end in (0, 1)],
        "showscale": False,
        "hoverongaps": False,
        "text": [[names[code] for code in codes]],
        "hovertemplate": f"%{{x}}<br>{text(bar.name)}: %{{text}}<extra></extra>",
    }


def bar_keys(bar: Bar, samples: np.ndarray, prefix: str = "") -> list[Trace]:
    """A legend entry for each class among `samples`."""
    names, colours = _legend(bar)
    present = np.unique(bar.labels.codes[samples] % len(names))
    return [swatch(prefix + names[code], colours[code]) for code in present]


def swatch(name: str, colour: str) -> Trace:
    return KEY | {"name": name, "marker": {"color": colour, "symbol": "square", "size": 11}}


def _legend(bar: Bar) -> tuple[list[str], list[str]]:
    colours = [*(bar.styles[name].colour for name in bar.labels.names), theme.UNLABELLED_COLOUR]
    return [*map(text, bar.labels.names), bar.blank], colours
