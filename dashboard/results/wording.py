"""How findings are named, defined and rounded, on screen and in the report."""

import re
from typing import Any, NamedTuple

import numpy as np

from core.common.wording import counted
from core.groups import Conclusion, Verdict
from core.groups.markers import FDR_LIMIT, Markers


class Statistic(NamedTuple):
    title: str
    format: str
    definition: str


STATISTICS = {
    "effect": Statistic(
        "Effect",
        "+.2f",
        "Genes are ranked by how cleanly they differ, so that neither noisy nor barely detected "
        "ones come first: the difference of the means over the gene’s spread plus a typical one’s. "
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
        "How sure the difference is: the further from 0, the surer. It is limma’s moderated t, the "
        "difference over its standard error.",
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
_BADGES = {
    Conclusion.POOR_QUALITY: ("Poor sample quality", "bad"),
    Conclusion.BATCH: ("Matches a batch", "warn"),
    Conclusion.TECHNICAL: ("May be technical", "warn"),
    Conclusion.DISTINCT_MAYBE_BATCH: ("Distinct, may be a batch", "warn"),
    Conclusion.DISTINCT_MAYBE_TECHNICAL: ("Distinct, may be technical", "warn"),
    Conclusion.DISTINCT_IN_ONE_BATCH: ("Distinct, within one batch", "warn"),
    Conclusion.DISTINCT_BUT_TENTATIVE: ("Distinct, but tentative", "plain"),
    Conclusion.DISTINCT_CLASS: ("Known class, distinct", "good"),
    Conclusion.RECOGNISED_CLASS: ("Known class, recognisable", "info"),
    Conclusion.UNRECOGNISED_CLASS: ("Known class, not recognisable", "plain"),
    Conclusion.DISTINCT_IN_SHEET: ("Distinct, already known", "info"),
    Conclusion.IN_SHEET: ("Already known", "info"),
    Conclusion.POSSIBLY_DISTINCT: ("Possibly distinct", "plain"),
    Conclusion.DISTINCT: ("Distinct group", "good"),
    Conclusion.GRADIENT: ("End of a gradient", "info"),
    Conclusion.UNSETTLED: ("Group or gradient: not settled", "plain"),
    Conclusion.NOT_SEPARATED: ("Not separated", "plain"),
    Conclusion.TOO_FEW: ("Too few to tell", "plain"),
    Conclusion.EMPTY: ("Nothing to compare", "plain"),
}
_SIDES = "the selection", "the rest"


def badge(verdict: Verdict) -> tuple[str, str]:
    """The verdict in a few words, and its tone."""
    return _BADGES[verdict.conclusion]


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


def markers_sentence(markers: Markers, names: tuple[str, str] = _SIDES) -> str:
    group, other = names[0], f"{names[1]} ({markers.n_group:,} against {markers.n_other:,})"
    if markers.drawn:
        return (
            f"These genes differ most between {group} and {other}. They get no p-values, because "
            "any group picked from the data differs in some genes, real or not."
        )
    effect = markers.table["effect"][markers.table["fdr"] < FDR_LIMIT]
    rate = f"at a false discovery rate of {FDR_LIMIT:.0%}"
    if effect.empty:
        return f"No gene differs between {group} and {other} {rate}. Those listed may be chance."
    higher, lower = int((effect > 0).sum()), (effect < 0).sum()
    return (
        f"{counted(higher, 'gene')} {'is' if higher == 1 else 'are'} higher and {lower:,} lower in "
        f"{group} than in {other}, {rate}."
    )
