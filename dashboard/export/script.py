"""“Copy as Python”: a short script on `core` that gives what the page shows.

Users' text enters it through `repr` alone, and never in a comment.
"""

from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pandas as pd
from scipy import sparse

from core.analysis import gene_ranking
from core.analysis.analysis import Analysis
from core.analysis.assessment import MOST_SAMPLES
from core.analysis.provenance import searched
from core.analysis.sample_groups import other_samples, selected_group
from core.common.errors import InputError
from core.embeddings import METHODS
from core.preparation import AS_IN_FILE
from core.ranking import RANKINGS
from core.samples.labels import label_text
from dashboard.address import View
from dashboard.export.coordinates import picture_axes
from dashboard.export.python_text import Code, call_line, list_line, variables, wrapped
from dashboard.results.picture import Picture
from dashboard.results.settings import comparison_plan, ranking_options, survival_columns
from dashboard.services import EXAMPLE_IDS
from dashboard.storage.opening import GENES_FOLDER, SHEET_FOLDER
from dashboard.storage.store import Store


def python_script(store: Store, analysis: Analysis, view: View, selection: Any) -> str:
    result = {"compare": _comparison, "genes": _ranking}.get(view.get("tab", ""), _embedding)
    outcome, survival = _survival(analysis, view, selection) if result is _embedding else ([], [])
    blocks = [
        [
            f"# Made by Eigenscope {version('eigenscope')}.",
            "import pandas as pd",
            "",
            "import core",
        ],
        [*_reading(store, analysis), *outcome, *_choosing(analysis)],
        _preparing(analysis),
        result(analysis, view),
        _selection(analysis, selection) if result is _embedding else [],
        survival,
        _verdict(store, analysis, selection) if result is _embedding else [],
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
    return lines


def _choosing(analysis: Analysis) -> list[str]:
    lines = []
    if excluded := analysis.record.excluded:
        lines += [list_line("excluded", excluded), "study = study[~study.obs_names.isin(excluded)]"]
    if analysis.subset:
        column, value = analysis.subset
        labels = analysis.all_columns[column]
        chosen = labels[labels.map(label_text) == value]
        lines += [_mask("subset", "study.obs", analysis, chosen), "study = study[subset]"]
    return [*lines, "study = study.copy()"] if lines else []


def _preparing(analysis: Analysis) -> list[str]:
    recipe, unchanged = asdict(analysis.applied_recipe), asdict(AS_IN_FILE)
    subject = analysis.record.subject
    return [
        call_line("recipe = core.Recipe", **{k: v for k, v in recipe.items() if v != unchanged[k]}),
        "prepared = core.prepare(study, recipe)",
        "sheet = study.obs.iloc[prepared.samples]",
        *_labels(analysis),
        f"subjects = {'None' if analysis.subjects is None else f'sheet[{subject!r}]'}",
    ]


def _labels(analysis: Analysis) -> list[str]:
    labels = analysis.labels
    if labels is None or analysis.label in analysis.record.study.obs:
        return [f"labels = {'None' if labels is None else f'sheet[{analysis.label!r}]'}"]
    commonest, *others = labels.astype(object).value_counts().index
    lines = [f"labels = pd.Series({commonest!r}, index=sheet.index)"]
    for name in others:
        lines += [list_line("group", labels.index[labels == name]), f"labels.loc[group] = {name!r}"]
    return lines


def _geometry(analysis: Analysis) -> list[str]:
    settings = [analysis.scope.metric]
    if analysis.prepared.batches is not None:
        settings.append(Code("batches=prepared.batches"))
    if analysis.panel is None:
        return [call_line("geometry = core.Geometry", Code("prepared.embedding_input"), *settings)]
    densely = ".toarray()" if sparse.issparse(analysis.prepared.values) else ""
    lines = [
        list_line("panel", analysis.embedded_genes.tolist()),
        f"values = prepared.values[:, panel].astype(float){densely}",
    ]
    if analysis.record.recipe.standardise:
        lines += ["from core.preparation.pipeline import standardised"]
        lines += ["values = standardised(values)"]
    return [*lines, call_line("geometry = core.Geometry", Code("values"), *settings)]


def _embedding(analysis: Analysis, view: View) -> list[str]:
    picture = Picture.of(view, analysis)
    method = METHODS[picture.method]
    settings: dict[str, Any] = {"dims": picture_axes(method.name)}
    settings |= {"kappa": picture.kappa} if method.uses_kappa else {}
    settings |= variables("labels", "subjects") if method.uses_labels else {}
    flipped = [axis - 1 for axis in picture.flip if axis <= settings["dims"]]
    return [
        *_geometry(analysis),
        call_line("embedding = core.embed", Code("geometry"), method.name, **settings),
        "coordinates = pd.DataFrame(embedding.coords.copy(), sheet.index, embedding.axis_names)",
        *[f"coordinates.iloc[:, {flipped}] *= -1  # as the axes face on screen"] * bool(flipped),
        "print(coordinates)",
    ]


def _selection(analysis: Analysis, selection: Any) -> list[str]:
    """The selected samples and their markers. They are never judged on a gene panel."""
    side = selected_group(analysis, selection)
    if side.size in (0, len(side.members)):
        return []
    lines = _geometry(analysis.changed(panel=None)) if analysis.panel else []
    column = pd.Series(index=analysis.names, dtype=object)
    if side.origin:
        column = analysis.column(side.origin[0])
    lines.append(_mask("selected", "sheet", analysis, column[side.members]))
    try:
        analysis.markers(side)
    except InputError:
        return lines
    given = [Code("prepared.uncorrected"), Code("selected")]
    if not (side.members | (others := other_samples(analysis, side))).all():
        chosen = column[others].rename(None) if side.drawn else column[others]
        lines.append(_mask("others", "sheet", analysis, chosen))
        given.append(Code("others"))
    settings = {"scale": Code("prepared.scale"), "subjects": Code("geometry.units(subjects)")}
    if batch := analysis.record.recipe.batch:
        settings["batch"] = Code(f"sheet[{batch!r}]")
    settings["annotations"] = Code("sheet")
    return [
        *lines,
        "from core.groups.markers import find_markers",
        call_line("markers = find_markers", *given, **settings, drawn=side.drawn),
        "print(markers.table.set_axis(study.var_names[prepared.genes]).nsmallest(10, 'rank'))",
    ]


def _verdict(store: Store, analysis: Analysis, selection: Any) -> list[str]:
    side = selected_group(analysis, selection)
    if side.size in (0, len(side.members)):
        return []
    selected, source = analysis.names[side.members], side.source
    lines = []
    if source:
        shown, analysis = analysis, searched(analysis, source)
        if not analysis.names.equals(shown.names) or source.metric != shown.scope.metric:
            lines = ["# The group is judged on the samples that it was found among."]
            lines += [*_reading(store, analysis), *_choosing(analysis), *_preparing(analysis)]
            lines += _geometry(analysis)
            lines.append(_mask("selected", "sheet", analysis, pd.Series(index=selected)))
    settings = variables("subjects", "quality")
    if source and source.tries:
        settings["tries"] = source.tries
    if source and source.compared:
        lines.append(list_line("compared", source.compared))
        settings["among"] = Code("sheet.index.isin(compared)")
    if analysis.subjects is None:
        settings["subjects"] = Code("sheet.index")
    if analysis.record.verdict_roles:
        settings["roles"] = analysis.record.verdict_roles
    column, sheet = side.origin[0] if side.origin else None, Code("sheet")
    if not side.drawn:
        settings["from_sheet"] = column if column in analysis.sheet else True
    elif column in analysis.sheet:
        sheet = Code(f"sheet.drop(columns={column!r})")
    parts = {"values": "uncorrected", "depth": "depth", "missing": "missing", "loading": "loading"}
    measures = {name: Code(f"prepared.{part}") for name, part in parts.items()}
    geometry, members = Code("geometry"), Code("selected")
    return [
        *lines,
        call_line("quality = core.assess_quality", geometry, **measures),
        call_line("verdict = core.assess_group", geometry, members, sheet, **settings),
        "print(verdict.headline)",
    ]


def _survival(analysis: Analysis, view: View, selection: Any) -> tuple[list[str], list[str]]:
    """The line that reads the whole sheet, and those that compare; none if there are no curves."""
    side, outcome = selected_group(analysis, selection), analysis.outcome(**survival_columns(view))
    try:
        analysis.survival(side, None, outcome)
    except InputError:
        return [], []
    lines = []
    given = [Code("outcome.loc[sheet.index]"), Code("selected")]
    if not (side.members | (others := other_samples(analysis, side))).all():
        lines.append(list_line("others", analysis.names[others]))
        given.append(Code("sheet.index.isin(others)"))
    return [call_line("outcome = core.read_survival", Code("study.obs"), **outcome.arguments)], [
        "from core.groups.survival import compare_survival",
        *lines,
        call_line("survival = compare_survival", *given, subjects=Code("geometry.units(subjects)")),
        "print('Log-rank p:', survival.p_value)",
    ]


def _comparison(analysis: Analysis, view: View) -> list[str]:
    classes, choosers = analysis.classes, analysis.chosen_on
    if len(classes.names) < 2 or (choosers is not None and choosers[classes.labelled].all()):
        return _embedding(analysis, view)
    plan, repeats = comparison_plan(view, analysis)
    settings = variables("subjects")
    settings |= {"repeats": repeats, "kappa": plan.kappa}
    lines = _geometry(analysis)
    if view.get("compare-genes", "all") == "pruned":
        settings["prune"] = plan.prune
    if len(analysis.samples) > MOST_SAMPLES:
        settings["max_samples"] = MOST_SAMPLES
    if analysis.chosen_on is not None:
        lines.append(list_line("chose_genes", analysis.names[analysis.chosen_on]))
        settings["chose_genes"] = Code("sheet.index.isin(chose_genes)")
    given = Code("geometry"), Code("labels"), list(plan.methods), list(plan.dims)
    return [
        *lines,
        call_line("scores = core.accuracy_by_dimension", *given, **settings),
        "print(scores.pivot_table('balanced_accuracy', 'dims', 'method'))",
    ]


def _ranking(analysis: Analysis, view: View) -> list[str]:
    choice, lines = ranking_options(view), []
    settings = {name: getattr(choice, name) for name in RANKINGS[choice.method].settings}
    if choice.per_class and analysis.label:
        lines.append(
            list_line("revealed", analysis.names[gene_ranking.revealed(analysis, choice).labelled])
        )
        lines.append("labels = labels.where(sheet.index.isin(revealed))")
    given = Code("prepared.measured"), choice.method, Code("labels")
    return [
        *lines,
        call_line("ranking = core.rank_genes", *given, **settings),
        "ranking.index = study.var_names[prepared.genes]",
        f"print(ranking.sort_values('rank').head({choice.top}))",
    ]


def _mask(name: str, sheet: str, analysis: Analysis, chosen: pd.Series) -> str:
    """`chosen` is part of a column. A class of the sheet goes by its value, all else by names."""
    if chosen.name in analysis.record.study.obs:
        return call_line(
            f"{name} = {sheet}[{chosen.name!r}].isin", chosen.drop_duplicates().tolist()
        )
    return wrapped(f"{name} = {sheet}.index.isin([", map(repr, chosen.index), "])")


def _place(folder: Path) -> str:
    """The folder's one file, or else the folder itself: `table` names a path within it."""
    files = [path for path in folder.iterdir() if not path.name.startswith(".")]
    return str((files[0] if len(files) == 1 and files[0].is_file() else folder).absolute())
