"""Leaving samples out of every tab, and bringing them back."""

from typing import Any

from dash import Dash, html

from core.analysis.record import Record
from core.common.errors import InputError
from core.common.wording import counted, listed
from dashboard.services import Services
from dashboard.ui.edits import edit_button, serve_edit, undo_button
from dashboard.ui.state import Props
from dashboard.ui.undo import save
from dashboard.ui.widgets import message


def with_actions(sentence: str, kind: str, *buttons: Any) -> Any:
    return message([html.Span(sentence), *buttons], f"{kind} with-actions")


def exclude_button(text: str, names: list[str], kind: str = "") -> Any:
    """It names its samples, so that a second click cannot take those that fail next."""
    return edit_button(text, "exclude", {"names": names}, kind=kind)


def banner(record: Record, last: list[str]) -> list[Any]:
    """`last` are the samples that this page excluded last."""
    if not record.excluded:
        return []
    buttons = [edit_button("Restore all", "restore", {"names": record.excluded})]
    if set(last) & set(record.excluded):
        buttons.insert(0, undo_button("exclusions"))
    sentence = f"Excluded from every tab: {listed(record.excluded, 12)}."
    return [with_actions(sentence, "info", *buttons)]


def register(app: Dash, services: Services) -> None:
    @serve_edit(app, services, "exclude")
    def exclude(scope: dict[str, Any], names: list[str] | str) -> Props:
        chosen = [names] if isinstance(names, str) else names
        return save(
            services,
            scope,
            f"excluding {listed(chosen, 3)}",
            lambda now: {"excluded": sorted({*now.excluded, *chosen})},
            topic="exclusions",
            offer={"quality-last": {"data": chosen}},
            withdrawn={"quality-last": {"data": []}},
        )

    @serve_edit(app, services, "restore")
    def restore(scope: dict[str, Any], names: list[str]) -> Props:
        try:
            return save(
                services,
                scope,
                f"restoring {counted(len(names), 'sample')}",
                lambda now: {"excluded": sorted({*now.excluded} - {*names})},
            )
        except InputError as error:
            raise InputError(f"Nothing was restored. {error}") from error
