"""The subject column's dropdown, which the Data and Compare tabs both have."""

from typing import Any

from dash import Dash

from core.analysis.columns import known_columns
from core.analysis.record import Record
from dashboard.services import Services
from dashboard.ui.edits import Mirror, serve_edit
from dashboard.ui.state import Props
from dashboard.ui.undo import save
from dashboard.ui.widgets import dropdown, field, options

DEFINITION = (
    "The column that says which samples come from one patient, donor or animal. They are kept on "
    "one side of every split, or a classifier would score by recognising the subject, and they "
    "count as one piece of evidence."
)


def layout(tab: str, label: str, record: Record) -> list[Any]:
    choice = dropdown(f"{tab}-subject", _choices(record), record.subject or "")
    return [field(label, choice, DEFINITION), _mirror(tab).layout(record)]


def register(app: Dash, services: Services) -> None:
    for tab in ("data", "compare"):
        _mirror(tab).register(app, services)

    @serve_edit(app, services, "subject")
    def set_subject(scope: dict[str, Any], value: str, control: str = "") -> Props:
        what = "the change of subject column"
        return save(services, scope, what, lambda _: {"subject": value or None})


def _mirror(tab: str) -> Mirror:
    def props(record: Record) -> Props:
        shown = {"options": options(_choices(record)), "value": record.subject or ""}
        return {f"{tab}-subject": shown}

    return Mirror(tab, "subject", [f"{tab}-subject"], props)


def _choices(record: Record) -> dict[str, str]:
    repeating = [
        name
        for name, column in known_columns(record).items()
        if name == record.subject or 1 < column.nunique() < column.count()
    ]
    return {"": "None"} | {name: name for name in repeating}
