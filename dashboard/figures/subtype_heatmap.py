"""The figure for a paper: each subtype's markers, under the tree and columns of the sheet."""

from collections.abc import Sequence
from itertools import accumulate
from typing import Any

import numpy as np
import pandas as pd

from core.analysis.partition import UNASSIGNED, Partition, Subtype
from core.analysis.subtype_checks import subtype_classes
from core.reading.matrix import clipped
from core.samples.labels import UNLABELLED
from dashboard.figures import theme
from dashboard.figures.heatmap_parts import (
    LONGEST_NAME,
    MOST_NAMED_SAMPLES,
    SPACER,
    Bar,
    Trace,
    bar_keys,
    bar_strip,
    cell_traces,
    cluster,
    distinct,
    swatch,
    thin,
)
from dashboard.figures.subtype_tree import depth, tree_traces
from dashboard.figures.theme import Figure, Style, text

LONGEST_TITLE = 28
# Heights in pixels.
_GENE, _BAR, _LEVEL, _KEY_ROW, _TOP, _BOTTOM, _SAMPLE_NAMES = 12, 16, 15, 20, 8, 58, 70


def subtype_styles(partition: Partition) -> dict[str, Style]:
    """Each subtype's colour, as on the tab."""
    return {each.name: theme.palette_style(each.colour) for each in partition.subtypes}


def subtype_bar(partition: Partition) -> Bar:
    return Bar("Subtype found", subtype_classes(partition), subtype_styles(partition), UNASSIGNED)


def subtype_heatmap(
    partition: Partition, markers: pd.DataFrame, scores: np.ndarray, tracks: Sequence[Bar] = ()
) -> Figure:
    """`scores` is samples x `markers`, as z-scores with gaps. The figure sets its own height."""
    bars = [subtype_bar(partition), *tracks]
    codes = bars[0].labels.codes
    shown = thin(codes)
    shown = shown[cluster(scores[shown], codes[shown])[0]]
    columns = _spaced(shown, codes[shown])
    x = distinct(np.where(columns == SPACER, "", partition.samples[columns]))
    y = distinct(markers["name"])
    ordered = np.where(columns == SPACER, np.nan, scores[columns].T)
    place = {"orientation": "h", "x": 0, "xanchor": "left", "lenmode": "pixels", "len": 190}
    place |= {"yref": "container", "y": 0, "yanchor": "bottom", "xpad": 0, "ypad": 2}
    traces = cell_traces(ordered, np.isnan(ordered) & (columns != SPACER), x, y, place)
    traces[2:] = _grouped("Values", traces[2:])
    centres = {
        name: float(np.flatnonzero((columns != SPACER) & (codes[columns] == code)).mean())
        for code, name in enumerate(bars[0].labels.names)
    }
    lines, line_keys = tree_traces(partition.tree, centres)
    traces += [*lines, *_grouped("Splits, with their stability", line_keys)]
    traces += _grouped("Samples", _unnamed_blocks(partition, markers))
    for row, bar in enumerate(bars):
        traces.append(bar_strip(bar, row, columns, x))
        traces += _grouped(bar.name, bar_keys(bar, shown), row) if row else []
    layout = _layout(partition, markers, bars, len(columns), _legend_height(traces))
    ticks = [text(clipped(name, LONGEST_NAME)) for name in markers["name"]]
    layout["yaxis"] |= {"tickmode": "array", "tickvals": y, "ticktext": ticks}
    count = f"{len(codes):,} samples"
    if len(shown) < len(codes):
        count = f"{len(shown):,} of {count}, drawn at random and evenly from the subtypes"
    layout["xaxis"]["title"] = {
        "text": count,
        "standoff": 8,
        "font": {"size": 11, "color": theme.MUTED},
    }
    return theme.figure(traces, **layout)


