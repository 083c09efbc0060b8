"""How findings are named, defined and rounded, on screen and in the report."""

import re
from typing import Any, NamedTuple

import numpy as np

from core.common.wording import counted
from core.groups import Verdict
from core.groups.enrichment import Enrichment
from core.groups.markers import FDR_LIMIT, Markers
from core.outcomes.survival import Survival


class Statistic(NamedTuple):
    title: str
    format: str
    definition: str


STATISTICS = {
    "effect": Statistic(
        "Effect",
        "+.2f",
        "The difference of the means, divided by the gene’s own spread plus a typical gene’s. "
        "Genes are ranked by its size, so that neither noisy nor barely detected ones come first. "
        "For a gene that is present or absent, it compares how often the gene is detected.",
    ),
    "log2_fold_change": Statistic(
        "log2 FC",
        "+.2f",
        "log2 fold change, from the counts or the measured values: +1 is twice as high in the "
        "selection, −1 half as high. It is blank for a gene that one side lacks altogether.",
    ),
    "difference": Statistic(
        "Difference", "+.2f", "The selection’s mean minus the other side’s, in the data’s own unit."
    ),
    "auc": Statistic(
        "AUC",
        ".2f",
        "The chance that a selected sample has a higher value than one from the other side. "
        "1 is always higher, 0 always lower, 0.5 no difference.",
    ),
    "t": Statistic(
        "t",
        "+.1f",
        "Moderated t, as in limma: the difference over its standard error, with each gene’s "
        "variance drawn toward that of all genes.",
    ),
    "detected_group": Statistic("Detected", "", "How many of the selected samples have a value."),
    "detected_other": Statistic("In others", "", "How many on the other side have a value."),
    "fdr": Statistic(
        "FDR",
        ".2g",
        "False discovery rate (Benjamini-Hochberg): the share of chance findings to expect among "
        "those at least this significant.",
    ),
}
LOG_RANK = (
    "The log-rank test compares the events seen in the selection with those expected if both "
    "sides ran the same risk. It holds for a group chosen without looking at outcomes; trying "
    "many groups will turn up a small p-value by chance."
)
_KINDS = {
    "distinct": ("Distinct group", "good"),
    "gradient": ("End of a gradient", "info"),
    "not_separated": ("Not separated", "plain"),
    "too_few": ("Too few to tell", "plain"),
    "empty": ("Nothing to compare", "plain"),
}
_LEADS = {
    "quality": ("Poor sample quality", "bad"),
    "batch": ("Matches a batch", "warn"),
    "column": ("Already known", "info"),
}


def badge(verdict: Verdict) -> tuple[str, str]:
    """The verdict in a few words, and its tone."""
    if verdict.lead == "measure":
        return f"Follows {next(m.column for m in verdict.columns if m.measured)}", "warn"
    if verdict.distinct and verdict.lead not in ("quality", "batch"):
        if verdict.rival:
            return (
                f"Distinct, may be {'technical' if verdict.rival.measured else 'a batch'}",
                "warn",
            )
        if verdict.inside_batch:
            return "Distinct, within one batch", "warn"
        if verdict.caution and verdict.lead == "shape":
            return "Distinct, may be technical", "warn"
    if verdict.lead == "class":
        return ("Known class, distinct", "good") if verdict.distinct else ("Known class", "info")
    if verdict.lead == "shape" and any(each.title == "Search" for each in verdict.evidence):
        return "Possibly distinct", "plain"
    if verdict.lead == "column" and verdict.distinct:
        return "Distinct, already known", "info"
    return _LEADS.get(verdict.lead) or _KINDS[verdict.kind]


def shown_statistics(markers: Markers) -> list[str]:
    change = "log2_fold_change" if "log2_fold_change" in markers.table else "difference"
    detail = ["detected_group", "detected_other"] if "by_detection" in markers.table else ["t"]
    return ["effect", change, "auc", *detail, *([] if markers.drawn else ["fdr"])]


def statistic(gene: Any, name: str) -> str:
    """One cell of a table of markers. `gene` is a row of `Markers.table`."""
    if (side := name.removeprefix("detected_")) != name:
        return f"{gene[name]:,} of {gene[f'size_{side}']:,}"
    return number(gene[name], STATISTICS[name].format)


def number(value: float, format: str) -> str:
    if np.isnan(value):
        return ""
    text = f"{value:{format}}"
    if "e" in text:
        text = f"{value:.0e}".replace("e-0", "e-")
    return text.replace("-", "−")


def unbroken(sentence: str) -> str:
    """Keeps `p < 0.01` on one line."""
    return re.sub(r"\bp ([<=≤]) ", "p\u00a0\\1\u00a0", sentence)


def markers_sentence(markers: Markers) -> str:
    sides = f"{markers.n_group:,} against {markers.n_other:,}, ranked by effect"
    if markers.drawn:
        return (
            f"{sides}. There are no p-values: a group picked from these data "
            "differs in some genes even if it is not real."
        )
    effect = markers.table["effect"][markers.table["fdr"] < FDR_LIMIT]
    if effect.empty:
        return f"{sides}. No gene differs at a false discovery rate of {FDR_LIMIT:.0%}."
    return (
        f"{sides}. At a false discovery rate of {FDR_LIMIT:.0%}, {(effect > 0).sum():,} of the "
        f"genes are higher and {(effect < 0).sum():,} lower."
    )


def enrichment_sentence(enrichment: Enrichment) -> str:
    if enrichment.n_higher + enrichment.n_lower == 0:
        return f"No gene is a marker at an FDR of {FDR_LIMIT:.0%}, so there is nothing to look up."
    found = enrichment.table.loc[enrichment.table["fdr"] < FDR_LIMIT, "set"].nunique()
    return (
        f"Enriched at an FDR of {FDR_LIMIT:.0%}: {found:,} of {counted(enrichment.n_sets, 'set')}. "
        f"The top {enrichment.n_higher:,} higher and {enrichment.n_lower:,} lower markers were "
        f"looked up, with the {enrichment.n_background:,} measured genes as background."
    )


def survival_sentence(survival: Survival) -> str:
    group = survival.group
    sooner = "sooner" if group.events > survival.expected_events else "later"
    finding = "The curves differ no more than chance allows"
    if survival.p_value < 0.05:
        finding = f"Events come {sooner} in the selection"
    medians = [
        "not reached" if c.median is None else f"{c.median:g}" for c in (group, survival.other)
    ]
    return (
        f"{finding} (p = {number(survival.p_value, '.2g')}). The selection has "
        f"{counted(group.events, 'event')} where {survival.expected_events:.1f} were expected. "
        f"Median time: {medians[0]}, against {medians[1]}."
    )
