"""Dash components as plain HTML, so that the report is built from the tabs' own tables."""

from html import escape
from typing import Any

import orjson
from dash import dcc

_ATTRIBUTES = {"className": "class", "data-tip": "title"} | {
    name: name.lower() for name in ("id", "title", "href", "scope", "colSpan", "rowSpan")
}
_EMPTY = ("br", "hr")


def markup(node: Any) -> str:
    """Text is escaped and buttons are left out. A figure becomes JSON, for `report.js`."""
    if node is None:
        return ""
    if isinstance(node, list | tuple):
        return "".join(map(markup, node))
    if isinstance(node, str | int | float):
        return escape(str(node))
    properties = node.to_plotly_json()["props"]
    if isinstance(node, dcc.Graph):
        figure = orjson.dumps(properties["figure"], _listed, orjson.OPT_SERIALIZE_NUMPY).decode()
        name, style = escape(properties.pop("id")), _attributes(properties)
        return f'<div data-name="{name}" data-figure="{escape(figure)}"{style}></div>'
    if (tag := type(node).__name__.lower()) == "button":
        return ""
    opening = f"<{tag}{_attributes(properties)}>"
    return opening if tag in _EMPTY else f"{opening}{markup(properties.get('children'))}</{tag}>"


def _attributes(properties: dict[str, Any]) -> str:
    written = {
        name: properties.get(key) for key, name in _ATTRIBUTES.items() if properties.get(key)
    }
    if style := properties.get("style"):
        rules = (f"{key}:{value}" for key, value in style.items())
        written["style"] = ";".join(rules)
    return "".join(f' {name}="{escape(str(value))}"' for name, value in written.items())


def _listed(values: Any) -> Any:
    return values.tolist()
