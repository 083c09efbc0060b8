"""The menus of the design, which follow the study and one another, and the cut-offs."""

from typing import Any

from dash import Dash, Input, Output, State, dcc, html, no_update

from core.analysis.analysis import Analysis
from dashboard.address import View
from dashboard.results.difference_settings import (
    DESIGN_MENUS,
    FDR_CHOICES,
    FOLD_CHOICES,
    Menu,
    cut_offs,
    design_menus,
)
from dashboard.services import Services
from dashboard.ui.state import remember, shared
from dashboard.ui.widgets import dropdown, field, options

LABELS = {
    "column": ("Compare by", "A column of classes, or of numbers such as age or dose."),
    "level": ("Test", None),
    "reference": ("Against", None),
    "covariates": (
        "Adjust for",
        "Columns whose effect is taken out first, such as centre, age or sex. Do not adjust for "
        "what the classes themselves cause. A sample that lacks a value is left out.",
    ),
    "subjects": (
        "Pair or block by",
        "The patient, donor or animal. One that is in both classes is compared with itself, and "
        "its samples or cells in one class count once.",
    ),
    "within": ("Restrict to", "Use one class of another column, such as one tissue or cell type."),
    "stratum": ("Which one", None),
    "interaction": (
        "Does it depend on",
        "Tests an interaction: whether the difference itself changes with this column, as when a "
        "treatment works in one sex only.",
    ),
    "method": (
        "Method",
        "Counts get voom’s weights, other sequencing data limma-trend, and the rest plain limma.",
    ),
}
FDR = "The share of chance findings that you accept among the genes that are counted."
FOLD = "Genes that change less are not counted. The FDR does not allow for this cut-off."
IDS = [f"differences-{name}" for name in DESIGN_MENUS]
# These show what is compared even where there is nothing else to choose.
_ALWAYS = ("column", "reference", "covariates", "stratum")


def layout(analysis: Analysis, view: View) -> html.Aside:
    fields = {}
    for name, menu in design_menus(view, analysis).items():
        more: dict[str, Any] = {"disabled": name == "reference" and len(menu.choices) < 2}
        if name == "covariates":
            more |= {"multi": True, "placeholder": "Nothing", "clearable": True}
        control = dropdown(f"differences-{name}", menu.choices, menu.value, searchable=True, **more)
        labelled = field(LABELS[name][0], control, LABELS[name][1])
        fields[name] = html.Div(labelled, f"differences-{name}-field", hidden=_unused(name, menu))
    limits = cut_offs(view)
    fdr = field("FDR under", dropdown("differences-fdr", FDR_CHOICES, limits.fdr), FDR)
    fold = field("Fold change", dropdown("differences-fold", FOLD_CHOICES, limits.fold), FOLD)
    cuts = [html.Div(fdr, "differences-fdr-field"), html.Div(fold, "differences-fold-field")]
    parts = [
        *(fields[name] for name in DESIGN_MENUS[:4]),
        html.Div(id="differences-suggested"),
        html.Div(cuts, id="differences-cut-offs"),
        html.Hr(),
        *(fields[name] for name in DESIGN_MENUS[4:]),
        dcc.Store("differences-asked"),
    ]
    return html.Aside(parts, id="differences-controls")


def register(app: Dash, services: Services) -> None:
    @app.callback(
        Output("differences-asked", "data"),
        Output("differences-reference", "disabled"),
        *(Output(id, prop) for id in IDS for prop in ("options", "value")),
        *(Output(f"{id}-field", "hidden") for id in IDS),
        shared("genes"),
        Input("genes-part", "value"),
        *(Input(id, "value") for id in IDS),
        State("differences-asked", "data"),
    )
    def settle(scope: dict[str, Any], part: str, *values: Any) -> Any:
        if part != "differences":
            return no_update
        shown, before = dict(zip(IDS, values, strict=False)), values[-1]
        menus = design_menus(View(_carried_over(shown, scope, before)), services.analysis(scope))
        view = {f"differences-{name}": menu.value for name, menu in menus.items()}
        question = {"scope": scope, "view": view}
        changes = [
            (options(menu.choices), no_update if view[id] == shown[id] else view[id])
            for id, menu in zip(IDS, menus.values(), strict=True)
        ]
        return [
            no_update if question == before else question,
            len(menus["reference"].choices) < 2,
            *(part for change in changes for part in change),
            *(_unused(name, menu) for name, menu in menus.items()),
        ]

    remember(app, *IDS, "differences-fdr", "differences-fold")


def _unused(name: str, menu: Menu) -> bool:
    return len(menu.choices) < (1 if name in _ALWAYS else 2)


def _carried_over(shown: dict[str, Any], scope: dict[str, Any], before: Any) -> dict[str, Any]:
    """A new label column becomes the one compared, and a new column starts at its usual classes."""
    if before is None:
        return shown
    column, level, reference = IDS[:3]
    if scope["label"] not in (before["scope"]["label"], None):
        shown = shown | {column: scope["label"]}
    if shown[column] == before["view"][column]:
        return shown
    return {id: value for id, value in shown.items() if id not in (level, reference)}
