"""The genes that set a group apart from the rest, or from another group."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse, special

from core.common.errors import InputError
from core.differential.conditions import find_conditions
from core.differential.design import (
    Comparison,
    mean_rows,
    plan_comparison,
    split_by_condition,
    subject_values,
    two_sides,
)
from core.differential.detection import Detection, compare_detection
from core.differential.fold_changes import fold_changes
from core.differential.gene_auc import MOST_PER_SIDE, gene_auc
from core.differential.moderated_t import GeneFits, Moderated, fit_genes, moderate
from core.preparation.scale import LOG2_UNITS
from core.samples.labels import Labels
from core.stats.inference import false_discovery_rate

SCALES = (*LOG2_UNITS, "linear", "z")
FDR_LIMIT = 0.05
TESTS = ["t", "p_value", "fdr"]
# Detection is a second chance for a gene, so it is held to this share of the error rate.
DETECTION_SHARE = 0.25
# Detection overrules measured values that point the other way only if a side has this few, or
# the shares detected differ by this much.
STRAY_VALUES, PRESENT_OR_ABSENT = 2, 0.5


@dataclass(frozen=True)
class Markers:
    """Every gene's difference between two sets of samples.

    Attributes
    ----------
    table : pandas.DataFrame
        A row per gene, in the matrix's order: rank (1 is best), effect, log2_fold_change (not for
        z-scores), difference, auc, t, p_value and fdr (not for drawn groups), mean_group,
        mean_other, n_group and n_other. If values are missing, detected_group and detected_other of
        size_group and size_other follow, and by_detection marks the genes whose effect comes from
        those counts and not from their values.
    n_group, n_other : int
        The sizes of the two sides.
    drawn : bool
        Whether the group was picked by looking at these data.
    prior_df : float
        The degrees of freedom of the prior on the genes' variances.
    notes : tuple of str
        What was adjusted or left out, in plain words.
    """

    table: pd.DataFrame
    n_group: int
    n_other: int
    drawn: bool
    prior_df: float
    notes: tuple[str, ...]

    @property
    def ranked(self) -> pd.DataFrame:
        """The genes that could be compared, best first. The index is the gene's position."""
        return self.table[self.table["effect"].notna()].sort_values("rank")

    def strongest(self, count: int, sign: int) -> np.ndarray:
        """Positions of the best genes that are higher (`sign` 1) or lower (-1) in the group."""
        genes = np.flatnonzero(self.table["effect"].to_numpy() * sign > 0)
        return genes[np.argsort(self.table["rank"].to_numpy()[genes])[:count]]


def find_markers(
    X: Any,
    members: Any,
    others: Any = None,
    *,
    scale: str = "log2",
    batch: Labels = None,
    subjects: Labels = None,
    drawn: bool = True,
    annotations: pd.DataFrame | None = None,
    tests: pd.DataFrame | None = None,
    auc_genes: int | None = None,
) -> Markers:
    """Find the genes that differ between two sets of samples, by a moderated t-test.

    Parameters
    ----------
    X : array or sparse matrix
        Normalised, unscaled values, samples x genes, with NaN for gaps.
    members, others : array of bool
        Masks of the two sides. By default `others` is the rest.
    scale : {"log2", "ln", "linear", "z"}
        Given `Prepared.scale`, fold changes of counts come from the counts.
    batch : array-like, optional
        Each sample's batch. Samples are compared within batches.
    subjects : array-like, optional
        The subject of each sample. One subject's samples do not count as independent.
    drawn : bool
        Whether the group was picked by looking at these data. That voids p-values, so it gets none.
    annotations : pandas.DataFrame, optional
        The sample sheet. It tells a subject's tissues or times from its repeats; without it only
        clear differences in the values do.
    tests : pandas.DataFrame, optional
        Each gene's t, p_value and fdr, from a fit that knows more, such as voom on the counts.
    auc_genes : int, optional
        Give the AUC, which is most of the work, only for this many genes: those with the highest
        effect. The others' is blank.

    Returns
    -------
    Markers
        A row per gene.

    Raises
    ------
    InputError
        If a side has fewer than two subjects, or no gene varies.
    """
    if scale not in SCALES:
        raise InputError(f"Unknown scale {scale!r}. Choose from {', '.join(SCALES)}.")
    X = sparse.csr_array(X) if sparse.issparse(X) else np.asarray(X)
    members, others, overlap = two_sides(members, others, X.shape[0])
    _require_two(members.sum(), others.sum(), "samples")
    units = plan_comparison(members, others, batch, subjects)
    _require_two(*units.sizes, "subjects")
    if annotations is not None and len(annotations) != len(members):
        raise InputError(f"The sheet has {len(annotations):,} rows for {len(members):,} samples.")
    comparison = split_by_condition(units, find_conditions(X, units.rows, annotations))
    values = mean_rows(X, comparison.rows)
    evidence = subject_values(values, comparison, units)
    fits = fit_genes(evidence, units.inside, units.blocks)
    if not (fits.varies & (fits.df > 0) & (fits.weight > 0)).any():
        raise InputError("No gene varies between and within these groups. Select other samples.")
    moderated = moderate(fits)
    seen = fits if evidence is values else fit_genes(values, comparison.inside, comparison.blocks)
    gaps = (seen.counts.sum(axis=0) < len(comparison.inside)).any()
    columns = {
        "effect": marker_effect(fits, moderated),
        "log2_fold_change": fold_changes(X, values, comparison, seen, scale),
        "difference": seen.difference,
        "auc": np.nan,
        "t": moderated.t,
        "p_value": moderated.p_value,
        # Only where it is used: loading SciPy's tests takes a third of a short command's time.
        "fdr": false_discovery_rate(moderated.p_value) if gaps or not drawn else None,
        "mean_group": seen.means[1],
        "mean_other": seen.means[0],
        "n_group": seen.counts[1].astype(int),
        "n_other": seen.counts[0].astype(int),
    }
    table = pd.DataFrame({name: part for name, part in columns.items() if part is not None})
    if tests is not None:
        table[TESTS] = tests[TESTS]
    if gaps:
        detection = compare_detection(~np.isnan(evidence), units.inside, units.blocks)
        table = _with_detection(table, detection, comparison.sizes)
    table["auc"] = _auc(values, comparison, table["effect"].to_numpy(), auc_genes)
    table.insert(0, "rank", _ranks(table["effect"].to_numpy()))
    notes = filter(None, (overlap, *comparison.notes, *_notes(table, comparison, scale)))
    table = table.drop(columns=["p_value", "fdr"] if drawn else [], errors="ignore")
    return Markers(table, *comparison.sizes, drawn, moderated.prior_df, tuple(notes))


