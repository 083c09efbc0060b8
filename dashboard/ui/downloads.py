"""The CSV and xlsx buttons beside a table."""

import re
from collections.abc import Callable, Sequence
from typing import Any

import pandas as pd
from dash import Dash, Input, Output, State, ctx, dcc, html, no_update

from dashboard.storage.spreadsheets import table_bytes
from dashboard.ui.widgets import button

FORMATS = ("csv", "xlsx")


def table_buttons(name: str) -> html.Div:
    tip = "Save this table in full"
    buttons = [
        button(format.upper(), f"{name}-{format}", "quiet", title=tip, data_after_edits="")
        for format in FORMATS
    ]
    return html.Div([*buttons, dcc.Download(f"{name}-download")], className="tools")


def named_table_buttons(tables: dict[str, str]) -> html.Div:
    """A row of `table_buttons`, each after its title."""
    parts = [(html.Span(title), table_buttons(name)) for title, name in tables.items()]
    return html.Div([part for pair in parts for part in pair], className="named-tables muted")


def serve_table(
    app: Dash, name: str, states: Sequence[State], make: Callable[..., pd.DataFrame]
) -> None:
    """Answer the buttons of `table_buttons(name)` with `make(*states)`.

    The table's `attrs["subject"]`, if any, joins the name of the file.
    """

    @app.callback(
        Output(f"{name}-download", "data"),
        *(Input(f"{name}-{format}", "n_clicks") for format in FORMATS),
        *states,
        prevent_initial_call=True,
    )
    def download(*values: Any) -> Any:
        if not any(values[: len(FORMATS)]):
            return no_update
        format = str(ctx.triggered_id).rpartition("-")[2]
        table = make(*values[len(FORMATS) :])
        stem = "-".join([name, *re.findall(r"\w+", table.attrs.get("subject", ""))])[:80]
        return dcc.send_bytes(table_bytes(table, f".{format}"), f"{stem}.{format}")
