"""A frozen classifier in another study: its controls, and the answer with its evidence."""

from typing import Any

from dash import Dash, Input, Output, State, html, no_update

from core.analysis.analysis import Analysis
from core.common.errors import InputError
from core.common.wording import counted, listed
from dashboard.address import View
from dashboard.results import replication_exhibits as exhibits
from dashboard.results.replication import CHOSEN, Trial, is_source
from dashboard.results.subtype_figures import Exhibit
from dashboard.services import Services
from dashboard.storage.classifiers import Kept
from dashboard.storage.dropped import HELD_MINUTES
from dashboard.tabs.predict import freezing, kept_classifiers, new_classes, new_samples
from dashboard.tabs.predict.new_samples import TARGET, is_file, trial_of
from dashboard.ui import state
from dashboard.ui.edits import edit_button
from dashboard.ui.widgets import card, dropdown, field, notes

_CURVES = "other-curves"


def layout(analysis: Analysis, view: View) -> list[Any]:
    sections = [
        freezing.layout(analysis, view),
        kept_classifiers.layout(analysis, view),
        new_samples.layout(analysis),
    ]
    controls = html.Div([html.Section(parts) for parts in sections], id="other-controls")
    busy = html.Div([html.Progress(), "Applying the classifier…"], className="job-progress")
    main = [*new_samples.outcome(), html.Div(busy, id="other-working", hidden=True)]
    result = html.Div([*main, html.Div(id="other-result")], id="other-main")
    return [new_samples.drop_area("other", controls, result)]


def register(app: Dash, services: Services) -> None:
    @app.callback(
        Output("other-result", "children"),
        state.shared("predict"),
        Input(CHOSEN, "value"),
        Input(TARGET, "value"),
        running=[(Output("other-working", "hidden"), False, True)],
    )
    def show(scope: dict[str, Any], id: str | None, target: str | None) -> Any:
        if not target or not (is_file(target) or target == scope["study"]):
            return no_update
        # Under a new id, a new answer is scrolled to its top.
        return html.Div(_result(services, scope, id, target), id={"other-cards": f"{id} {target}"})

    @app.callback(
        Output("other-survival", "children"),
        Input(_CURVES, "value"),
        state.scope_state(),
        State(CHOSEN, "value"),
        State(TARGET, "value"),
        prevent_initial_call=True,
    )
    def show_curves(name: str, *asked: Any) -> Any:
        return _curves(trial_of(services, *asked), name)

    for part in (freezing, kept_classifiers, new_samples, new_classes):
        part.register(app, services)


def _result(services: Services, scope: dict[str, Any], id: str | None, target: str) -> Any:
    if (kept := services.store.classifiers.get(id or "")) is None:
        return _invitation(bool(services.store.classifiers), target)
    try:
        analysis = new_samples.analysis_of(services, scope, target)
        if is_source(analysis, kept):
            return _frozen(services, kept)
        return _cards(trial_of(services, scope, kept.id, target), analysis, target)
    except InputError as reason:
        title = f"“{kept.title}” cannot be applied to these samples."
        return _answer(title, html.P(str(reason)), *_about_file(target))


def _answer(headline: str, *body: Any) -> html.Section:
    return html.Section([html.H2(headline), *body], className="card wide other-answer")


def _invitation(any_kept: bool, target: str) -> html.Section:
    what = "the file" if is_file(target) else "this study"
    first = f"Choose a classifier to apply to {what}." if any_kept else "Freeze a classifier first."
    how = (
        "A classifier holds what tells the classes or subtypes of one study apart. Freeze one "
        "there, then apply it to another study to see whether the finding holds, or to the file "
        "of a single sample to learn its class."
    )
    return _answer(first, html.P(how, className="lead"), *_about_file(target))


def _frozen(services: Services, kept: Kept) -> html.Section:
    model = services.store.classifiers.model(kept)
    classes = listed(f"“{group.name}” ({group.size:,})" for group in model.groups)
    said = f"It tells {classes} apart by {counted(len(model.genes), 'marker gene')}, led by "
    said += f"{listed(model.genes[:5])}."
    if model.accuracy is not None and not model.origin.drawn:
        said += f" Its balanced accuracy on held-out samples of this study is {model.accuracy:.0%}."
    how = (
        "These samples made it, so they cannot confirm it. Under “Apply it”, choose another study "
        "to see whether the classes replicate, or drop a file of new samples on this tab."
    )
    kept_so = "Deleting this study erases it. Save it as a file to keep or share it."
    parts = html.P(said), html.P(how), html.P(kept_so, className="muted")
    return _answer(f"“{kept.title}” is frozen. Now apply it to other samples.", *parts)


def _cards(trial: Trial, analysis: Analysis, target: str) -> list[Any]:
    said = exhibits.summary(trial)
    if is_file(target):
        said += [notes(analysis.record.study.uns["reading"]["notes"]), *_about_file(target)]
    cards = [_answer(exhibits.headline(trial), *said)]
    if trial.found and exhibits.is_tested(trial):
        cards.append(_card(exhibits.evidence(trial, trial.found), wide=True))
    if names := {group.name: trial.title(group.name) for group in trial.with_curves}:
        first = next(iter(names))
        menu = field("Class", dropdown(_CURVES, names, first)) if len(names) > 1 else None
        curves = html.Div(_curves(trial, first), id="other-survival", className="stack")
        cards.append(card("Survival in these samples", curves, tools=menu, wide=True))
    against = exhibits.confusion(trial.found) if trial.found else None
    cards += [_card(each, not against) for each in (exhibits.eigenplot(trial), against) if each]
    return [*cards, new_classes.layout(trial, None if is_file(target) else analysis)]


def _curves(trial: Trial, name: str) -> list[Any]:
    shown = [exhibits.survival(trial, group) for group in trial.with_curves if group.name == name]
    return [part for each in shown for part in (html.P(each.lead), *each.body)]


def _card(exhibit: Exhibit, wide: bool = False) -> Any:
    return card(exhibit.title, *exhibit.body, lead=exhibit.lead, wide=wide)


def _about_file(target: str) -> list[Any]:
    if not is_file(target):
        return []
    said = (
        f"The file has been erased. Its values stay in memory for up to {HELD_MINUTES} minutes, "
        "so that you can try other classifiers, and are in no report."
    )
    forget = edit_button("Forget them now", "forget-file", {"target": target}, kind="quiet")
    return [html.Div([html.Span(said), forget], className="tools muted")]
