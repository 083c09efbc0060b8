"""Freeze a study's classes as a classifier for other studies."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from core.analysis.columns import drawn_columns, group_column, is_continuous
from core.analysis.decisions import require_column
from core.analysis.gene_lists import pasted_genes
from core.analysis.partition import Partition
from core.analysis.record import Panel
from core.analysis.sample_groups import GroupLike, other_samples
from core.analysis.survival import follow_up, has_follow_up, patients
from core.common.arguments import per_sample, several, whole_number
from core.common.arrays import evenly
from core.common.errors import InputError
from core.outcomes.survival import compare_survival
from core.prediction.transfer import landmarks
from core.prediction.transfer.contents import FrozenClass, Origin, Prognosis
from core.prediction.transfer.identity import programmes_of
from core.prediction.transfer.matching import Columns, genes_of
from core.prediction.transfer.ranks import normal_scores, rank_blocks
from core.prediction.transfer.rule import Rule
from core.prediction.transfer.summary import MOST_MARKERS
from core.prediction.transfer.training import Fit, fit, training_rows
from core.samples.labels import MOST_CLASSES, Classes, Labels, encode_labels, label_text

if TYPE_CHECKING:
    from anndata import AnnData

    from core.analysis.analysis import Analysis
    from core.prediction.transfer.classifier import FrozenClassifier


def freeze(
    analysis: Analysis,
    classes: str | Partition | None = None,
    *,
    group: GroupLike | None = None,
    genes: Panel | Iterable[str] | str | None = None,
    n_genes: int | None = None,
    method: str = "pca",
    kappa: int = 10,
) -> FrozenClassifier:
    """Make a classifier that can be saved, and applied to another study.

    Parameters
    ----------
    classes : str or Partition, optional
        A column, or the result of `subtypes()`. By default the label column.
    group : GroupLike, optional
        In place of `classes`: one group, to be told from the rest. See `sample_group`.
    genes : Panel or list of str, optional
        The only genes that may serve as markers. By default the analysis's panel, if it has one.
    n_genes : int, optional
        In place of `genes`: choose this many markers, and keep no substitutes for them.
    method, kappa
        The eigenplot that new samples are to be drawn into.

    Returns
    -------
    FrozenClassifier
    """
    if group is not None and classes is not None:
        raise InputError("Freeze either classes or one group, not both.")
    if genes is not None and n_genes is not None:
        raise InputError("Give either the genes or their number, not both.")
    if genes is None and n_genes is None:
        genes = analysis.panel
    chosen = _classes(analysis, classes) if group is None else _group(analysis, group)
    return frozen(analysis, *chosen, _panel(analysis, genes), n_genes, (method, kappa))


def frozen(
    analysis: Analysis,
    classes: Classes,
    origin: Origin,
    panel: np.ndarray | None,
    n_genes: int | None,
    picture: tuple[str, int] = ("pca", 10),
) -> FrozenClassifier:
    """`classes` are of the samples in use, and `panel` has positions in the study."""
    from core.prediction.transfer.classifier import FrozenClassifier

    study = analysis.record.study
    genes, columns = genes_of(study.var)
    n_genes = None if n_genes is None else whole_number(n_genes, "n_genes")
    panel = None if panel is None else columns.genes_in(panel)
    _require_learnable(classes, len(genes), (n_genes or 0) if panel is None else len(panel))
    codes = classes.codes
    rows = training_rows(codes, len(genes))
    scores = normal_scores(study.X, columns, analysis.samples[rows])
    programmes = programmes_of(gene.symbol for gene in genes)
    units = analysis.independent_units(codes)
    found = fit(scores, codes[rows], units[rows], n_genes, panel, programmes)
    groups = (
        FrozenClass(name, int(classes.sizes[code]), *check, _prognosis(analysis, codes, code))
        for code, (name, check) in enumerate(zip(classes.names, found.checks, strict=True))
    )
    sketch = _landmarks(analysis, classes, found, columns.take(found.kept), picture)
    kept = tuple(genes[at] for at in found.kept)
    parts = found.summary, found.shape, found.calibration
    return FrozenClassifier(origin, tuple(groups), kept, *parts, sketch)


def train_classifier(
    study: AnnData, labels: Labels, n_genes: int | None = None
) -> FrozenClassifier:
    """Learn a study's classes in a form that carries over to other studies and platforms.

    Parameters
    ----------
    study : AnnData
        Values as read.
    labels : array-like or str
        One per sample, with None or NaN for unlabelled; or the name of a column.
    n_genes : int, optional
        Use only this many markers. By default some hundreds vote, and others stand in for those
        that another study lacks.

    Returns
    -------
    FrozenClassifier

    Examples
    --------
    >>> study = core.load_example("khan")
    >>> model = core.train_classifier(study[::2], study.obs.iloc[::2, 0])
    >>> list(model.predict(study[1::2]))
    ['label', 'confidence', 'familiar', 'genes']
    """
    from core.analysis.analysis import Analysis

    analysis = Analysis(study, label=None)
    if isinstance(labels, str):
        return freeze(analysis, labels, n_genes=n_genes)
    names = study.obs_names
    if isinstance(labels, pd.Series) and labels.index.is_unique and names.isin(labels.index).all():
        labels = labels.loc[names]
    classes = encode_labels(labels, study.n_obs).take(analysis.samples)
    column = getattr(labels, "name", None)
    origin = _origin(analysis, column if isinstance(column, str) else None, False)
    return _with_values(frozen(analysis, classes, origin, None, n_genes), labels)


def _with_values(model: FrozenClassifier, labels: Labels) -> FrozenClassifier:
    """Labels that were numbers or truth values are predicted as such, not as their text."""
    given = pd.Series(per_sample(labels)).dropna().drop_duplicates().infer_objects()
    if given.dtype.kind not in "biuf" or given.astype(float).abs().max() >= 2**53:
        return model
    values = {label_text(value): value for value in given.tolist()}
    return replace(model, groups=tuple(replace(g, value=values.get(g.name)) for g in model.groups))


def _prognosis(analysis: Analysis, codes: np.ndarray, code: int) -> Prognosis | None:
    """None if the study has no follow-up, or too little on one side."""
    reading = analysis.outcome()
    with suppress(InputError):
        if has_follow_up(reading):
            sides = codes == code, (codes != code) & (codes >= 0)
            table = follow_up(analysis, reading)
            return Prognosis.of(compare_survival(table, *sides, subjects=patients(analysis, table)))
    return None


def _classes(analysis: Analysis, given: str | Partition | None) -> tuple[Classes, Origin]:
    n = len(analysis.samples)
    if isinstance(given, Partition):
        return encode_labels(given.labels.reindex(analysis.names), n), _origin(analysis, None, True)
    if given is not None and not isinstance(given, str):
        raise InputError("Name a column to freeze, or give subtypes; for a group, use `group=`.")
    if (column := given or analysis.label) is None:
        raise InputError("There is no label column to freeze. Choose one, a group or subtypes.")
    require_column(analysis.all_columns, column)
    if is_continuous(analysis.all_columns[column]):
        raise InputError(f"“{column}” holds measurements. Choose a column of classes to freeze.")
    classes = encode_labels(analysis.column(column), n)
    alone = [g.name for g in analysis.record.groups if group_column(g.name) == column]
    if alone and alone[0] in classes.names:
        return _group(analysis, (column, alone[0]))
    return classes, _origin(analysis, column, column in drawn_columns(analysis.record))


def _group(analysis: Analysis, group: GroupLike) -> tuple[Classes, Origin]:
    side = analysis.sample_group(group)
    rest = f"not {side.name}"
    codes = np.select([side.members, other_samples(analysis, side)], [0, 1], -1)
    classes = Classes(codes, (side.name, rest)).take(np.arange(len(codes)))
    return classes, _origin(analysis, side.origin[0] if side.origin else None, side.drawn, rest)


def _origin(analysis: Analysis, column: str | None, drawn: bool, rest: str | None = None) -> Origin:
    return Origin(analysis.record.name, len(analysis.samples), column, bool(drawn), rest)


def _panel(analysis: Analysis, genes: Any) -> np.ndarray | None:
    if genes is None:
        return None
    if isinstance(genes, Panel):
        found = np.array(genes.genes, dtype=int)
    else:
        rows = pasted_genes(analysis, "\n".join(map(str, several(genes))))[0]
        found = analysis.prepared.genes[rows]
    if not len(found):
        raise InputError("None of these genes is in the study. Check the list.")
    return found


def _require_learnable(classes: Classes, n_genes: int, n_markers: int) -> None:
    if (count := len(classes.names)) < 2:
        raise InputError("A classifier needs labelled samples of at least two classes.")
    if count > MOST_CLASSES:
        raise InputError(f"There are {count:,} classes; a classifier holds at most {MOST_CLASSES}.")
    if n_genes < 2:
        raise InputError("A classifier compares genes within a sample, so it needs at least two.")
    if min(n_markers, n_genes) > MOST_MARKERS:
        raise InputError(f"A classifier holds at most {MOST_MARKERS:,} markers. Choose fewer.")


def _landmarks(
    analysis: Analysis, classes: Classes, found: Fit, columns: Columns, picture: tuple[str, int]
) -> landmarks.Landmarks:
    rows, rule = (
        evenly(len(classes.codes), landmarks.MOST_SAMPLES),
        Rule.fit(found.summary, found.shape),
    )
    blocks = rank_blocks(analysis.record.study.X, columns, analysis.samples[rows])
    drawing = analysis.embedding(*picture)
    return landmarks.Landmarks.fit(
        np.vstack([rule.deviations(steps) for steps in blocks]),
        tuple(map(str, analysis.names[rows])),
        classes.codes[rows],
        drawing.coords[rows, :3],
        drawing.axis_names[:3],
    )
