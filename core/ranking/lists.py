"""A list of genes that someone gave, and where it stands in the orders that the labels make."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy.special import rel_entr

from core.geometry import EXACT_SAMPLES
from core.ranking.evidence import Evidence
from core.ranking.methods import RANKINGS, gene_order, obstacle
from core.ranking.scores import RankSettings

# A random list crowds the top of one order this much, as −log p, under once in a thousand.
ENRICHED = 7.0
# Genes outside this top share of the order owe nothing to the labels.
TOP_SHARE = 0.2
_DIRECTIONS = ("up", "down", "either")


@dataclass(frozen=True)
class Order:
    """A ranking; or, as in a table of markers, one class against the rest by "t" or "fold"."""

    method: str
    of_class: str | None = None
    direction: str = "either"

    def genes(self, evidence: Evidence) -> np.ndarray:
        if self.of_class is None:
            return gene_order(evidence, self.method, RankSettings())
        moments, row = evidence.moments, evidence.classes.names.index(self.of_class)
        if self.method == "t":
            effect = evidence.t[row]
        else:
            effect = moments.offsets[row] * evidence.genes.deviations
        merit = {"up": effect, "down": -effect, "either": np.abs(effect)}[self.direction]
        return np.argsort(-merit, kind="stable")


@dataclass(frozen=True)
class GeneList:
    """A list of genes, and whether the labels chose it. Such a list separates even noise.

    Attributes
    ----------
    genes : tuple of int
        Columns of the matrix.
    order : Order or None
        If set, the labels are taken to have chosen all but the `added` genes by this order.
    places : tuple of int
        Where the chosen genes stand in `order`.
    added : tuple of int
        The genes that owe nothing to the labels.
    """

    genes: tuple[int, ...]
    order: Order | None = None
    places: tuple[int, ...] = ()
    added: tuple[int, ...] = ()

    @property
    def chosen_by_labels(self) -> bool:
        return self.order is not None

    def fair_genes(self, evidence: Evidence) -> np.ndarray:
        """Genes that may be tested on samples whose labels are not in `evidence`."""
        if self.order is None:
            return np.array(self.genes)
        order, added = self.order.genes(evidence), np.array(self.added, dtype=np.intp)
        return np.concatenate([order[~np.isin(order, added)][list(self.places)], added])


def as_if_chosen(evidence: Evidence, genes: tuple[int, ...]) -> GeneList:
    """The list as a draw from the order whose top it crowds most, if it crowds any."""
    total = evidence.genes.n_genes
    # A very short list cannot reach the usual bar even from the first places.
    most, found = min(ENRICHED, 0.75 * len(genes) * np.log(total / len(genes))), GeneList(genes)
    for order in _orders(evidence):
        ordered = order.genes(evidence)
        places = np.flatnonzero(np.isin(ordered, genes))
        crowding = _crowding(places, total)
        if crowding.max() > most:
            most = crowding.max()
            chosen = places <= max(places[crowding.argmax()], TOP_SHARE * total)
            added = ordered[places[~chosen]]
            found = GeneList(genes, order, tuple(places[chosen].tolist()), tuple(added.tolist()))
    return found


def _crowding(places: np.ndarray, total: int) -> np.ndarray:
    """Down to each place, Chernoff's bound on −log p of so many listed genes coming so early."""
    seen, expected = np.arange(1, len(places) + 1) / len(places), (places + 1) / total
    divergence = rel_entr(seen, expected) + rel_entr(1 - seen, 1 - expected)
    return np.where(seen > expected, len(places) * divergence, 0)


def _orders(evidence: Evidence) -> Iterator[Order]:
    classes = evidence.classes
    for name, ranking in RANKINGS.items():
        # With thousands of samples the others take seconds, and agree with these two.
        affordable = evidence.genes.n <= EXACT_SAMPLES or name in ("t", "fisher")
        if ranking.reads_labels and affordable and not obstacle(name, classes.sizes):
            yield Order(name)
    distinct = classes.names[1:] if len(classes.names) == 2 else classes.names
    yield from (Order(*parts) for parts in product(("t", "fold"), distinct, _DIRECTIONS))
