"""The subtypes of the samples in use: the search, and its result under the user's choices."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import pandas as pd
from scipy import sparse

from core.analysis.job import Job, Progress
from core.analysis.partition import Partition
from core.analysis.provenance import source_of, verdict_settings
from core.analysis.record import Provenance
from core.analysis.subtype_choices import SubtypeChoices, choices_key
from core.analysis.subtype_names import default_names, marker_names
from core.analysis.subtype_tree import divide
from core.common.arguments import several, whole_number
from core.common.hashing import fingerprint
from core.common.wording import counted, listed
from core.groups.technical_measures import DEPTH, DETECTED, LOADING, MISSING
from core.subtypes import Subtypes, subtype_steps
from core.subtypes.causes import QUALITY, SEX

if TYPE_CHECKING:
    from core.analysis.analysis import Analysis

# From this share of missing values, the answer says that they may have shaped it.
MANY_MISSING = 0.2
_CAUSES = {QUALITY: "poor sample quality", SEX: SEX, DEPTH: DEPTH, LOADING: LOADING}
_CAUSES |= {measure: f"the {measure}" for measure in (DETECTED, MISSING)}


def subtypes(
    analysis: Analysis, n_subtypes: int | None = None, set_aside: Iterable[str] | None = None
) -> Partition:
    """Divide the samples in use into subtypes, without the labels or a gene panel.

    The cut, names and other edits that are stored with the study apply.

    Parameters
    ----------
    n_subtypes : int, optional
        Cut the tree into this many, if it has as many. By default the search decides.
    set_aside : list of str, optional
        Causes to take out before searching, as the `cause` of a split names them.

    Returns
    -------
    Partition
    """
    choices = subtype_choices(analysis, n_subtypes, set_aside)
    return partition_of(analysis, subtypes_job(analysis, choices).result(), choices)


def subtype_choices(
    analysis: Analysis, n_subtypes: int | None = None, set_aside: Iterable[str] | None = None
) -> SubtypeChoices:
    """Those stored for the samples in use, under any that are given."""
    choices = analysis.record.subtypes.get(choices_key(analysis.subset), SubtypeChoices())
    if set_aside is not None:
        choices = replace(choices, set_aside=list(several(set_aside)))
    if n_subtypes is not None:
        n_splits = whole_number(n_subtypes, "The number of subtypes", least=1) - 1
        choices = replace(choices, cuts=choices.cuts | {choices.tree_key: n_splits})
    return choices


def subtypes_job(analysis: Analysis, choices: SubtypeChoices | None = None) -> Job:
    """Its result is the search's `Subtypes`, which `partition_of` cuts, names and edits."""
    set_aside = sorted((choices or subtype_choices(analysis)).set_aside)
    # The genes' names tell a split by sex, and an analysis's key leaves them out.
    names = analysis.from_names("gene table", lambda: fingerprint(analysis.record.study.var))
    return Job(_search, label_free(analysis), set_aside=set_aside, _gene_names=names)


def label_free(analysis: Analysis) -> Analysis:
    """The view that subtypes are found in, whatever the plot and the label column are."""
    return analysis.changed(label=None, panel=None, metric="euclidean")


def partition_of(
    analysis: Analysis, found: Subtypes, choices: SubtypeChoices | None = None
) -> Partition:
    """What the user sees of a search, be it finished or not."""
    analysis, choices = label_free(analysis), choices or subtype_choices(analysis)
    view = source_of(analysis) or Provenance()
    naming = partial(marker_names, analysis), partial(default_names, analysis)
    partition = divide(found, choices, analysis.names, *naming, view)
    headline, detail = _answer(partition, analysis.subset_name)
    waiting = (
        f"This change fits none of the present subtypes, and is kept until it does: {edit.title}."
        for edit in (choices.edits[at] for at in partition.waiting)
    )
    notes = (*found.notes, *_missing_note(analysis), *waiting)
    return replace(partition, headline=headline, detail=detail, notes=notes)


