"""The advice on embeddings and the scorecard behind it, for the page and the report."""

from typing import Any

from dash import html

from core.analysis.assessment import Assessment
from core.analysis.columns import DRAWN_LABELS
from core.common.wording import listed
from core.embeddings import METHODS
from core.evaluation.recommendation import PICTURE_DIMS, Recommendation, Setting
from core.samples.testable import TOO_FEW_LABELS
from dashboard.results.comparison import axes
from dashboard.results.comparison_tables import method_name
from dashboard.ui.widgets import button, message, notes, table, term

_HEADLINES = {
    "clear": "Recommended",
    "tied": "No clear winner",
    "chance": "Nothing to recommend",
}
_ACCURACY = (
    "A classifier learns the classes from a third of the samples and is tested on the rest. Every "
    "class counts equally (balanced accuracy). The samples that a method is scored on took no part "
    "in choosing its setting."
)
_NEIGHBOURS = (
    "Whether samples with similar expression lie close together, and only those: the mean of "
    "trustworthiness and continuity. 1 is perfect and a random picture scores 0.5."
)


def conclusion(found: Recommendation) -> str:
    """The advice in one or two sentences."""
    if found.kind == "chance":
        return "No method tells these classes apart clearly better than guessing."
    task = "keeps similar samples together" if found.chance is None else "tells the classes apart"
    choice = f"{_title(found.best.method)} on {_setting(found.best)}"
    if not found.tied_with:
        return f"Use {choice}: it {task} best."
    rivals = listed(map(_title, found.tied_with), most=len(METHODS))
    return f"{choice} {task} best, though its lead over {rivals} could be luck."


def expectation(found: Recommendation) -> str:
    """The score behind the advice, beside what it has to beat."""
    if found.chance is None:
        return f"It scores {found.score:.2f}, where 1 is perfect and a random picture scores 0.5."
    said = (
        f"Expect about {found.score:.0%} of further samples from this study to be put in the "
        f"right class, where guessing gives {found.chance:.0%}."
    )
    if (own := f"{found.standings[found.best]:.0%}") != f"{found.score:.0%}":
        said += f" That is below the scorecard's {own} because coming first is partly luck."
    return f"{said} With a study of this size it could be as low as {found.lowest:.0%}."


def advice(result: Assessment, drawn_labels: bool = False) -> list[Any]:
    """The conclusion, its evidence, and the button that opens the best picture."""
    said = notes([*filter(None, [result.why_unlabelled]), *result.notes])
    if (found := result.recommendation) is None:
        waiting = html.P("Trying each method…", className="compare-sentence muted")
        return [html.H2("Which method shows this study best?"), waiting, said]
    title = _HEADLINES[found.kind] + ("" if result.lines else ", judged without labels")
    use = button(
        f"Show {_title(found.picture.method)} in Explore",
        "compare-use",
        "primary",
        data_action="followAdvice",
        data_method=found.picture.method,
        data_kappa=found.picture.kappa,
    )
    picture = [use, html.Span(_promise(found, result.picture_score), className="muted")]
    return [
        html.H2(title, className=found.kind),
        html.P(conclusion(found), className="compare-sentence"),
        message(DRAWN_LABELS, "warning") if drawn_labels else None,
        html.P(expectation(found), className="lead"),
        None if found.kind == "chance" else html.Div(picture, className="compare-picture"),
        said,
    ]


def standings_table(found: Recommendation) -> html.Div:
    """Each method at its own best setting, in the order of the advice."""

    def row(setting: Setting, score: float) -> list[Any]:
        if found.kind == "chance":
            verdict = html.Td("Not shown to beat guessing")
        elif setting == found.best:
            verdict = html.Td("Best", className="best")
        else:
            close = setting.method in found.tied_with
            verdict = html.Td("Not clearly worse" if close else "Clearly worse")
        shown = f"{score:.2f}" if found.chance is None else f"{score:.0%}"
        bar = html.I(className="compare-bar", style={"--share": f"{score:.0%}"})
        return [method_name(setting.method), _setting(setting), [bar, shown], verdict]

    split = "Left out: at every κ tried, its samples fall into groups with no link between them"
    left_out = ([method_name(name), html.Td(split, colSpan=3)] for name in found.in_pieces)
    score = term("Put in the right class", _ACCURACY)
    if found.chance is None:
        score = term("Similar samples kept together", _NEIGHBOURS)
    rows = [*(row(*standing) for standing in found.standings.items()), *left_out]
    return table(["Method", "Its best setting", score, "Verdict"], rows)


def _promise(found: Recommendation, score: str) -> str:
    """Explore scores three axes at one κ, so its number is not the scorecard's."""
    if not score:
        return f"Take this choice as a hint. {TOO_FEW_LABELS}"
    method, kappa = found.picture.method, found.picture.kappa
    name = _title(method) + (f" with κ = {kappa}" if kappa else "")
    if found.best.dims > PICTURE_DIMS:
        return f"Explore can draw only three axes. On three, {name} does best and scores {score}."
    lucky = ", with no allowance for having picked the best κ" if kappa and found.chance else ""
    return f"On the three axes that Explore draws, {name} scores {score}{lucky}."


def _title(method: str) -> str:
    return METHODS[method].short_title


def _setting(setting: Setting) -> str:
    neighbours = f" with κ = {setting.kappa} neighbours" if setting.kappa else ""
    return f"{axes(setting.dims)}{neighbours}"
