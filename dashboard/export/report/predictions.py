"""The report's predictions within the study."""

from typing import Any

import pandas as pd
from dash import html

from core.analysis.predictions import predictions_job
from core.prediction.within import percent
from dashboard.export.report.draft import Draft, Section, drawn_warning
from dashboard.results import predictions as results
from dashboard.ui.sample_map import chosen_picture
from dashboard.ui.widgets import graph, message, notes, table

MOST_ROWS = 200


def section(draft: Draft) -> Section:
    analysis = draft.analysis
    found = yield from predictions_job(analysis).run()
    rows = found.table
    strange = results.unfamiliar_sentence(found)
    said = [found.headline, found.accuracy.sentence, strange, *drawn_warning(analysis)]
    draft.findings.append(" ".join(filter(None, said)))
    draft.methods.append(results.methods_sentence(analysis))
    yield html.P(found.headline, className="report-headline")
    yield html.P(results.accuracy_line(found))
    if strange:
        yield message(strange, "warning")
    yield notes([*found.notes, *[results.MAP] * bool(len(found.unlabelled))])
    figure = results.figure(analysis, rows, chosen_picture("predict", analysis, draft.view))
    parts = [graph("predictions", 380, figure), results.class_table(analysis, found)]
    yield html.Div(parts, className="cards")
    yield from _samples("Labels that look wrong", rows[rows["doubtful"]])
    yield from _samples("Unlabelled samples", found.unlabelled)


def _samples(title: str, rows: pd.DataFrame) -> Section:
    if rows.empty:
        return
    yield html.H3(title)
    shown: Any = rows.head(MOST_ROWS).itertuples()
    cells = ([row.Index, row.label, percent(row.confidence), _remark(row)] for row in shown)
    yield table(["Sample", "Predicted class", "Confidence", "Remark"], cells)
    if len(rows) > MOST_ROWS:
        yield notes([f"The first {MOST_ROWS} of {len(rows):,}. The Predict tab saves them all."])


def _remark(row: Any) -> str:
    if row.doubtful:
        return f"Labelled {row.given}"
    return "" if row.familiar else "Like none of the classes"
