"""The column of controls beside the eigenplot."""

from typing import Any

from dash import ClientsideFunction, Dash, Input, Output, State, dcc, html, no_update

from core.analysis.analysis import PICTURE_AXES, Analysis
from core.analysis.gene_lists import gene_index
from core.analysis.loadings import loadings_table
from core.common.errors import InputError
from core.embeddings import METHODS
from core.embeddings.table import Method
from dashboard.results.picture import Picture
from dashboard.services import Services
from dashboard.tabs.explore import kappa_curve
from dashboard.ui.downloads import serve_table, table_buttons
from dashboard.ui.kappa import KAPPA, LARGEST_KAPPA, largest_kappa
from dashboard.ui.state import gene_option, scope_state
from dashboard.ui.widgets import button, dropdown, field, notes, options, segmented, slider, term

# Everything that the plot follows, by component id.
SETTINGS = ("method", "kappa", "dims", "axis-x", "axis-y", "axis-z", "colour", "gene", "overlays")
_MOST_MATCHES = 30

DISTANCE = (
    "How two samples are compared. Euclidean compares their expression values. Correlation asks "
    "only whether the same genes are high and low in both, whatever their overall level."
)
LOADINGS = (
    "Download how much each gene contributes to each of the first six axes. The percentage beside "
    "an axis is how much of the variation between samples it shows."
)
OVERLAYS = {
    "ellipses": term("Class ellipses", "Outlines where about 95% of each class is expected."),
    "graph": term("Neighbour graph", "Draws a line from each sample to the κ most like it."),
}


def layout(analysis: Analysis, picture: Picture) -> html.Aside:
    methods: Any = [
        {
            "label": html.Span(m.short_title, title=m.description),
            "value": name,
            "disabled": not m.available,
        }
        for name, m in METHODS.items()
    ]
    most = largest_kappa(analysis, picture.kappa)
    kappa = [
        field("Neighbours (κ)", slider("kappa", 2, most, 1, min(picture.kappa, most)), KAPPA),
        kappa_curve.layout(),
        html.P(id="kappa-limit", className="notes"),
        dcc.Store("kappa-limits", data=_kappa_limits(analysis, picture.kappa)),
    ]
    numbers = range(1, PICTURE_AXES + 1)
    axes = [
        field(f"{letter.upper()} axis", dropdown(f"axis-{letter}", numbers, axis))
        for letter, axis in zip("xyz", picture.axes, strict=True)
    ]
    metrics = {"euclidean": "Euclidean", "correlation": "Correlation"}
    overlays: Any = [{"label": label, "value": name} for name, label in OVERLAYS.items()]
    controls = [
        field(
            "Method", dcc.RadioItems(methods, picture.method, id="method", className="segmented")
        ),
        *(
            html.Details([html.Summary(f"Why is {m.short_title} greyed out?"), notes([reason])])
            for m in METHODS.values()
            if (reason := m.unavailable_reason)
        ),
        html.Div(kappa, id="kappa-controls", className="stack"),
        field("Colour by", dropdown("colour", _colours(analysis), picture.colour)),
        field("Colour by gene", gene_search(analysis, picture, "gene")),
        button(None, "gene-off", data_action="dropGeneColours"),
        html.Div(axes, className="row", id="axes"),
        field("Distance", segmented("metric", metrics, analysis.scope.metric), DISTANCE),
        dcc.Checklist(overlays, list(picture.overlays), id="overlays"),
        html.Div([term("Gene loadings", LOADINGS), table_buttons("loadings")], id="loadings"),
        html.Div(_preparation(analysis), id="prepared-as"),
    ]
    return html.Aside(controls, id="controls")


def register(app: Dash, services: Services) -> None:
    kappa_curve.register(app, services)

    @app.callback(
        Output("colour", "options"),
        Output("prepared-as", "children"),
        Output("kappa-limits", "data"),
        Input("scope", "data"),
        State("kappa", "value"),
        prevent_initial_call=True,
    )
    def follow_scope(scope: dict[str, Any], kappa: int) -> Any:
        analysis = services.analysis(scope)
        return options(_colours(analysis)), _preparation(analysis), _kappa_limits(analysis, kappa)

    serve_gene_search(app, services, "gene")
    serve_table(app, "loadings", [scope_state()], lambda s: loadings_table(services.analysis(s)))
    app.clientside_callback(
        ClientsideFunction("explore", "followLabel"),
        Input("colour", "value"),
        Input("colour", "options"),
        State("scope", "data"),
    )


def _kappa_limits(analysis: Analysis, kappa: int) -> dict[str, Any]:
    """By method: whether it uses κ, where the slider ends, and why if it ends early."""

    def limit(method: Method) -> dict[str, Any]:
        most = largest_kappa(analysis, kappa, method.name)
        reason = f"{most} is the largest κ that {method.short_title} can use with these samples."
        capped = method.uses_kappa and most < LARGEST_KAPPA
        return {"used": method.uses_kappa, "most": most, "reason": reason if capped else ""}

    return {name: limit(method) for name, method in METHODS.items()}


def _colours(analysis: Analysis) -> dict[str, str]:
    return {name: name for name in analysis.all_columns} | {"": "Nothing"}


def serve_gene_search(app: Dash, services: Services, id: str) -> None:
    @app.callback(
        Output(id, "options"),
        Input(id, "search_value"),
        State(id, "value"),
        scope_state(),
        prevent_initial_call=True,
    )
    def search_genes(typed: str | None, chosen: int | None, scope: dict[str, Any]) -> Any:
        if not typed:
            return no_update
        analysis = services.analysis(scope)
        rows = gene_index(analysis).closest(typed, _MOST_MATCHES).tolist()
        # The menu hides an option whose `search` lacks the typed text, as an old name would be.
        found = [gene_option(analysis, row) | {"search": typed} for row in rows]
        kept = analysis.gene_row(chosen)
        return found if kept is None or kept in rows else [*found, gene_option(analysis, kept)]


def gene_search(analysis: Analysis, picture: Picture, id: str) -> dcc.Dropdown:
    try:
        row = analysis.gene_row(picture.gene)
    except InputError:
        row = None
    return dcc.Dropdown(
        [] if row is None else [gene_option(analysis, row)],
        None if row is None else picture.gene,
        id=id,
        placeholder="Search for a gene",
        search_order="original",
        labels={"no_options_found": "Type a gene's name or description"},
    )


def _preparation(analysis: Analysis) -> html.Details:
    try:
        sentences = [*analysis.record.recipe.describe(), *analysis.prepared.notes]
    except InputError as error:
        sentences = [str(error)]
    if excluded := len(analysis.record.excluded):
        sentences.append(f"Samples excluded in the Data tab: {excluded}.")
    return html.Details([html.Summary("How the values were prepared"), notes(sentences)])