def _require_two(in_group: int, in_other: int, what: str) -> None:
    if min(in_group, in_other) < 2:
        raise InputError(
            f"Markers need at least two {what} on each side; here there are {in_group:,} "
            f"against {in_other:,}. Change the selection or what it is compared with."
        )


def marker_effect(fits: GeneFits, moderated: Moderated) -> np.ndarray:
    """The difference over the gene's own spread plus a typical gene's.

    The second term keeps barely detected genes, whose spread is tiny, off the top. Genes with
    gaps are scaled down by the share of information they lose, so that one stray value does not
    make a top marker.
    """
    spread = np.where(np.isnan(moderated.t), np.nan, np.sqrt(moderated.variance))
    if np.isnan(spread).all():
        raise InputError("The samples on each side are identical, so there is no spread to judge.")
    measured = fits.weight / fits.weight.max()
    return measured * fits.difference / (spread + np.nanmedian(spread))


def _auc(values: Any, comparison: Comparison, effect: np.ndarray, most: int | None) -> np.ndarray:
    if most is None:
        return gene_auc(values, comparison.inside, comparison.batches)
    auc = np.full(len(effect), np.nan)
    if len(genes := np.argsort(-effect, kind="stable")[:most]):
        auc[genes] = gene_auc(values[:, genes], comparison.inside, comparison.batches)
    return auc


def _ranks(effect: np.ndarray) -> np.ndarray:
    return np.argsort(-np.abs(effect), kind="stable").argsort() + 1


def _with_detection(
    table: pd.DataFrame, detection: Detection, sizes: tuple[int, int]
) -> pd.DataFrame:
    """Judge a gene by how often it is detected, where that says more than its measured values."""
    effect, fdr = table["effect"].to_numpy(), table["fdr"].to_numpy()
    counts = table[["n_group", "n_other"]].to_numpy()
    against = detection.effect * effect < 0
    clear = np.ptp(counts / sizes, axis=1) >= PRESENT_OR_ABSENT
    absent = (clear | (counts.min(axis=1) <= STRAY_VALUES)) & ~(fdr < FDR_LIMIT)
    usable = (np.abs(detection.effect) > 0) & (~against | absent)
    own_fdr = np.minimum(detection.fdr / DETECTION_SHARE, 1)
    tested = usable & (np.isnan(effect) | (own_fdr < np.minimum(fdr, DETECTION_SHARE)))
    larger = (np.abs(detection.effect) > np.abs(effect)) & (detection.p_value < FDR_LIMIT)
    ranked = tested | (usable & larger)
    z = -special.ndtri(np.maximum(detection.p_value, 1e-300) / 2) * np.sign(detection.effect)
    return table.assign(
        effect=np.where(ranked, detection.effect, effect),
        t=np.where(tested, z, table["t"]),
        p_value=np.where(tested, detection.p_value, table["p_value"]),
        fdr=np.where(tested, own_fdr, fdr),
        detected_group=table["n_group"],
        size_group=sizes[0],
        detected_other=table["n_other"],
        size_other=sizes[1],
        by_detection=ranked,
    )


def _notes(table: pd.DataFrame, comparison: Comparison, scale: str) -> list[str]:
    notes = []
    if scale == "z":
        notes.append("The values are z-scores, which carry no fold change.")
    unranked, compared = table["effect"].isna(), table["difference"].notna()
    if constant := int((unranked & compared).sum()):
        notes.append(f"Genes that do not vary in these samples ({constant:,}) are not ranked.")
    if "by_detection" in table:
        notes.append(
            "Fold changes use measured values only; none is filled in. A gene can also stand out "
            "by being detected more often on one side."
        )
    if unseen := int((unranked & ~compared).sum()):
        notes.append(f"Genes measured too rarely to compare ({unseen:,}) are not ranked.")
    if faint := int((~unranked & table["t"].isna()).sum()) * ("by_detection" not in table):
        notes.append(f"Genes with too few reads ({faint:,}) are ranked, but not tested.")
    if max(comparison.sizes) > MOST_PER_SIDE:
        notes.append(f"The AUC uses at most {MOST_PER_SIDE:,} random samples of each side.")
    return notes
