"""The tree of subtypes: a row for each split and for each subtype, and the user's changes."""

from typing import Any

from dash import html

from core.analysis.analysis import Analysis
from core.analysis.partition import UNASSIGNED, Branch, Partition, Subtype
from core.analysis.subtypes import cause_name
from core.common.wording import counted
from core.subtypes import Split
from core.subtypes.results import STABLE
from dashboard.figures.theme import UNLABELLED_COLOUR, palette_style
from dashboard.results.verdict import composition
from dashboard.results.wording import badge
from dashboard.tabs.subtypes import pathway_lines
from dashboard.tabs.subtypes.editing import action_button
from dashboard.ui.sample_map import swatch
from dashboard.ui.widgets import button, message, term

STABILITY = (
    "How well the same split is found again when some samples are left out. A firm split needs "
    f"{STABLE:.0%} and a clear gap."
)
# By status: the word, its tone and its meaning.
_STATUSES = {
    "firm": ("Firm", "good", "A clear gap surrounds it, and it recurs in resampled data."),
    "tentative": (
        "Tentative",
        "plain",
        "A split above it is unclear, unstable or has another cause.",
    ),
    "other cause": ("Other cause", "warn", "Its split follows a batch, sex, depth or bad samples."),
    "edited": ("Edited", "info", "The search did not find these samples, so they have no verdict."),
}


def cut_buttons(partition: Partition | None) -> list[Any]:
    if partition is None or not partition.found.splits:
        return []
    used, found = partition.n_splits, partition.found
    fewer = {"disabled": used == 0, "title": "Cut the tree coarser: drop the last split"}
    more = {"disabled": used == len(found.splits), "title": "Cut the tree finer: add a split"}
    back = action_button("Reset", "cut", kind="quiet", look={"title": "The search's cut"}, step=0)
    return [
        None if used == found.n_splits else back,
        action_button("− Fewer", "cut", look=fewer, step=-1),
        action_button("+ More", "cut", look=more, step=1),
    ]


def rows(analysis: Analysis, partition: Partition | None, done: bool) -> Any:
    if partition is None:
        return message("No result." if done else "The first splits will appear here.", "empty")
    if not partition.subtypes:
        return [
            message(_undivided(partition, done), "empty"),
            _changes(partition) if done else None,
        ]
    left = int(partition.labels.isna().sum())
    unassigned = [swatch(UNLABELLED_COLOUR), html.B(UNASSIGNED), _size(left)]
    merge = button("Merge the ticked subtypes", kind="primary", data_action="mergeSubtypes")
    hint = html.Span("Click a name to change it. Tick two or more to merge.", className="muted")
    parts = [
        _branch(analysis, partition.tree, done),
        html.Div(unassigned, className="subtypes-unassigned") if left else None,
        html.Div([hint, merge], id="subtypes-merge") if done else None,
        _changes(partition) if done else None,
    ]
    # A new key drops ticks and half-typed names, which belonged to the last tree.
    key = f"{analysis.record.revision} {done} {[subtype.name for subtype in partition.subtypes]}"
    return html.Div(parts, key=key, className="stack")


def _undivided(partition: Partition, done: bool) -> list[html.P]:
    lines = ["The samples are not divided."]
    if done and partition.found.splits:
        lines.append("Press More to see the best split all the same.")
    if done and not partition.found.n_splits:
        lines.append("If they differ by degrees, select one end in Explore and keep it as a score.")
    return list(map(html.P, lines))


def _branch(analysis: Analysis, branch: Branch, done: bool) -> html.Div:
    if branch.subtype:
        return _leaf(analysis, branch.subtype, done)
    split = branch.split
    look = "firm" if split and split.firm else "tentative" if split else "edited"
    look = "cause" if split and split.cause else look
    head = _split(split) if split else html.P("Changed by hand, so it has no verdict")
    children = html.Div([html.Div(_branch(analysis, child, done)) for child in branch.children])
    return html.Div([head, children], className=f"subtypes-branch {look}")


def _split(split: Split) -> html.Details:
    verdict, strength = split.verdict, "Firm split" if split.firm else "Tentative split"
    summary = [
        html.B(f"Follows {cause_name(split.cause)}" if split.cause else strength),
        None if split.cause else html.Span(badge(verdict)[0]),
        term(f"{split.stability:.0%} stable", STABILITY),
    ]
    about = f"{split.members.sum():,} of {counted(int(split.among.sum()), 'sample')} split off. "
    findings = [
        html.P([html.B(term(each.title, each.definition)), " ", each.sentence], className="muted")
        for each in verdict.evidence
    ]
    why = html.Div([html.P(about + verdict.headline), *findings])
    return html.Details([html.Summary(summary, title="Show the evidence"), why])


def _leaf(analysis: Analysis, subtype: Subtype, done: bool) -> html.Div:
    name, (word, tone, meaning) = subtype.name, _STATUSES[subtype.status]
    tick = button(
        "",
        kind="subtypes-tick",
        role="checkbox",
        title="Tick to merge",
        disabled=not done,
        aria_checked="false",
        aria_label=f"Tick {name} to merge",
        data_action="tickSubtype",
        data_name=name,
    )
    title = button(
        name,
        kind="subtypes-name",
        title="Rename",
        disabled=not done,
        aria_label=f"Rename {name}",
        data_action="renameSubtype",
        data_name=name,
    )
    genes = ", ".join(subtype.markers)
    known = "" if analysis.label_is_drawn else composition(analysis, subtype.members)
    head = [html.Span(title), _size(subtype.size), html.Span(known, className="muted", title=known)]
    markers = html.P(genes, className="subtypes-markers", title=f"Highest here: {genes}")
    parts = [
        swatch(palette_style(subtype.colour).colour),
        html.Div([html.Div(head), markers, pathway_lines.place(subtype) if done else None]),
        html.Span(term(word, meaning), className=f"subtypes-status {tone}"),
        tick,
    ]
    return html.Div(parts, className="subtypes-leaf")


def _size(samples: int) -> html.Span:
    return html.Span(counted(samples, "sample"), className="subtypes-size")


def _changes(partition: Partition) -> html.Div | None:
    lines = [
        html.Li(
            [
                html.Span(edit.title),
                html.Em("fits no present subtype") if at in partition.waiting else None,
                action_button("Remove", "discard", kind="quiet", at=at, title=edit.title),
            ]
        )
        for at, edit in enumerate(partition.choices.edits)
    ]
    heading = html.H3("Your changes")
    return html.Div([heading, html.Ul(lines)], id="subtypes-changes") if lines else None
