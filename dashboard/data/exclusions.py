"""Leaving samples out of every tab, and bringing them back."""

from typing import Any

from dash import Dash, html

from core.errors import InputError
from core.wording import listed
from dashboard.data.whole import save_workable
from dashboard.edits import edit_button, serve_edit, undo_button, undoable
from dashboard.page import Props
from dashboard.services import Services
from dashboard.storage.record import Record
from dashboard.widgets import message

FEWEST_LEFT = 4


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
        buttons.insert(0, undo_button("restore"))
    sentence = f"Excluded from every tab: {listed(record.excluded, 12)}."
    return [with_actions(sentence, "info", *buttons)]


def register(app: Dash, services: Services) -> None:
    @serve_edit(app, services, "exclude")
    def exclude(scope: dict[str, Any], names: list[str] | str) -> Props:
        chosen = [names] if isinstance(names, str) else names

        def change(record: Record) -> dict[str, Any]:
            excluded = sorted({*record.excluded, *chosen})
            if record.study.n_obs - len(excluded) < FEWEST_LEFT:
                raise InputError(f"At least {FEWEST_LEFT} samples must stay, so none was excluded.")
            return {"excluded": excluded}

        services.store.edit(scope["study"], change)
        return undoable("restore", {"names": chosen}, {"quality-last": {"data": chosen}})

    @serve_edit(app, services, "restore")
    def restore(scope: dict[str, Any], names: list[str]) -> None:
        try:
            save_workable(
                services, scope, lambda now: {"excluded": sorted({*now.excluded} - {*names})}
            )
        except InputError as error:
            raise InputError(f"Nothing was restored. {error}") from error
