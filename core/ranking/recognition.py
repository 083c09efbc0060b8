"""Whether these labels chose a list of genes, so that no sample is left to test it on."""

from typing import Any

import numpy as np
import pandas as pd

from core.common.errors import InputError
from core.ranking.curve import RECHOSEN, accuracy_by_gene_count, beats_guessing, list_method
from core.ranking.evidence import Evidence
from core.ranking.genes import StandardGenes
from core.ranking.lists import GeneList, as_if_chosen
from core.samples.labels import MOST_CLASSES, Labels

# Good genes from elsewhere rank high too, so a list counts as chosen only if it also beats the
# same places chosen afresh. A small lead will do if those predict nothing, or it is the very top.
SMALL_LEAD, LARGE_LEAD = 0.04, 0.12
# The very top is twice as long as the list, or this long, and holds this share of it.
# Fewer genes than the last number can be there because they are well-known markers.
SHORTEST_TOP, SHARE_ON_TOP, FEWEST_ON_TOP = 40, 0.7, 5


def recognise_list(
    X: Any, labels: Labels, genes: Any, subjects: Any = None, batches: Any = None
) -> GeneList:
    """Find out whether the labels chose a gene list, and so flatter its score.

    Parameters
    ----------
    X, labels, subjects, batches
        As for `accuracy_by_gene_count`.
    genes : array of int
        Columns of `X`.

    Returns
    -------
    GeneList
        The list, marked if the labels chose it.
    """
    given = GeneList(tuple(np.unique(genes).tolist()))
    evidence = Evidence(StandardGenes(X), labels)
    if not given.genes or not 2 <= len(evidence.classes.names) <= MOST_CLASSES:
        return given
    suspect = as_if_chosen(evidence, given.genes)
    if not suspect.chosen_by_labels:
        return given

    def curve(listed: GeneList) -> pd.DataFrame:
        return accuracy_by_gene_count(
            X, labels, [list_method(listed)], 1, subjects=subjects, batches=batches, listed=listed
        )

    try:
        own, afresh = curve(given), curve(suspect)
    except InputError:
        # Too few labels to clear it.
        return suspect
    lead = own["balanced_accuracy"].mean() - afresh["balanced_accuracy"].mean()
    size = len(given.genes)
    on_top = np.less(suspect.places, max(2 * size, SHORTEST_TOP)).sum()
    likely = on_top >= max(SHARE_ON_TOP * size, FEWEST_ON_TOP) or not beats_guessing(
        afresh, RECHOSEN
    )
    return suspect if lead > (SMALL_LEAD if likely else LARGE_LEAD) else given
