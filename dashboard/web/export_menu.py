"""The header's Export menu, and the routes behind it. `assets/export/menu.js` drives them."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import flask
from dash import html

from core.analysis.analysis import Analysis
from core.analysis.job import Job, Work
from dashboard.address import View
from dashboard.export import coordinates, h5ad, report
from dashboard.export.script import python_script
from dashboard.services import Services
from dashboard.storage.home import explaining_faults
from dashboard.ui.widgets import button


@dataclass(frozen=True)
class Export:
    """`steps(analysis, view=, selection=)` computes in the worker; `write` makes the file."""

    title: str
    detail: str
    ending: str
    steps: Work
    write: Callable[[Analysis, View, Any, Path], None]


EXPORTS = {
    "report": Export(
        "Report",
        "One HTML file with figures, verdicts and methods; works offline",
        "report.html",
        report.steps,
        report.write,
    ),
    "h5ad": Export(
        "Whole analysis (.h5ad)",
        "For scanpy, or to open again in Eigenscope anywhere",
        "analysis.h5ad",
        h5ad.steps,
        h5ad.write,
    ),
    **{
        format: Export(
            f"Coordinates (.{format})",
            f"The plotted embedding beside the sample sheet, {use}",
            f"coordinates.{format}",
            coordinates.steps,
            coordinates.write,
        )
        for format, use in {"csv": "as text", "xlsx": "for Excel"}.items()
    },
}


def layout() -> html.Div:
    items = [
        _item(export.title, export.detail, data_action="export", data_kind=kind)
        for kind, export in EXPORTS.items()
    ]
    detail = "A short script that reproduces what is on the screen"
    items.append(_item("Copy as Python", detail, data_action="copyPython"))
    opener = button("Export", "export-open", data_action="toggleExport", aria_expanded="false")
    menu = html.Div([*items, html.Div(id="export-status", role="status")], id="export-menu")
    return html.Div([opener, menu, _script_dialog()], id="export")


def register(server: flask.Flask, services: Services) -> None:
    def asked() -> tuple[dict[str, Any], Analysis, View]:
        question = flask.request.get_json()
        return question, services.analysis(question["scope"]), View(question["view"])

    @server.post("/export/python")
    def script() -> Any:
        question, analysis, view = asked()
        return {"script": python_script(services.store, analysis, view, question.get("selection"))}

    @server.post(f"/export/<any({', '.join(EXPORTS)}):kind>")
    def prepare(kind: str) -> Any:
        """Asked again and again, until the answer names a file."""
        (question, analysis, view), export = asked(), EXPORTS[kind]
        # With the revision in its key, a job is not reused once a group or a name has changed.
        settings = view.settings | {"study": analysis.record.id, "at": analysis.record.revision}
        job = Job(export.steps, analysis, view=settings, selection=question.get("selection"))
        progress = services.jobs.ask(f"{question['page']} export", job, wait=0.3)
        if progress.error:
            return {"error": progress.error}
        if not progress.done:
            return {"busy": progress.message, "share": progress.share}
        batch = services.uploads.new_batch(analysis.record.id)
        path = services.uploads.folder(batch) / _file_name(analysis.record.name, export.ending)
        try:
            with explaining_faults(services.store.home):
                export.write(analysis, view, progress.result, path)
        except Exception:
            services.uploads.discard(batch)
            raise
        return {"file": f"export/file/{batch}"}

    @server.post("/export/cancel")
    def cancel() -> Any:
        services.jobs.withdraw(f"{flask.request.get_json()['page']} export")
        return {}

    @server.get("/export/file/<batch>")
    def download(batch: str) -> Any:
        (path,) = services.uploads.files(batch)
        response = flask.send_file(path, as_attachment=True, conditional=False)
        response.headers["Cache-Control"] = "no-store"
        # The response holds the file open, and streams it from the disk.
        services.uploads.discard(batch)
        return response


def _item(title: str, detail: str, **attributes: str) -> html.Button:
    text = [html.B(title), html.Small(detail)]
    return button(text, kind="menu-item", data_after_edits="", **attributes)


def _script_dialog() -> html.Dialog:
    head = [html.H2("Python script"), button("Close", data_action="closeDialog")]
    parts = [html.P(id="script-status", role="status"), html.Pre(id="script-text", tabIndex=0)]
    return html.Dialog([html.Header(head), *parts], id="script", className="dialog")


def _file_name(study: str, ending: str) -> str:
    stem = re.sub(r"\W+", "-", study).strip("-")[:50]
    return f"{stem}-{ending}" if stem else ending