def searched_though_failed(analysis: Analysis, partition: Partition) -> int:
    """The failed samples that no split names. Lying between subtypes, they can hide a gap."""
    named = QUALITY in (*partition.causes, *partition.choices.set_aside)
    if named or not partition.found.splits:
        return 0
    return int((analysis.quality.failed & partition.found.splits[0].among).sum())


def _missing_note(analysis: Analysis) -> Iterator[str]:
    if (share := analysis.prepared.missing.mean()) >= MANY_MISSING:
        yield (
            f"{share:.0%} of the values were missing and are filled in, which makes samples look "
            "alike and can hide subtypes."
        )


def next_cut(analysis: Analysis, step: int) -> int:
    """The nearest finer (1) or coarser (-1) number of splits that a merge does not undo."""
    now = subtypes(analysis)
    cut, last = now.n_splits, len(now.found.splits) if step > 0 else 0
    while cut != last:
        cut += step
        if len(subtypes(analysis, cut + 1).subtypes) != len(now.subtypes):
            break
    return cut


def kept_columns(analysis: Analysis, partition: Partition) -> dict[str, bool]:
    """The columns of subtypes kept for these samples, and whether each still equals `partition`."""
    within = analysis.subset and analysis.names.tolist()
    labels = partition.labels.astype(object)
    return {
        name: analysis.column(name).astype(object).equals(labels)
        for name, derived in analysis.record.derived.items()
        if derived.kind == "subtypes"
        and name in analysis.all_columns
        and any(source.samples == within for source in derived.classes.values())
    }


def _search(analysis: Analysis, set_aside: list[str], _gene_names: str) -> Iterator[Progress]:
    values, settings = analysis.prepared.values, verdict_settings(analysis)
    if not sparse.issparse(values):
        values = pd.DataFrame(values, columns=analysis.genes["name"], copy=False)
    for step in subtype_steps(values, analysis.known_sheet, set_aside=set_aside, **settings):
        yield Progress(*step)


def _answer(partition: Partition, subset: str | None) -> tuple[str, str]:
    parts, found = partition.subtypes, partition.found
    these = f"These {counted(len(partition.samples), 'sample')}{f' of {subset}' if subset else ''}"
    if not parts and found.n_splits:
        return f"{these} are left undivided.", "You cut the tree above its first split."
    if not parts and not found.splits:
        return f"{these} cannot be divided.", found.headline
    if not parts:
        still = "They may still differ by degrees, or hold a subtype too rare or faint to show."
        return "No subtypes here.", f"{found.headline} {still}"
    statuses = Counter(part.status for part in parts)
    firm, n = statuses["firm"], len(parts)
    if not firm and not found.n_splits:
        headline = f"{these} show no subtypes; you have divided them into {counted(n, 'group')}."
        return headline, " ".join(_details(partition, statuses))
    share = {0: "none is", 1: "1 is", n: "both are" if n == 2 else "all are"}.get(firm * (n > 1))
    noun = "group" if partition.causes else "subtype"
    headline = f"{these} fall into {counted(n, noun)}; {share or f'{firm} are'} firm."
    return headline, " ".join(_details(partition, statuses))


def _details(partition: Partition, statuses: Counter[str]) -> Iterator[str]:
    if partition.causes:
        yield f"Part of this division follows {listed(map(cause_name, partition.causes))}."
    if statuses["firm"]:
        yield "A firm subtype stands apart, and is found again when samples are left out."
        yield "A batch that your sample sheet does not record would look the same."
    if statuses["tentative"]:
        yield "A tentative subtype is only a lead to test in new samples."
    if finer := sum(s.firm for s in partition.found.splits[partition.n_splits :]):
        yield f"A finer cut shows {counted(finer, 'more firm split')}."
    if edited := statuses["edited"]:
        they = "it has" if edited == 1 else "they have"
        yield f"You changed {counted(edited, 'subtype')} by hand, so {they} no verdict."
    if left := int(partition.labels.isna().sum()):
        yield f"{counted(left, 'sample')} {'is' if left == 1 else 'are'} unassigned."


def cause_name(cause: str) -> str:
    """A split's cause as it reads in a sentence."""
    return _CAUSES.get(cause, f"“{cause}”")
