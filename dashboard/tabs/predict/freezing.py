"""The menus that freeze this study's labels, a group or its subtypes as a classifier."""

from typing import Any

from dash import Dash, Input, Output, State, html, no_update

from core.analysis.analysis import Analysis
from core.analysis.columns import label_choices
from core.analysis.job import Job
from core.analysis.partition import Partition
from core.analysis.subtypes import partition_of, subtypes_job
from core.common.errors import InputError
from core.common.wording import counted, listed
from core.samples.labels import encode_labels
from dashboard.address import View
from dashboard.figures.class_styles import class_styles, palette_places
from dashboard.services import Services
from dashboard.tabs.predict import kept_classifiers
from dashboard.ui import state
from dashboard.ui.edits import edit_button, serve_edit
from dashboard.ui.following import follow, job_status
from dashboard.ui.widgets import dropdown, field, options

CLASSES, GENES = "other-classes", "other-genes"
SUBTYPES, AUTOMATIC = "subtypes", "automatic"
_COLUMN, _PANEL, _BEST = "column:", "panel:", "best:"
_COUNTS = (10, 20, 50, 100)
_ABOUT_GENES = (
    "By default some hundreds of markers vote, and others stand in for any that another study "
    "lacks. A short list suits a targeted assay, but has no stand-ins. Panels are made with "
    "“Embed” on the Genes tab."
)


def layout(analysis: Analysis, view: View) -> list[Any]:
    classes, genes = _class_choices(analysis), _gene_choices(analysis)
    usual = (_usual_classes(analysis), _PANEL + str(analysis.scope.panel))
    panel = usual[1] if analysis.panel else AUTOMATIC
    return [
        html.H2("Freeze a classifier"),
        field("Classes", dropdown(CLASSES, classes, view.get(CLASSES, usual[0], classes))),
        field("Genes", dropdown(GENES, genes, view.get(GENES, panel, genes)), _ABOUT_GENES),
        job_status("other-subtypes"),
        html.Div(id="other-freeze", className="stack"),
        html.Div(id="freeze-refusal", role="alert"),
    ]


def register(app: Dash, services: Services) -> None:
    state.remember(app, CLASSES, GENES)

    # Without outputs, Dash would call this while only the tab's other part is laid out.
    @app.callback(
        *(Output(id, prop) for id in (CLASSES, GENES) for prop in ("options", "value")),
        state.shared("predict"),
        State(CLASSES, "value"),
        State(GENES, "value"),
        prevent_initial_call=True,
    )
    def follow_study(scope: dict[str, Any], classes: str, genes: str) -> list[Any]:
        analysis = services.analysis(scope)
        return [
            *_menu(_class_choices(analysis), classes, _usual_classes(analysis)),
            *_menu(_gene_choices(analysis), genes, AUTOMATIC),
        ]

    def start(scope: dict[str, Any], classes: str | None) -> Job | None:
        return subtypes_job(services.analysis(scope)) if classes == SUBTYPES else None

    follow(
        app,
        services,
        "other-subtypes",
        inputs=[state.shared("predict"), Input(CLASSES, "value")],
        outputs=[Output("other-freeze", "children")],
        start=start,
        show=lambda found, scope, classes: [_offer(services.analysis(scope), classes, found)],
        show_early=lambda *_: [None],
    )

    @serve_edit(app, services, "freeze")
    def freeze(
        scope: dict[str, Any], classes: str, genes: str, method: str, kappa: int
    ) -> state.Props:
        analysis = services.analysis(scope).changed(panel=None)
        if classes not in _class_choices(analysis) or genes not in _gene_choices(analysis):
            raise InputError("These classes or genes are no longer in the study. Choose again.")
        given, title, colours = _classes(analysis, classes)
        markers, detail = _genes(analysis, genes)
        model = analysis.freeze(given, method=method, kappa=kappa, **markers)
        where = analysis.record.name + (f" ({analysis.subset[1]})" if analysis.subset else "")
        kept = services.store.classifiers.add(
            f"{title} from {where}{detail}", model, analysis.record.id, colours
        )
        return kept_classifiers.added(services, scope, *kept, "freezing")


def _class_choices(analysis: Analysis) -> dict[str, str]:
    columns = {_COLUMN + name: name for name in label_choices(analysis.all_columns)}
    return {SUBTYPES: "Subtypes found here"} | columns


def _usual_classes(analysis: Analysis) -> str:
    return _COLUMN + analysis.label if analysis.label else SUBTYPES


def _gene_choices(analysis: Analysis) -> dict[str, str]:
    counts = (count for count in _COUNTS if count < analysis.record.study.n_vars)
    return {
        AUTOMATIC: "Chosen automatically",
        **{f"{_BEST}{count}": f"The best {count} markers" for count in counts},
        **{_PANEL + key: f"Panel: {panel.title}" for key, panel in analysis.record.panels.items()},
    }


def _menu(choices: dict[str, str], value: str, usual: str) -> tuple[Any, Any]:
    return options(choices), no_update if value in choices else usual


def _offer(analysis: Analysis, classes: str | None, found: Any) -> list[Any]:
    """What would be frozen, and the button if it can be."""
    if classes == SUBTYPES and found:
        names = [each.name for each in partition_of(analysis, found).subtypes]
    elif (column := (classes or "").removeprefix(_COLUMN)) != classes and (
        column in analysis.all_columns
    ):
        names = list(encode_labels(analysis.column(column), len(analysis.samples)).names)
    else:
        return []
    if len(names) < 2:
        lack = "No subtypes were found" if classes == SUBTYPES else "There are not two classes"
        return [html.P(f"{lack} in these samples. Choose other classes.", className="muted")]
    reads = {"classes": CLASSES, "genes": GENES, "method": "method", "kappa": "kappa"}
    reads = {detail: f"{id}.value" for detail, id in reads.items()}
    return [
        html.P(f"It will tell apart {listed(names, 4)}.", className="muted"),
        edit_button("Freeze", "freeze", reads=reads, id="other-freeze-now"),
    ]


def _classes(analysis: Analysis, choice: str) -> tuple[str | Partition, str, dict[str, int]]:
    """What to freeze, its title, and its classes' places in the palette."""
    if choice == SUBTYPES:
        partition = analysis.subtypes()
        return partition, "Subtypes", partition.derivation.colours
    column = choice.removeprefix(_COLUMN)
    return column, column, palette_places(class_styles(analysis, column))


def _genes(analysis: Analysis, choice: str) -> tuple[dict[str, Any], str]:
    """The arguments of `freeze`, and the end of the classifier's title."""
    if choice.startswith(_BEST):
        count = int(choice.removeprefix(_BEST))
        return {"n_genes": count}, f", {count} genes"
    if choice.startswith(_PANEL):
        panel = analysis.record.panels[choice.removeprefix(_PANEL)]
        return {"genes": panel}, f", panel of {counted(len(panel.genes), 'gene')}"
    return {}, ""
