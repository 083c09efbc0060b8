"""All that is computed about a set of samples. The panel, the report and the commands share it."""

from typing import Any

import numpy as np
import pandas as pd

from core.analysis.analysis import Analysis
from core.analysis.outcome import follow_up
from core.analysis.record import Source
from core.analysis.searches import verdict_settings
from core.analysis.sides import Side, other_samples
from core.analysis.sources import pool, searched
from core.common.errors import InputError
from core.groups import Verdict, assess_group
from core.groups.enrichment import Enrichment, MatchedSets, enrich_markers, match_gene_sets
from core.groups.markers import Markers, find_markers
from core.outcomes.reading import Outcome
from core.outcomes.survival import Survival, compare_survival


def verdict(analysis: Analysis, side: Side) -> Verdict:
    """Always on label-free genes, and on the samples that the group was found among."""
    if source := side.source:
        return analysis.held("verdict", lambda: _as_found(analysis, side, source), _key(side))
    analysis = analysis.changed(panel=None)
    column = side.origin[0] if side.origin else None

    def assess() -> Verdict:
        # A clustering in the sheet is no explanation of its own clusters.
        sheet = analysis.sheet.drop(columns=[column] if side.drawn else [], errors="ignore")
        known = not side.drawn and (column if column and column in sheet else True)
        settings = verdict_settings(analysis)
        return assess_group(analysis.geometry, side.members, sheet, from_sheet=known, **settings)

    return analysis.held("verdict", assess, _key(side))


def _as_found(analysis: Analysis, side: Side, source: Source) -> Verdict:
    found_in = searched(analysis, source)
    return assess_group(
        found_in.geometry,
        found_in.names.isin(analysis.names[side.members]),
        found_in.sheet,
        tries=source.tries,
        among=pool(found_in, source) if source.compared else None,
        **verdict_settings(found_in),
    )


def markers(analysis: Analysis, side: Side, other: Side | None = None) -> Markers:
    """Against `other`, or the rest. A sheet class is compared with labelled samples only."""
    batch = analysis.record.recipe.batch

    def find() -> Markers:
        return find_markers(
            analysis.prepared.uncorrected,
            side.members,
            other_samples(analysis, side, other),
            scale=analysis.prepared.scale,
            batch=analysis.column(batch) if batch else None,
            subjects=_units(analysis),
            annotations=analysis.sheet,
            drawn=side.drawn or (other is not None and other.drawn),
        )

    return analysis.held("markers", find, _key(side), other and _key(other))


def marker_table(analysis: Analysis, found: Markers) -> pd.DataFrame:
    """Every gene with its names, best first. The index is its row in `analysis.genes`."""
    return analysis.genes.join(found.table).sort_values("rank")


def matched_sets(analysis: Analysis, gene_sets: dict[str, list[str]]) -> MatchedSets:
    genes = analysis.genes
    return match_gene_sets(gene_sets, genes["name"].tolist(), genes["id"].tolist())


def enrichment(analysis: Analysis, found: Markers) -> Enrichment:
    """In the gene sets kept with the study."""
    record = analysis.record
    matched = analysis.held(
        "gene sets", lambda: matched_sets(analysis, record.gene_sets), record.id, record.revision
    )
    return enrich_markers(found, matched)


def survival(analysis: Analysis, side: Side, other: Side | None, outcome: Outcome) -> Survival:
    if side.origin and side.origin[0] in (outcome.time, outcome.last_seen, outcome.event):
        raise InputError(
            f"This group is defined by “{side.origin[0]}”, so its survival is bound to differ. "
            "Choose a group that does not come from the outcome."
        )
    return compare_survival(
        follow_up(analysis, outcome),
        side.members,
        other_samples(analysis, side, other),
        subjects=_units(analysis),
    )


def _units(analysis: Analysis) -> np.ndarray:
    """Subjects, with near-duplicate samples joined, as the verdict counts them."""
    geometry = analysis.changed(panel=None).geometry
    return analysis.held("units", lambda: geometry.units(analysis.subjects))


def _key(side: Side) -> tuple[Any, ...]:
    return np.packbits(side.members), side.drawn, side.origin, side.source
