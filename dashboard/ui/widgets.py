"""The small parts that every screen is built from. Their look is in `assets/widgets.css`."""

from collections.abc import Iterable, Mapping
from typing import Any

from dash import dcc, html, no_update

from dashboard.figures.theme import CONFIG, blank


def button(text: Any, id: Any = None, kind: str = "", **attributes: Any) -> html.Button:
    """`kind` is "primary", "quiet", "danger" or none. Underscores in attributes become hyphens."""
    named: dict[str, Any] = {
        key.replace("_", "-") if key.startswith(("data_", "aria_")) else key: value
        for key, value in (attributes | {"id": id}).items()
        if value is not None
    }
    return html.Button(text, className=f"button {kind}", type="button", **named)


def term(text: Any, definition: str) -> html.Span:
    """Text whose definition shows on hover or focus."""
    tip: dict[str, Any] = {"data-tip": definition}
    return html.Span(text, className="term", tabIndex=0, **tip)


def field(label: str, control: Any, definition: str | None = None) -> html.Div:
    """A labelled control."""
    caption = html.Label(term(label, definition) if definition else label, htmlFor=control.id)
    name: dict[str, Any] = {"aria-label": label}
    return html.Div([caption, control], className="field", role="group", **name)


def options(choices: Mapping[Any, str] | Iterable[Any]) -> list[Any]:
    pairs = choices.items() if isinstance(choices, Mapping) else ((c, str(c)) for c in choices)
    return [{"label": label, "value": value} for value, label in pairs]


def dropdown(
    id: Any, choices: Mapping[Any, str] | Iterable[Any], value: Any, **settings: Any
) -> dcc.Dropdown:
    listed = options(choices)
    defaults: dict[str, Any] = {"clearable": False, "searchable": len(listed) > 12}
    return dcc.Dropdown(listed, value, id=id, maxHeight=360, **defaults | settings)


def segmented(id: Any, choices: Mapping[Any, str] | Iterable[Any], value: Any) -> dcc.RadioItems:
    """A few exclusive choices side by side."""
    return dcc.RadioItems(options(choices), value, id=id, className="segmented")


def slider(id: Any, low: float, high: float, step: float, value: float) -> dcc.Slider:
    """With a box to type in, which `assets/widgets/sliders.js` holds to the value in use."""
    return dcc.Slider(low, high, step, marks=None, value=value, id=id, updatemode="drag")


def slider_limit(high: int, value: float) -> tuple[int, Any]:
    """A slider's `max` and `value`, for a callback that follows what the study allows."""
    return high, high if value > high else no_update


def message(text: Any, kind: str = "info") -> html.Div:
    """`kind` is "info", "warning", "error" or "empty"."""
    return html.Div(text, className=f"message {kind}")


def notes(sentences: Iterable[str]) -> html.Ul:
    """What was adjusted on the user's behalf."""
    return html.Ul([html.Li(sentence) for sentence in dict.fromkeys(sentences)], className="notes")


def card(title: Any, *body: Any, lead: Any = None, tools: Any = None, wide: bool = False) -> Any:
    """A titled box. `lead` is its plain sentence; `tools` sit opposite the title."""
    head = html.Header([html.H2(title), html.Div(tools, className="tools")])
    sentence = [] if lead is None else [html.P(lead, className="lead")]
    return html.Section([head, *sentence, *body], className="card wide" if wide else "card")


def graph(id: str, height: int | str = 320, figure: dict[str, Any] | None = None) -> html.Div:
    """A figure with its SVG and PNG buttons. The saved file is named after `id`."""
    size = {"height": f"{height}px" if isinstance(height, int) else height}
    plot = dcc.Graph(id, figure=figure or blank(), config=CONFIG, responsive=True, style=size)
    return html.Div([plot, figure_buttons(id)], className="figure")


def figure_buttons(name: str, action: str = "saveFigure") -> html.Div:
    buttons = [
        button(
            format.upper(),
            kind="quiet",
            title=f"Save this figure as {format.upper()}",
            data_action=action,
            data_format=format,
            data_name=name,
        )
        for format in ("svg", "png")
    ]
    return html.Div(buttons, className="figure-buttons")


def table(header: Iterable[Any], rows: Iterable[Iterable[Any]]) -> html.Div:
    """A short table. A cell may be an `html.Td` of its own; long tables belong in a grid."""
    body = [html.Tr([c if isinstance(c, html.Td) else html.Td(c) for c in row]) for row in rows]
    head = html.Thead(html.Tr([html.Th(cell, scope="col") for cell in header]))
    return html.Div(html.Table([head, html.Tbody(body)]), className="table")


def upload_zone(id: str, text: Any, folders: bool = False) -> html.Div:
    """Streams files to the server, then sets the `data` of `id` to their batch (see `Uploads`)."""
    pickers = [button("Choose files", kind="primary", data_action="pickFiles")]
    if folders:
        pickers.append(button("Choose a folder", data_action="pickFiles", data_folder="yes"))
    target: dict[str, Any] = {"data-upload": id}
    status = html.Div(className="upload-status", role="status")
    parts = [html.P(text), html.Div(pickers, className="row"), status, dcc.Store(id)]
    return html.Div(parts, className="upload-zone", **target)
