"""The pathways behind a group, a subtype or a difference under a design."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

from core.analysis.difference_values import are_cells
from core.analysis.differences import Differences, differences_key, unmoderated
from core.analysis.gene_sets import collection, collection_titles, members, names_key, stand_ins
from core.analysis.partition import Subtype
from core.analysis.sample_groups import GroupLike, SampleGroup, compared_groups, other_samples
from core.common.arguments import several
from core.common.arrays import evenly
from core.common.errors import InputError
from core.differential.design import mean_rows, plan_comparison, two_sides
from core.differential.linear_model import Model, fit_model, residual_effects
from core.differential.moderated_t import moderate
from core.pathways.results import Pathways
from core.pathways.search import MOST_RESIDUALS, GeneEvidence, Matched, find_pathways, plain_t

if TYPE_CHECKING:
    from core.analysis.analysis import Analysis

# More samples a side would hardly change what describes a drawn group, only delay it.
MOST_PER_SIDE = 1000
Titles = str | Iterable[str] | None


def pathways(
    analysis: Analysis,
    group: GroupLike | Subtype | Differences,
    against: GroupLike | None = None,
    collections: Titles = None,
) -> Pathways:
    """Test gene sets along the whole ranking of genes, allowing for their correlation.

    Parameters
    ----------
    group, against : GroupLike
        As for `markers`. `group` may also be one of the `subtypes`, or a result of `differences`,
        whose design then applies.
    collections : str or list of str, optional
        "Hallmark", "Reactome", "GO processes", "Cell types", or the titles of the analysis's own
        `collections`. By default all of them, under one false discovery rate.

    Returns
    -------
    Pathways
        If either side was picked by looking at the data, there are no p-values.

    Examples
    --------
    >>> analysis = core.Analysis(core.load_example("pbmc"))
    >>> found = analysis.pathways("CD14+ Monocyte", collections="Cell types")
    >>> "monocyte" in found.table["set"][0]
    True
    """
    titles = list(dict.fromkeys(several(collections or collection_titles(analysis))))
    if isinstance(group, Differences):
        if against is not None:
            raise InputError("Differences have their own reference, so leave `against` out.")
        return _of_differences(analysis, group, titles)
    side, other = compared_groups(analysis, _as_group(group), against)
    drawn = side.drawn or (other is not None and other.drawn)
    if not drawn and (design := _design(side, other)):
        return _of_differences(analysis, analysis.differences(**design), titles)

    def evidence() -> GeneEvidence:
        return _of_sides(analysis, side.members, other_samples(analysis, side, other), drawn)

    return _search(analysis, titles, evidence, drawn, side.key, other and other.key)


def pathway_line(
    analysis: Analysis, group: GroupLike | Subtype, against: GroupLike | None = None
) -> str:
    """Say in a few words what `pathways` finds, such as "higher: interferon alpha response".

    Parameters
    ----------
    group, against : GroupLike
        As for `markers`. `group` may also be one of the `subtypes`.

    Returns
    -------
    str
        Empty if nothing stands out, or if the samples or the genes' names allow no test.
    """
    side, other = compared_groups(analysis, _as_group(group), against)

    def say() -> str:
        try:
            return pathways(analysis, side, other).line
        except InputError:
            return ""

    sets = _sets_key(analysis, collection_titles(analysis))
    return analysis.memoised("pathway line", say, sets, side.key, other and other.key)


def _as_group(group: GroupLike | Subtype) -> GroupLike:
    """A subtype is compared with all other samples, as for its markers."""
    return SampleGroup(group.members) if isinstance(group, Subtype) else group


def _design(side: SampleGroup, other: SampleGroup | None) -> dict[str, Any] | None:
    """Classes of one column are a design, so the selection and the Genes tab give one answer."""
    if side.origin is None:
        return None
    design = {"column": side.origin[0], "level": side.name}
    if other is None:
        return design
    same = other.origin is not None and other.origin[0] == side.origin[0]
    return design | {"reference": other.name} if same else None


def _of_differences(analysis: Analysis, found: Differences, titles: list[str]) -> Pathways:
    if not found.signed:
        raise InputError(
            "A test of several classes at once has no direction. To see pathways, choose one class "
            "to compare with another or with the rest."
        )

    def evidence() -> GeneEvidence:
        t, df = found.table["t"].to_numpy(), found.table["df"].to_numpy()
        tested = np.repeat([0.0, 1.0], found.sizes) if found.levels else found.values
        return GeneEvidence(t, df, *unmoderated(analysis, found), tested)

    return _search(
        analysis, titles, evidence, found.drawn, differences_key(analysis, found.options)
    )


def _of_sides(
    analysis: Analysis, inside: np.ndarray, others: np.ndarray, drawn: bool
) -> GeneEvidence:
    """Within batches and by subject, as for markers. But drawn cells are described one by one."""
    inside, others, _ = two_sides(inside, others, len(inside))
    by_cell, batch = drawn and are_cells(analysis), analysis.record.recipe.batch
    if by_cell:
        inside, others = _thinned(inside), _thinned(others)
    if min(inside.sum(), others.sum()) < 2:
        raise InputError("Pathways need at least two samples on each side. Select more.")
    batches = analysis.column(batch) if batch else None
    units = plan_comparison(inside, others, batches, None if by_cell else analysis.units)
    model = Model(units.blocks, units.inside[:, None].astype(float))
    if min(units.sizes) < 2 or model.residual_df < 1:
        raise InputError("Pathways need at least two subjects on each side. Select more.")
    values = mean_rows(analysis.prepared.uncorrected, units.rows)
    fits = fit_model(values, model)
    if not (fits.varies & (fits.variance > 0)).any():
        raise InputError("No gene varies within these groups. Select other samples.")
    tests = moderate(fits)
    residuals = residual_effects(values, model, None, MOST_RESIDUALS)
    return GeneEvidence(tests.t, tests.df, plain_t(fits), residuals, model.columns[:, 0])


def _thinned(chosen: np.ndarray) -> np.ndarray:
    rows, kept = np.flatnonzero(chosen), np.zeros_like(chosen)
    kept[rows[evenly(len(rows), MOST_PER_SIDE)]] = True
    return kept


def _search(
    analysis: Analysis,
    titles: list[str],
    evidence: Callable[[], GeneEvidence],
    drawn: bool,
    *question: Any,
) -> Pathways:
    def find() -> Pathways:
        chosen = {title: collection(analysis, title) for title in titles}
        matched = {t: Matched(sets.names, members(analysis, sets)) for t, sets in chosen.items()}
        if not any(each.holds.nnz for each in matched.values()):
            raise InputError(
                "None of this study’s genes is in these gene sets. Add a table of gene symbols on "
                "the Data tab, or gene sets that use the study’s own names."
            )
        genes = analysis.genes["name"].iloc[np.unique(stand_ins(analysis))]
        return find_pathways(evidence(), genes, matched, drawn, are_cells(analysis))

    return analysis.memoised("pathways", find, _sets_key(analysis, titles), question)


def _sets_key(analysis: Analysis, titles: list[str]) -> list[Any]:
    return [names_key(analysis), titles, [collection(analysis, title).key for title in titles]]
