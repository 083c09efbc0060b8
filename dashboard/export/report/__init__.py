"""The report: one HTML file that needs no network, made of the tabs' own results and figures."""

import base64
import hashlib
from collections.abc import Callable, Generator, Iterator
from datetime import date
from html import escape
from pathlib import Path
from typing import Any

from dash import html

from core.analysis.analysis import Analysis
from core.analysis.job import Progress
from core.common.errors import InputError
from core.common.wording import counted
from dashboard.address import View
from dashboard.export.report import (
    data,
    differences,
    groups,
    methods,
    pictures,
    predictions,
    replication,
    results,
    subtypes,
)
from dashboard.export.report.draft import Draft, Section
from dashboard.export.report.markup import markup
from dashboard.resources import ASSETS, PLOTLY_JS
from dashboard.ui.widgets import card, message

# Each section's title, what makes it, and its rough share of the time.
SECTIONS: list[tuple[str, Callable[[Draft], Section], float]] = [
    ("Data and quality", data.section, 0.05),
    ("Embeddings", pictures.section, 0.1),
    ("Subtypes", subtypes.section, 0.15),
    ("Groups and classes", groups.section, 0.1),
    ("Which embedding to trust", results.comparison, 0.4),
    ("Genes", results.genes, 0.18),
    ("Differences", differences.section, 0.02),
    ("Predictions", predictions.section, 0),
    ("Replication of another study’s classes", replication.section, 0),
    ("Methods", methods.section, 0),
]
_HERE = Path(__file__).parent
_SHARED_STYLES = "theme.css", "widgets.css", "predict/evidence.css"
_STYLES = *(ASSETS / name for name in _SHARED_STYLES), _HERE / "report.css"


def steps(analysis: Analysis, view: dict[str, Any], selection: Any) -> Iterator[Progress]:
    """The result is the page's body. A section that the data cannot fill says why."""
    draft, cards, done = Draft(analysis, View(view), selection), {}, 0.0
    size = f"{counted(len(analysis.samples), 'sample')} × {counted(len(analysis.genes), 'gene')}"
    for title, make, share in SECTIONS:
        yield Progress(done, title)
        try:
            parts = yield from _scaled(make(draft), title, done, share)
        except InputError as error:
            parts = [message(str(error))]
        if parts:
            cards[title] = html.Div(card(title, *parts), id=_anchor(title))
        done += share
    links = [html.A(title, href=f"#{_anchor(title)}") for title in cards]
    top = [html.H1(analysis.record.name), html.P(size, className="muted"), html.Nav(links)]
    summary = card("In brief", html.Ul([html.Li(finding) for finding in draft.findings]))
    yield Progress(1, result=markup([html.Header(top), summary, *cards.values()]))


def write(analysis: Analysis, view: View, body: str, path: Path) -> None:
    scripts = [file.read_text("utf-8") for file in (PLOTLY_JS, _HERE / "report.js")]
    hashes = (base64.b64encode(hashlib.sha256(s.encode()).digest()).decode() for s in scripts)
    allowed = " ".join(f"'sha256-{digest}'" for digest in hashes)
    policy = (
        f"default-src data: blob:; style-src 'unsafe-inline'; script-src 'unsafe-eval' {allowed}"
    )
    lines = [
        '<!DOCTYPE html><html lang="en"><head><meta charset="utf-8">',
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>{escape(analysis.record.name)}: Eigenscope report</title>",
        '<link rel="icon" href="data:,">',
        *(f"<style>{file.read_text('utf-8')}</style>" for file in _STYLES),
        f"</head><body><main>{body}",
        f'<footer class="muted">Made with Eigenscope on {date.today()}.</footer></main>',
        *(f"<script>{script}</script>" for script in scripts),
        "</body></html>",
    ]
    path.write_bytes("\n".join(lines).encode())


def _scaled(
    section: Section, title: str, start: float, share: float
) -> Generator[Progress, None, list[Any]]:
    """Passes a section's progress on as part of the whole, and collects the rest as content."""
    parts = []
    for part in section:
        if isinstance(part, Progress):
            yield Progress(start + share * part.share, part.message or title)
        else:
            parts.append(part)
    return parts


def _anchor(title: str) -> str:
    return title.split()[0].lower()
