"""The view of pathways, which the selection's drawer and the Genes tab share."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd
from dash import Dash, Input, Output, State, html, no_update

from core.analysis.analysis import Analysis
from core.analysis.gene_sets import collection_titles
from core.common.errors import InputError
from core.common.wording import counted, listed
from core.pathways.results import Pathways
from dashboard.address import View
from dashboard.figures.pathways import MOST_BARS, pathway_bars, running_plot, set_key, shown_themes
from dashboard.services import Services
from dashboard.ui import collections, state
from dashboard.ui.downloads import serve_table, table_buttons
from dashboard.ui.widgets import dropdown, field, graph, message, notes, options, term

MOST_LISTED, MOST_GENES, MOST_SIMILAR = 50, 30, 4
TEST = (
    "A set stands out if its genes lie further along the whole ranking than other genes do, and "
    "its score also differs by more than it varies between samples."
)
LEADING = "The set’s genes up to the peak of its running score. They carry most of the shift."


@dataclass(frozen=True)
class Answer:
    """`directions` words "higher" and "lower". `subject` names the comparison in a file's name."""

    found: Pathways
    directions: dict[str, str]
    subject: str


def layout(name: str, analysis: Analysis, view: View) -> html.Div:
    titles = _titles(analysis)
    which = dropdown(f"{name}-collection", titles, view.get(f"{name}-collection", "", titles))
    one = dropdown(f"{name}-set", {}, None, searchable=True, placeholder="Type a pathway’s name")
    controls = [field("Collection", which), field("Look at one set", one), table_buttons(name)]
    detail = [graph(f"{name}-running", 280), html.Div(id=f"{name}-about", className="stack")]
    figures = [
        html.Div(graph(f"{name}-bars", 420), id=f"{name}-overview", hidden=True),
        html.Div(detail, id=f"{name}-detail", hidden=True),
    ]
    parts = [
        html.Div(id=f"{name}-lead", className="pathways-lead", role="status"),
        html.Div(controls, className="pathways-controls"),
        html.Div(figures, className="pathways-figures"),
        html.Div(id=f"{name}-notes"),
        collections.layout(name),
    ]
    return html.Div(parts, className="pathways stack")


def register(
    app: Dash,
    services: Services,
    name: str,
    tab: str,
    inputs: Sequence[Input],
    answer: Callable[..., Answer],
) -> None:
    """`answer(title of the collection, *inputs)` may raise `InputError`."""
    inputs = [Input(f"{name}-collection", "value"), *inputs]
    states = [State(each.component_id, each.component_property) for each in inputs]

    @app.callback(
        Output(f"{name}-lead", "children"),
        Output(f"{name}-notes", "children"),
        Output(f"{name}-overview", "hidden"),
        Output(f"{name}-bars", "figure"),
        Output(f"{name}-set", "options"),
        Output(f"{name}-set", "value"),
        *inputs,
    )
    def show(*values: Any) -> tuple[Any, ...]:
        try:
            return _overview(answer(*values))
        except InputError as error:
            return message(str(error), "empty"), None, True, no_update, [], None

    @app.callback(
        Output(f"{name}-detail", "hidden"),
        Output(f"{name}-running", "figure"),
        Output(f"{name}-about", "children"),
        Input(f"{name}-set", "value"),
        *states,
        prevent_initial_call=True,
    )
    def show_set(key: str | None, *values: Any) -> tuple[Any, ...]:
        if not key:
            return True, no_update, None
        asked = answer(*values)
        row = _row(asked.found, key)
        return False, running_plot(asked.found, row, asked.directions), _about(asked.found, row)

    @app.callback(
        Output(f"{name}-set", "options", allow_duplicate=True),
        Input(f"{name}-set", "search_value"),
        State(f"{name}-set", "value"),
        *states,
        prevent_initial_call=True,
    )
    def search(typed: str | None, key: str | None, *values: Any) -> Any:
        return no_update if typed is None else _choices(answer(*values).found, typed, key)

    @app.callback(
        Output(f"{name}-set", "options", allow_duplicate=True),
        Output(f"{name}-set", "value", allow_duplicate=True),
        Input(f"{name}-bars", "clickData"),
        *states,
        prevent_initial_call=True,
    )
    def choose(clicked: dict[str, Any], *values: Any) -> tuple[Any, str]:
        key = clicked["points"][0]["customdata"]
        return _choices(answer(*values).found, "", key), key

    @app.callback(
        Output(f"{name}-collection", "options"),
        Output(f"{name}-collection", "value"),
        state.shared(tab),
        states[0],
        prevent_initial_call=True,
    )
    def list_collections(scope: dict[str, Any], title: str) -> tuple[Any, Any]:
        titles = _titles(services.analysis(scope))
        return options(titles), no_update if title in titles else ""

    def saved(*values: Any) -> pd.DataFrame:
        asked = answer(*values)
        table = asked.found.table.assign(comparison=asked.subject)
        table.attrs["subject"] = asked.subject
        return table

    serve_table(app, name, states, saved)
    state.remember(app, f"{name}-collection")
    collections.register(app, services, name, state.shared(tab))


def still_kept(analysis: Analysis, title: str) -> str | None:
    """A collection that was just removed stays chosen until the list is renewed."""
    return title if title in collection_titles(analysis) else None


def _titles(analysis: Analysis) -> dict[str, str]:
    return {"": "All collections"} | {title: title for title in collection_titles(analysis)}


def _overview(asked: Answer) -> tuple[Any, ...]:
    found, themes = asked.found, asked.found.themes
    more = f" The figure shows the top {MOST_BARS}." * (len(themes) > MOST_BARS)
    lead = [
        html.P(found.line, className="pathways-line") if found.line else None,
        html.P([found.headline, more, " ", term("How is this tested?", TEST)], className="lead"),
    ]
    key = set_key(shown_themes(found).iloc[0]) if len(themes) else None
    bars = pathway_bars(found, asked.directions)
    return lead, notes(found.notes), themes.empty, bars, _choices(found, "", key), key


def _row(found: Pathways, key: str) -> int:
    collection, _, name = key.partition("\t")
    return found.row(name, collection)


def _choices(found: Pathways, typed: str, key: str | None) -> list[dict[str, str]]:
    """The best sets with every typed word in their names, and the one that is chosen."""
    names = found.sets["set"] + " · " + found.sets["collection"]
    for word in typed.split():
        names = names[names.str.contains(word, case=False, regex=False)]
    best = found.sets.loc[names.index[:MOST_LISTED]]
    keys = [*(set_key(each) for _, each in best.iterrows()), *filter(None, [key])]
    return options({each: "{2} · {0}".format(*each.partition("\t")) for each in keys})


def _about(found: Pathways, row: int) -> list[Any]:
    about, genes = found.sets.iloc[row], found.profile(row).genes
    leading = genes["name"][genes["leading"]]
    verdict = "This set stands out" if about["stands_out"] else "This set does not stand out"
    rate = "" if found.drawn else f" (FDR {about['fdr']:.2g})"
    count = f"{len(leading):,} of {counted(len(genes), 'measured gene')}"
    parts = [
        html.P(html.B(f"{verdict}{rate}.")),
        html.P([term("Leading genes", LEADING), f", {count}: ", listed(leading, MOST_GENES), "."]),
    ]
    if len(similar := found.similar(row)):
        names = listed([f"“{name}”" for name in similar["set"]], MOST_SIMILAR)
        parts.append(html.P(f"The same genes also lead {names}.", className="muted"))
    elif about["similar_to"]:
        parts.append(html.P(f"The same genes lead {about['similar_to']}.", className="muted"))
    return parts
