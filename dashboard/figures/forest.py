"""Hazard ratios with their intervals, the plain beside the adjusted."""

from typing import Any

import numpy as np
import pandas as pd

from core.common.wording import p_text
from core.reading.matrix import clipped
from dashboard.figures import theme
from dashboard.figures.theme import Figure, text

_ROW, _MARGINS = 21, 74
_TICKS = np.array([0.001, 0.01, 0.1, 0.2, 0.5, 1, 2, 5, 10, 100, 1000])
# By kind of row: its entry in the key, its colour and its mark.
_LOOKS = {
    "plain": ("○ Unadjusted", theme.MUTED, "circle-open"),
    "adjusted": ("■ Adjusted", theme.ACCENT, "square"),
    "covariate": ("◆ Covariate", theme.MUTED, "diamond"),
}


def forest_plot(table: pd.DataFrame) -> Figure:
    """`table` is as `Hazards.table`. The term of its first row is the one compared."""
    own = table["term"] == table["term"].iat[0]
    # What is compared has room for two lines if it has a plain and an adjusted row.
    tall = table["model"].nunique() > 1
    rows = table.assign(
        kind=table["model"].where(own, "covariate"),
        name=[
            _name(row, compared, tall)
            for row, compared in zip(table.itertuples(), own, strict=True)
        ],
        block=table.groupby(["term", "level"], sort=False).ngroup(),
    ).sort_values("block", kind="stable")
    rows["y"] = np.arange(len(rows)) + 0.35 * rows["block"]
    names = rows.groupby("block").agg({"y": "mean", "name": "first"})
    ends = np.log10(np.clip([*rows["low"].dropna(), *rows["high"].dropna(), 0.5, 2], 1e-3, 1e3))
    ticks = _TICKS if np.ptp(ends) < 2.5 else _TICKS[np.log10(_TICKS) % 1 == 0]
    scale: dict[str, Any] = {
        "type": "log",
        "range": [ends.min() - 0.08, ends.max() + 0.08],
        "fixedrange": True,
    }
    down: dict[str, Any] = {
        "range": [rows["y"].max() + 0.7, -0.7],
        "showgrid": False,
        "fixedrange": True,
    }
    down |= {"showline": False, "tickfont": {"color": theme.INK, "size": 12}}
    one = {"type": "line", "x0": 1, "x1": 1, "y0": 0, "y1": 1, "yref": "paper", "layer": "below"}
    traces = [_marks(part, *_LOOKS[kind][1:]) for kind, part in rows.groupby("kind", sort=False)]
    # Plotly draws the axis of numbers only if a trace lies on it.
    anchor = {"type": "scatter", "x": [None], "y": [None], "yaxis": "y2"}
    return theme.figure(
        [*traces, anchor],
        xaxis=theme.axis(
            "Hazard ratio (above 1: shorter survival)",
            tickvals=ticks.tolist(),
            ticktext=[f"{tick:g}" for tick in ticks],
            **scale,
        ),
        yaxis=theme.axis(tickvals=names["y"].tolist(), ticktext=names["name"].tolist(), **down),
        yaxis2=theme.axis(
            overlaying="y",
            side="right",
            tickvals=rows["y"].tolist(),
            ticktext=[text(_numbers(row)) for row in rows.itertuples()],
            **down,
        ),
        shapes=[one | {"line": {"color": theme.MUTED, "width": 1, "dash": "dot"}}],
        showlegend=False,
        annotations=[_key()] if tall else [],
        margin={"l": 12, "r": 12, "t": 30, "b": 44},
        height=round(_MARGINS + _ROW * (rows["y"].max() + 1.4)),
    )


def ratio_text(ratio: float) -> str:
    """Two decimals around 1, where they matter."""
    return f"{ratio:.2g}" if ratio < 0.1 else f"{ratio:.2f}" if ratio < 10 else f"{ratio:,.0f}"


def _name(row: Any, compared: bool, tall: bool) -> str:
    term, level, reference = (text(clipped(w, 24)) for w in (row.term, row.level, row.reference))
    step = f"vs {reference}" if reference else level.replace("standard deviation", "SD")
    if compared:
        return f"<b>{level if reference else term}</b>{'<br>' if tall else ' '}{step}"
    return f"{term}: {level} {step}" if reference else f"{term}, {step}"


def _numbers(row: Any) -> str:
    if np.isnan(row.low):
        return "no estimate" if row.events else "no events"
    ratio, low, high = map(ratio_text, (row.hazard_ratio, row.low, row.high))
    return f"{ratio} ({low} to {high}), {p_text(row.p_value)}"


def _key() -> dict[str, Any]:
    """A legend would wrap above so narrow a plot, and take the room of the rows."""
    entries = (f'<span style="color:{colour}">{name}</span>' for name, colour, _ in _LOOKS.values())
    place = {"xref": "paper", "yref": "paper", "x": 0.5, "y": 1, "yanchor": "bottom"}
    return {"text": "&nbsp;&nbsp;&nbsp;".join(entries), "showarrow": False, **place}


def _marks(rows: pd.DataFrame, colour: str, symbol: str) -> dict[str, Any]:
    rows = rows[np.isfinite(rows["high"])]
    ratio = rows["hazard_ratio"]
    bars = {"array": (rows["high"] - ratio).tolist(), "arrayminus": (ratio - rows["low"]).tolist()}
    hover = [
        f"{row.name}<br>{text(_numbers(row))}<br>{row.events:,} events in {row.subjects:,} subjects"
        for row in rows.itertuples()
    ]
    return {
        "type": "scatter",
        "mode": "markers",
        "x": ratio.tolist(),
        "y": rows["y"].tolist(),
        "error_x": bars | {"symmetric": False, "color": colour, "thickness": 1.5, "width": 0},
        "marker": {"color": colour, "symbol": symbol, "size": 9},
        "hovertext": hover,
        "hoverinfo": "text",
    }
