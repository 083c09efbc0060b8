"""The verdict on a group: its shape, then whatever else could account for it."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_hashable

from core.common.arguments import sample_mask
from core.common.errors import InputError
from core.geometry import Geometry, as_geometry
from core.groups import explanations, sentences
from core.groups.bridges import part_price
from core.groups.depth import beyond_depth
from core.groups.independent_samples import Counted, count_samples
from core.groups.known_class import recognition
from core.groups.results import Verdict
from core.groups.shape import judge_shape
from core.groups.sheet import match_columns
from core.groups.subjects import subject_units
from core.groups.technical_measures import measures
from core.quality import SampleQuality, assess_quality
from core.samples.labels import Labels
from core.samples.outcome_columns import outcome_columns


def assess_group(
    geometry: Geometry,
    members: Any,
    annotations: pd.DataFrame | None = None,
    *,
    subjects: Labels = None,
    roles: Mapping[str, str] | None = None,
    from_sheet: bool | str = False,
    quality: SampleQuality | None = None,
    tries: int = 0,
    among: Any = None,
) -> Verdict:
    """Judge the samples in the mask `members`, however they were picked.

    Parameters
    ----------
    geometry : Geometry or array_like
        The samples, on genes chosen without labels.
    members : array_like of bool
        The group.
    annotations : pandas.DataFrame, optional
        The sample sheet, with a row per sample.
    subjects : array_like, optional
        Each sample's subject. Without it, a column such as `patient` serves.
    roles : mapping, optional
        Overrules the guess of which columns are "technical", "biological" or an "outcome".
    from_sheet : bool or str
        Set it for a class that nobody picked from the data. Naming its column also leaves out
        the samples that have no label there.
    quality : SampleQuality, optional
        The quality checks, if they have been made already.
    tries : int
        The number of groups tested, if this one came from a search.
    among : array_like of bool, optional
        Only these samples are compared, and the projection places only them.

    Returns
    -------
    Verdict
    """
    geometry = as_geometry(geometry)
    members, sheet = sample_mask(members, geometry.n), checked_sheet(annotations, geometry.n)
    units, subject_notes = subject_units(
        geometry, sheet, subjects, searched=tries > 0, known=members if from_sheet else None
    )
    price = 1.0
    if among is not None:
        among = sample_mask(among, geometry.n, "`among`")
        price = part_price(geometry, members, among) if tries else price
        rows = np.flatnonzero(among)
        units, quality = units[rows], (quality or assess_quality(geometry)).take(rows)
        geometry, members, sheet = geometry.subset(rows), members[rows], sheet.iloc[rows]
    if not members.any() or members.all():
        headline = sentences.EVERYTHING if members.any() else sentences.NOTHING
        return Verdict("empty", "shape", headline)
    own = from_sheet if isinstance(from_sheet, str) else None
    eligible, label_notes = _labelled(sheet, own, members)
    counted = count_samples(geometry, members, units, eligible)
    shape = judge_shape(geometry, counted, tries, price)
    verdict = replace(shape, notes=(*label_notes, *subject_notes, *counted.notes))
    if from_sheet and shape.kind != "too_few":
        verdict = _with_recognition(verdict, counted)
    quality = quality or assess_quality(geometry)
    # What became of a patient follows from the tumour, and is never its cause.
    outcomes = {
        *outcome_columns(sheet),
        *(n for n, role in (roles or {}).items() if role == "outcome"),
    }
    causes = sheet.drop(columns=[name for name in sheet if name in outcomes and name != own])
    measured, units = measures(geometry, quality, members), np.where(eligible, units, -1)
    match = partial(match_columns, members=members, counted=counted.independent, units=units)
    matches = match(causes, roles=roles or {}, measures=measured)
    cleared, why = beyond_depth(geometry, members, matches, list(causes))
    if cleared:
        left = [measure for measure in measured if measure.name not in cleared]
        others = causes.drop(columns=cleared, errors="ignore")
        matches = match(others, roles=roles or {}, measures=left)
    verdict = replace(verdict, columns=matches, evidence=(*verdict.evidence, *why))
    verdict = _with_columns(verdict, from_sheet, bool(causes.size))
    return _with_quality(verdict, quality, members)


def checked_sheet(annotations: pd.DataFrame | None, n: int) -> pd.DataFrame:
    if annotations is None or not len((sheet := pd.DataFrame(annotations)).columns):
        return pd.DataFrame(index=range(n))
    if len(sheet) != n:
        raise InputError(f"The sample sheet has {len(sheet):,} rows for {n:,} samples.")
    # Numbers held as objects would pass for identifiers, and go untested.
    sheet = sheet.infer_objects().rename(columns=str)
    sheet = sheet.loc[:, ~sheet.columns.duplicated()]
    # Lists and the like are neither levels nor numbers.
    objects = sheet.loc[:, sheet.dtypes == np.dtype(object)]
    return sheet.drop(columns=[name for name in objects if not all(map(is_hashable, sheet[name]))])


def _labelled(
    sheet: pd.DataFrame, own: str | None, members: np.ndarray
) -> tuple[np.ndarray, tuple[str, ...]]:
    """An unlabelled sample may belong to the class, so it cannot stand for the rest."""
    if own in sheet:
        known = sheet[own].notna().to_numpy() | members
        if not known.all() and (known & ~members).any():
            return known, (f"Samples with no “{own}” are left out ({(~known).sum():,} here).",)
    return np.ones(len(members), bool), ()


def _with_recognition(shape: Verdict, counted: Counted) -> Verdict:
    area, p_value = recognition(counted.geometry, counted.members, counted.units)
    verdict = replace(shape, lead="class", auc=area, auc_p_value=p_value)
    evidence, headline = explanations.class_findings(verdict, area, p_value)
    return replace(verdict, headline=headline, evidence=(evidence, *shape.evidence))


def _with_columns(verdict: Verdict, from_sheet: bool | str, has_sheet: bool) -> Verdict:
    own = from_sheet if isinstance(from_sheet, str) else None
    found = explanations.column_evidence(verdict.columns, own, has_sheet)
    lead, headline, caution = explanations.column_headline(verdict, bool(from_sheet))
    evidence = (*verdict.evidence, *found) if lead == verdict.lead else (*found, *verdict.evidence)
    headline += caution
    return replace(
        verdict, lead=lead, headline=headline, evidence=evidence, caution=caution.strip()
    )


def _with_quality(verdict: Verdict, quality: SampleQuality, members: np.ndarray) -> Verdict:
    evidence, flags, headline = explanations.quality_findings(quality, members)
    verdict = replace(verdict, quality_flags=flags)
    if headline is None:
        return replace(verdict, evidence=(*verdict.evidence, evidence))
    return replace(
        verdict,
        lead="quality",
        headline=headline,
        caution="",
        evidence=(evidence, *verdict.evidence),
    )
