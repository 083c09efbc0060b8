"""The table of genes as AG Grid shows it: column definitions and rows of text."""

from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from core.analysis.settings import RankingOptions
from core.ranking import PARTS, RANKINGS
from dashboard.tabs.genes.query import FILTERS, TEXT_FILTERS, as_shown, decimals

_PART_TITLES = {"nmi": "NMI", "t": "t", "class_roughness": "Roughness"}
_ONE_RULE = {"maxNumConditions": 1, "buttons": ["reset"]}
_NUMBER = {
    "type": "rightAligned",
    "filter": "agNumberColumnFilter",
    "filterParams": {"filterOptions": FILTERS} | _ONE_RULE,
}
_TEXT = {
    "filter": "agTextColumnFilter",
    "filterParams": {"filterOptions": TEXT_FILTERS} | _ONE_RULE,
}
_LARGEST_FIRST = {"sortingOrder": ["desc", "asc", None]}
_SUMMARY = {
    "marked_class": (
        "Class it marks",
        "The class that differs most from the other labelled samples in this gene. With two "
        "classes, the one in which it is higher. A fold change near 0 marks nothing.",
    ),
    "direction": (
        "Direction",
        "Whether the gene is higher or lower in that class than in the others, or stands out by "
        "how often it is detected.",
    ),
    "log2_fold_change": (
        "log2 fold change",
        "That class against the other labelled samples: 1 is twice as high, 2 is four times, and "
        "−1 is half. Only measured values count, never filled ones.",
    ),
    "difference": (
        "Difference",
        "That class’s mean minus that of the other labelled samples. Your values are z-scores, "
        "which have no fold change.",
    ),
    "stability": (
        "Stays on top",
        "How often the gene is among the top genes when the ranking is repeated with a random half "
        "of the labelled samples. A gene that ranks high by luck seldom stays.",
    ),
}


def column_definitions(
    table: pd.DataFrame, choice: RankingOptions, described: bool, wanted: set[str]
) -> list[Any]:
    """Of the columns after the description, only those `wanted` are shown."""
    ranking = RANKINGS[choice.method]
    better = "Larger" if ranking.larger_is_better else "Smaller"
    # The column cuts long names, so the tooltip gives the name in full, then the identifier.
    both = "params.value + (params.data.id == params.value ? '' : ' · ' + params.data.id)"
    name = {"field": "name", "headerName": "Gene", "pinned": "left"}
    tooltip = {"tooltipValueGetter": {"function": f"params.data ? {both} : ''"}}
    description = {"field": "description", "headerName": "Description", "flex": 1, "minWidth": 100}
    summary = [
        _number(column, *words) | _LARGEST_FIRST
        if pd.api.types.is_numeric_dtype(table[column])
        else _heading(column, *words) | _TEXT | {"tooltipField": column, "minWidth": 104}
        for column, words in _SUMMARY.items()
        if column in table
    ]
    own = [_number("score", "Score", f"What the genes are ranked by. {better} is better.")]
    own += [_number(p, _PART_TITLES.get(p, p.title()), PARTS[p]) for p in table if p in PARTS]
    others = [
        _number(
            f"rank_{method}", other.title, f"The gene’s rank by {other.title}. {other.description}"
        )
        for method, other in RANKINGS.items()
        if f"rank_{method}" in table
    ]
    groups = {
        "Class mean": _by_class(table, "mean_", "The mean of the measured, normalised values in"),
        "Detected in": _by_class(table, "detected_", "How many samples have a value in"),
        f"{ranking.title} score and its parts": own,
        "Rank by other methods": others,
    }
    for column in chain(*groups.values()):
        column["hide"] = column["field"] not in (wanted if summary else {"score", *wanted})
    return [
        _number("rank", "#", "The gene’s rank. 1 is best.") | {"pinned": "left", "width": 68},
        name | tooltip | {"width": 124, "cellClass": "genes-name"},
        *summary,
        description | {"tooltipField": "description", "hide": not described},
        *({"headerName": title, "children": own} for title, own in groups.items() if own),
    ]


def row_texts(table: pd.DataFrame, rows: np.ndarray) -> list[dict[str, Any]]:
    texts = {name: _texts(name, column.to_numpy()[rows]) for name, column in table.items()}
    return [dict(zip(texts, cells, strict=True)) for cells in zip(*texts.values(), strict=True)]


def _by_class(table: pd.DataFrame, prefix: str, what: str) -> list[dict[str, Any]]:
    return [
        _number(column, label, f"{what} the class {label}.") | _LARGEST_FIRST
        for column in table
        if (label := column.removeprefix(prefix)) != column
    ]


def _number(field: str, title: str, definition: str) -> dict[str, Any]:
    return _NUMBER | _heading(field, title, definition)


def _heading(field: str, title: str, definition: str) -> dict[str, Any]:
    letters = sum(11 if c in "mMwW" else 8 if c.isupper() else 6 for c in title)
    heading = {"field": field, "headerName": title, "headerTooltip": definition}
    return heading | {"width": min(max(76, 42 + letters), 170), "minWidth": 56}


def _texts(name: str, values: np.ndarray) -> list[str]:
    if values.dtype.kind == "i":
        return [f"{value:,}" for value in values.tolist()]
    if values.dtype.kind != "f":
        return values.tolist()
    shown = as_shown(name, values)
    if name == "stability":
        return ["…" if np.isnan(value) else f"{value:.0f}%" for value in shown.tolist()]
    return list(map(_number_text, shown.tolist(), decimals(name, values).tolist()))


def _number_text(value: float, places: int) -> str:
    text = f"{value:.1e}" if places < 0 else f"{value:,.{places}f}"
    return "" if np.isnan(value) else text.replace("-", "−")
