"""What all figures share.

Figures are always made in the light theme, which is also how they are saved. `assets/theme.css`
repaints `INK`, `MUTED`, `GRID` and `PAPER` in the dark theme, so use these for all but the data.
"""

import base64
import html
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

Figure = dict[str, Any]

INK, MUTED, GRID, PAPER = "#1e293b", "#64748b", "#e2e8f0", "#fefefe"
ACCENT, UNLABELLED_COLOUR = "#2563eb", "#a3adba"
FONT = "Inter, system-ui, -apple-system, 'Segoe UI', Roboto, Helvetica, Arial, sans-serif"

# Okabe and Ito's colours. Each later one is the farthest from all before it, and from the greys,
# in OKLab under normal sight and three kinds of colour blindness. All show on light and dark.
PALETTE = (
    *("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9"),
    *("#555522", "#aa2277", "#88dd88", "#aa55dd", "#eebbdd", "#3344cc"),
    *("#8888ff", "#995555", "#77bb66", "#33ddff", "#aa1100", "#773399"),
    *("#9977bb", "#4477ff", "#cccc22", "#ee5588", "#885599", "#ddaa99"),
)
SYMBOLS = ("circle", "diamond", "square", "cross")
VIRIDIS = ("#440154", "#443983", "#31688e", "#21918c", "#35b779", "#90d743", "#fde725")
SEQUENTIAL = [[step / (len(VIRIDIS) - 1), colour] for step, colour in enumerate(VIRIDIS)]
# For points. Viridis starts as dark as the dark theme, in which its lowest values would vanish.
POINT_SCALE = [
    [0, "#4f5bd5"],
    [0.25, "#a04fc4"],
    [0.5, "#e0578a"],
    [0.75, "#f78b45"],
    [1, "#f2c718"],
]
DIVERGING = [[0, "#2166ac"], [0.25, "#92c5de"], [0.5, "#f7f7f7"], [0.75, "#f4a582"], [1, "#b2182b"]]

CONFIG: Any = {"displayModeBar": False, "showSendToCloud": False, "showTips": False}


class Style(NamedTuple):
    colour: str
    symbol: str


def styles(names: Iterable[str]) -> dict[str, Style]:
    """A colour and shape for each name, in order. For classes, use `class_styles`."""
    return {name: palette_style(number) for number, name in enumerate(names)}


def palette_style(number: int) -> Style:
    lap, place = divmod(number, len(PALETTE))
    return Style(PALETTE[place], SYMBOLS[(place + lap) % len(SYMBOLS)])


def text(value: object) -> str:
    """Users' text for a label or hover: Plotly would read it as markup or as a template."""
    return html.escape(str(value), quote=False).replace("%{", "%&#123;").replace("$", "&#36;")


def typed(values: Any, dtype: str = "f4") -> dict[str, str]:
    """Numbers in Plotly's binary form, several times quicker to send than a list."""
    array = np.ascontiguousarray(values, dtype=f"<{dtype}")
    shape = {"shape": ",".join(map(str, array.shape))} if array.ndim > 1 else {}
    return {"dtype": dtype, "bdata": base64.b64encode(array.data).decode(), **shape}


def translucent(colour: str, opacity: float) -> str:
    red, green, blue = bytes.fromhex(colour[1:])
    return f"rgba({red},{green},{blue},{opacity})"


def axis(title: str = "", **settings: Any) -> dict[str, Any]:
    return {
        "title": {"text": title, "standoff": 8},
        "gridcolor": GRID,
        "linecolor": GRID,
        "zeroline": False,
        "automargin": True,
        "tickfont": {"color": MUTED, "size": 11},
        **settings,
    }


def figure(traces: list[dict[str, Any]], **layout: Any) -> Figure:
    base = {
        "font": {"family": FONT, "size": 12, "color": INK},
        "paper_bgcolor": "rgba(0,0,0,0)",
        "plot_bgcolor": "rgba(0,0,0,0)",
        "margin": {"l": 48, "r": 12, "t": 12, "b": 40},
        "legend": {"orientation": "h", "x": 0, "y": 1.02, "yanchor": "bottom"},
        "hovermode": "closest",
        "hoverlabel": {"bgcolor": PAPER, "font": {"family": FONT, "color": INK}, "align": "left"},
    }
    return {"data": traces, "layout": base | layout}


def blank(sentence: str = "") -> Figure:
    """An empty figure that says why."""
    note = {"text": text(sentence), "showarrow": False, "font": {"color": MUTED, "size": 13}}
    hidden = {"visible": False, "fixedrange": True}
    return figure([], xaxis=hidden, yaxis=hidden, annotations=[note] if sentence else [])
