"""The header (study, tabs, label column) and the banner that says what is left out."""

from contextlib import suppress
from typing import Any

from dash import ClientsideFunction, Dash, Input, Output, dcc, html

from core.analysis.analysis import Analysis
from core.analysis.columns import DRAWN_LABELS, label_choices, many_classes_note, too_many_classes
from core.common.errors import InputError
from dashboard.results.panel_genes import panel_genes
from dashboard.services import Services
from dashboard.tabs import TITLES
from dashboard.ui import edits
from dashboard.ui.widgets import button, dropdown, field, options
from dashboard.web import export_menu, studies, tour

LABELS_DEFINITION = (
    "The column that holds your classes. It colours the plot, trains LDA, scores the embeddings "
    "and ranks the genes. Samples without a value count as unlabelled."
)


def layout(analysis: Analysis, services: Services) -> list[Any]:
    tabs = [
        button(title, kind="tab", role="tab", data_action="showTab", data_tab=name)
        for name, title in TITLES.items()
    ]
    logo = html.Img(src="assets/icon.svg", alt="")
    labels: Any = dropdown("label", _labels(analysis), analysis.label or "")
    labels.options = _label_options(analysis)
    header = [
        html.H1([logo, "Eigenscope"]),
        html.Nav(tabs, role="tablist"),
        html.Span(id="saved", role="status"),
        *edits.header_undo(),
        *tour.opener(analysis.record.id),
        field("Study", dropdown("study", services.study_names(), analysis.record.id)),
        studies.opener(),
        field("Labels", labels, LABELS_DEFINITION),
        button("Upload", data_action="showTab", data_tab="data"),
        export_menu.layout(),
        button(
            "◐",
            "theme",
            "quiet",
            data_action="switchTheme",
            aria_label="Switch light or dark theme",
            title="Light or dark theme",
        ),
    ]
    manager = [studies.dialog(services), dcc.Store("studies-current", data=analysis.record.id)]
    below = [*tour.layout(analysis.record.id), html.Div(_banner(analysis), id="banner")]
    return [html.Header(header, id="header"), *below, *manager]


def register(app: Dash, services: Services) -> None:
    studies.register(app, services)
    tour.register(app, services)
    edits.register(app)
    export_menu.register(app.server, services)

    @app.callback(
        Output("study", "options"),
        Output("label", "options"),
        Output("banner", "children"),
        Input("scope", "data"),
        prevent_initial_call=True,
    )
    def follow_scope(scope: dict[str, Any]) -> Any:
        analysis = services.analysis(scope)
        return options(services.study_names()), _label_options(analysis), _banner(analysis)

    app.clientside_callback(
        ClientsideFunction("shell", "chooseStudy"),
        Input("study", "value"),
        prevent_initial_call=True,
    )
    # The dropdown drops a value that is not yet among its options, so a store holds the truth.
    app.clientside_callback(
        ClientsideFunction("shell", "syncLabel"),
        Output("label", "value"),
        Input("label", "value"),
        Input("label-column", "data"),
        Input("label", "options"),
        prevent_initial_call=True,
    )


def _labels(analysis: Analysis) -> dict[str, str]:
    return {name: name for name in label_choices(analysis.all_columns)} | {"": "No labels"}


def _label_options(analysis: Analysis) -> list[Any]:
    """A column with too many classes cannot be chosen, but does not vanish unexplained."""
    refused = [
        {"label": f"{name}: too many classes ({count:,})", "value": name, "disabled": True}
        for name, count in too_many_classes(analysis.all_columns).items()
    ]
    return options(_labels(analysis)) + refused


def _banner(analysis: Analysis) -> list[Any]:
    def line(sentence: str, action: str, cleared: str) -> html.Div:
        return html.Div([sentence, button(action, data_action="clear", data_store=cleared)])

    scope, lines = analysis.scope, list[Any]()
    if analysis.subset:
        sentence = f"Only {analysis.subset_name} is shown. The plot is worked out anew for it."
        lines.append(line(sentence, "Back to all samples", "subset"))
    elif scope.subset:
        sentence = f"“{scope.subset[1]}” has been renamed or removed, so all samples are shown."
        lines.append(line(sentence, "Dismiss", "subset"))
    if analysis.panel:
        sentence = f"The plots use only {analysis.panel.title}."
        genes = []
        # Values that cannot be prepared are reported by the tabs.
        with suppress(InputError):
            genes = [panel_genes(analysis, analysis.panel)]
            if analysis.panel.chosen_on:
                sentence += " The hollow samples picked them, so judge by the filled ones."
            elif analysis.chosen_on is not None:
                sentence += " They seem picked from these labels, so no accuracy is given."
        lines += [line(sentence, "Back to all genes", "panel"), *genes]
    if analysis.label and (note := many_classes_note(analysis.label, len(analysis.classes.names))):
        lines.append(html.Div(note))
    if analysis.label_is_drawn:
        lines.append(html.Div(DRAWN_LABELS))
    elif scope.label and not analysis.label:
        sentence = f"“{scope.label}” has been renamed or removed, so no labels are in use."
        lines.append(line(sentence, "Dismiss", "label-column"))
    return lines