def _spaced(samples: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """With blank columns between the subtypes, and more before the unassigned samples."""
    starts = np.flatnonzero(np.diff(codes)) + 1
    width = max(1, round(len(samples) / 170))
    widths = np.where(codes[starts] == UNLABELLED, width + max(1, len(samples) // 80), width)
    return np.insert(samples, np.repeat(starts, widths), SPACER)


def _grouped(title: str, keys: list[Trace], number: int = 0) -> list[Trace]:
    heading = {"text": f"<b>{text(clipped(title, LONGEST_TITLE))}</b>", "font": {"size": 11}}
    return [key | {"legendgroup": f"{number} {title}", "legendgrouptitle": heading} for key in keys]


def _unnamed_blocks(partition: Partition, markers: pd.DataFrame) -> list[Trace]:
    """Legend keys for the samples that have no markers to be named beside."""
    styles, named = subtype_styles(partition), set(markers["subtype"])
    keys = [
        swatch(f"{text(each.name)} ({each.size:,})", styles[each.name].colour)
        for each in partition.subtypes
        if each.name not in named
    ]
    if left := int(partition.labels.isna().sum()):
        keys.append(swatch(f"{UNASSIGNED} ({left:,})", theme.UNLABELLED_COLOUR))
    return keys


def _legend_height(traces: list[Trace]) -> int:
    groups = [trace["legendgroup"] for trace in traces if "legendgroup" in trace]
    return _KEY_ROW * (len(groups) + len(set(groups)) + 1) + 6 * len(set(groups))


def _gene_blocks(partition: Partition, markers: pd.DataFrame) -> dict[str, Any]:
    """Beside each subtype's markers, its colour and name; and a line between two blocks."""
    shapes, labels, styles = [], [], subtype_styles(partition)
    for each in partition.subtypes:
        if not (rows := np.flatnonzero(markers["subtype"] == each.name)).size:
            continue
        top, bottom = rows[0] - 0.5, rows[-1] + 0.5
        strip = {"type": "rect", "xref": "paper", "xsizemode": "pixel", "xanchor": 1}
        strip |= {"x0": 4, "x1": 11, "y0": top + 0.1, "y1": bottom - 0.1, "line": {"width": 0}}
        shapes.append(strip | {"fillcolor": styles[each.name].colour})
        if rows[0]:
            rule = {"type": "line", "xref": "paper", "x0": 0, "x1": 1, "y0": top, "y1": top}
            shapes.append(rule | {"line": {"color": theme.PAPER, "width": 2.5}})
        place = {"xref": "paper", "x": 1, "xanchor": "left", "xshift": 14, "y": (top + bottom) / 2}
        look = {"showarrow": False, "align": "left", "font": {"size": 11}}
        labels.append({"text": _caption(each, len(rows) > 1)} | place | look)
    return {"shapes": shapes, "annotations": labels}


def _caption(subtype: Subtype, two_lines: bool) -> str:
    name = f"<b>{text(clipped(subtype.name, LONGEST_TITLE))}</b>"
    return f"{name}<br>n = {subtype.size:,}, {subtype.status}" if two_lines else name


def _layout(
    partition: Partition, markers: pd.DataFrame, bars: list[Bar], n_columns: int, legend: int
) -> dict[str, Any]:
    levels = depth(partition.tree)
    above = [4, _BAR * len(bars), min(_LEVEL * (levels + 1), 170)]
    heights = [max(_GENE * len(markers), legend - sum(above), 200), *above]
    genes, gap, tracks, _ = (edge / sum(heights) for edge in accumulate(heights))
    named = theme.axis(type="category", showgrid=False, fixedrange=True, ticks="", dtick=1)
    small = {"tickfont": {"size": 10, "color": theme.INK}, "ticklabelstandoff": 3}
    names = [text(clipped(bar.name, LONGEST_NAME)) for bar in bars]
    bar_ticks = {"type": "linear", "tickvals": list(range(len(bars))), "ticktext": names}
    hidden, across = {"visible": False, "fixedrange": True}, {"range": [-0.5, n_columns - 0.5]}
    few = len(partition.samples) <= MOST_NAMED_SAMPLES
    bottom = _BOTTOM + few * _SAMPLE_NAMES
    longest = max(len(clipped(each.name, LONGEST_TITLE)) for each in partition.subtypes)
    captions = 24 + 7 * max(longest, 16)
    keys = [name for bar in bars[1:] for name in (bar.name, *bar.labels.names)]
    right = captions + max([190, *(56 + 6 * len(name) for name in keys)])
    return _gene_blocks(partition, markers) | {
        "height": sum(heights) + _TOP + bottom,
        "margin": {"l": 8, "r": right, "t": _TOP, "b": bottom},
        "xaxis": named | small | across | {"showticklabels": few, "tickangle": -90},
        "yaxis": named | small | {"domain": [0, genes], "range": [len(markers) - 0.5, -0.5]},
        "yaxis2": named
        | small
        | bar_ticks
        | {"domain": [gap, tracks], "range": [len(bars) - 0.5, -0.5], "anchor": "x"},
        "xaxis3": hidden | across | {"anchor": "y4"},
        "yaxis4": hidden | {"domain": [tracks, 1], "range": [0, levels + 1], "anchor": "x3"},
        "legend": {"xref": "container", "x": 1, "xanchor": "right", "y": 1, "yanchor": "top"}
        | {"itemclick": False, "itemdoubleclick": False, "tracegroupgap": 6, "font": {"size": 11}},
    }
