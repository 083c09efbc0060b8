"""“Copy as Python”: a few calls to `core.Analysis` that give what the page shows.

Users' text enters it through `repr` alone, and never in a comment.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict
from functools import partial
from importlib.metadata import version
from pathlib import Path
from textwrap import indent
from typing import Any

from core.analysis.analysis import Analysis
from core.analysis.assessment import protocol_of
from core.analysis.gene_counts import curve_job
from core.analysis.sample_groups import SampleGroup, selected_group
from core.common.errors import InputError
from dashboard.address import View
from dashboard.export import differences, predictions, replication
from dashboard.export.coordinates import picture_axes
from dashboard.export.python_text import Code, call_line, changed_fields
from dashboard.export.script_outcomes import colour_lines, print_ratios
from dashboard.export.script_pathways import collection_files, pathway_lines
from dashboard.results.picture import Picture
from dashboard.results.settings import (
    comparison_plan,
    curve_options,
    ranking_options,
    survival_columns,
)
from dashboard.results.subtype_figures import chosen_column
from dashboard.services import EXAMPLE_IDS
from dashboard.storage.opening import GENES_FOLDER, SHEET_FOLDER
from dashboard.storage.store import Store


def python_script(store: Store, analysis: Analysis, view: View, selection: Any) -> str:
    results: dict[str, Callable[[Analysis, View], list[str]]] = {
        "subtypes": _subtypes,
        "genes": _ranking,
        "genes/differences": differences.script_lines,
        "predict": predictions.script_lines,
        "predict/other": partial(replication.script_lines, store),
        "compare": _comparison,
    }
    tab = view.get("tab", "")
    result = results.get(f"{tab}/{view.get(f'{tab}-part', '')}") or results.get(tab, _embedding)
    used: set[str | None] = {Picture.of(view, analysis).colour or None}
    if result is differences.script_lines:
        used = differences.columns_used(analysis, view)
    group = selected_group(analysis, selection if result is _embedding else None)
    blocks = [
        [
            f"# Made by Eigenscope {version('eigenscope')}.",
            "import pandas as pd",
            "",
            "import core",
        ],
        [*_reading(store, analysis), _analysis(store, analysis, group, result is _subtypes, used)],
        result(analysis, view),
        _group(analysis, view, group) if 0 < group.size < len(group.members) else [],
    ]
    return "\n\n".join("\n".join(block) for block in blocks if block) + "\n"


def _reading(store: Store, analysis: Analysis) -> list[str]:
    record, reading = analysis.record, analysis.record.study.uns["reading"]
    if record.id in EXAMPLE_IDS:
        lines = [call_line("study = core.load_example", EXAMPLE_IDS[record.id].key)]
    elif source := store.source(record.id):
        named = {"samples": source / SHEET_FOLDER, "genes": source / GENES_FOLDER}
        extra = {name: _place(folder) for name, folder in named.items() if folder.is_dir()}
        call = call_line(
            "study = core.read_study", _place(source), **extra, **reading.get("options", {})
        )
        lines = ["# Eigenscope's copy of your files; the originals will do as well.", call]
    else:
        raise InputError("The files of this study were not kept, so a script cannot read them.")
    if reading.get("own_columns") or reading.get("restored"):
        lines.append("# The sample sheet with your edits.")
        lines.append(call_line("study.obs = pd.read_parquet", str(store.sheet_file(record))))
    if reading.get("own_gene_columns"):
        lines.append("# The gene table that was added later, or kept from another study.")
        lines.append(call_line("study.var = pd.read_parquet", str(store.genes_file(record))))
    return lines


def _analysis(
    store: Store, analysis: Analysis, group: SampleGroup, with_subtypes: bool, used: set[str | None]
) -> str:
    record = analysis.record
    columns = {analysis.label, *(analysis.subset or ())[:1], *(group.origin or ())[:1], *used}
    columns -= {None}
    optional = {
        "excluded": record.excluded,
        "subset": analysis.subset,
        "panel": analysis.panel,
        "groups": columns.difference(record.study.obs) and record.groups,
        "roles": record.roles,
        "derived": record.derived,
        "collections": collection_files(store, analysis),
        "survival": record.survival,
        "subtypes": with_subtypes and record.subtypes,
    }
    return call_line(
        "analysis = core.Analysis",
        Code("study"),
        label=analysis.label,
        subject=record.subject,
        recipe=record.recipe,
        metric=analysis.scope.metric,
        **{name: value for name, value in optional.items() if value},
        **({} if record.covariates is None else {"covariates": record.covariates}),
    )


def _embedding(analysis: Analysis, view: View) -> list[str]:
    picture = Picture.of(view, analysis)
    dims = picture_axes(picture.method)
    flipped = [axis - 1 for axis in picture.flip if axis <= dims]
    return [
        call_line("embedding = analysis.embedding", picture.method, kappa=picture.kappa, dims=dims),
        "coordinates = pd.DataFrame(embedding.coords.copy(), analysis.names, embedding.axis_names)",
        *[f"coordinates.iloc[:, {flipped}] *= -1  # as the axes face on screen"] * bool(flipped),
        "print(coordinates)",
        *colour_lines(analysis, view),
    ]


def _group(analysis: Analysis, view: View, group: SampleGroup) -> list[str]:
    """What the page cannot give for this group is left out."""
    given = tuple(group.origin) if group.origin else analysis.names[group.members].tolist()
    found = {"found": group.source} if group.source and not group.origin else {}
    lines = [call_line("group = analysis.sample_group", given, **found)]
    lines += ["verdict = analysis.verdict(group)", "print(verdict.headline)"]
    if analysis.verdict(group).kind == "gradient":
        lines += ["score = analysis.gradient_score(group)", "print(score.values)"]
    with suppress(InputError):
        analysis.markers(group)
        lines += ["markers = analysis.marker_table(group)", "print(markers.head(10))"]
    lines += pathway_lines(analysis, view, group, "group")
    with suppress(InputError):
        analysis.survival(group, None, analysis.outcome(**(columns := survival_columns(view))))
        lines += [call_line("outcome = analysis.outcome", **columns)]
        lines += ["survival = analysis.survival(group, reading=outcome)"]
        lines += ["print('Log-rank p:', survival.p_value)", print_ratios("survival")]
    return lines


def _subtypes(analysis: Analysis, view: View) -> list[str]:
    """Copying does not wait for the search, so the script itself learns what can be given."""
    lines = ["markers = analysis.subtype_markers(partition)", "print(markers)"]
    if column := chosen_column(analysis, view):
        lines += [call_line("agreement = analysis.subtype_agreement", column, Code("partition"))]
        lines += ["print(agreement.counts, agreement.adjusted_rand)"]
    outcome = analysis.outcome(**(columns := survival_columns(view)))
    if outcome.time and outcome.event:
        lines += [call_line("outcome = analysis.outcome", **columns)]
        lines += ["survival = analysis.subtype_survival(partition, outcome)"]
        lines += ["print('Log-rank p:', survival.p_value)", print_ratios("survival")]
    return [
        "partition = analysis.subtypes()",
        "print(partition.headline)",
        "print(partition.table)",
        "print({subtype.name: analysis.pathway_line(subtype) for subtype in partition.subtypes})",
        "try:",
        *(indent(line, "    ") for line in lines),
        "except core.InputError as reason:",
        "    print(reason)",
    ]


def _comparison(analysis: Analysis, view: View) -> list[str]:
    plan, repeats = comparison_plan(view, analysis)
    pruned = view.get("compare-genes", "") == "pruned" and protocol_of(analysis, repeats).splits
    return [
        call_line("comparison = analysis.compare_embeddings", repeats=repeats, **asdict(plan)),
        f"scores = comparison.rows[{'pruned' if pruned else 'all'!r}]",
        "print(scores.groupby(['method', 'dims']).mean(numeric_only=True))",
        "print(comparison.recommendation.standings)",
    ]


def _ranking(analysis: Analysis, view: View) -> list[str]:
    options, curve = ranking_options(view), curve_options(view)
    settings = changed_fields(options)
    lines = [call_line("ranking = analysis.ranking", **settings)]
    lines += [f"print(ranking.head({options.top}))"]
    with suppress(InputError):
        # The first step refuses labels that are too few to split.
        next(curve_job(analysis, options, curve.protocol, curve.pasted).steps())
        settings |= {"protocol": curve.protocol} | ({"genes": curve.pasted} if curve.pasted else {})
        lines += [call_line("curve = analysis.accuracy_by_gene_count", **settings)]
        lines += [call_line("print(curve.pivot_table", curve.metric, "genes", "method") + ")"]
    return lines


def _place(folder: Path) -> str:
    """The folder's one file, or else the folder itself: `table` names a path within it."""
    files = [path for path in folder.iterdir() if not path.name.startswith(".")]
    return str((files[0] if len(files) == 1 and files[0].is_file() else folder).absolute())
