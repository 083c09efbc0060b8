"""How well a group holds together across methods, κ and resampled genes."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from core.common.arguments import sample_mask
from core.common.wording import listed
from core.embeddings import METHODS
from core.geometry import Geometry
from core.groups.embeddings import pictures, settings
from core.groups.independent_samples import count_samples
from core.groups.results import FEWEST, Evidence, Verdict
from core.samples.labels import Labels

NEIGHBOURS = 5
GENE_DRAWS = 10
MOST_GENES = 2000
GENE_AXES = 10
HOLDS = 0.7
TITLE = "In the plots"
DEFINITION = (
    "The share of each member's five nearest neighbours that are members too, scaled so that "
    "chance gives 0 and a group that keeps to itself gives 1. It holds at 0.7 or more. The end of "
    "a gradient holds together as well, so this is no evidence of a gap. The plots are those of "
    "four methods, at several κ."
)


@dataclass(frozen=True)
class Cohesion:
    """How well a group stays together.

    Attributes
    ----------
    pictures : pandas.DataFrame
        Method, kappa and cohesion of each picture.
    genes : numpy.ndarray
        A cohesion per half of the genes.
    evidence : Evidence
        The finding in words.
    notes : tuple of str
        What was adjusted or left out, in plain words.
    """

    pictures: pd.DataFrame
    genes: np.ndarray
    evidence: Evidence
    notes: tuple[str, ...] = ()

    def beside(self, verdict: Verdict) -> Evidence:
        """The evidence, worded to say why it stands with `verdict` where it would seem not to."""
        mixed, plots = int((self.pictures["cohesion"] < HOLDS).sum()), len(self.pictures)
        differs = verdict.distinct or verdict.possibly_distinct or verdict.recognised
        sentence = self.evidence.sentence
        if differs and 2 * mixed >= plots:
            sentence = (
                "Do not expect to see an island. A plot shows only the largest trends, and "
                f"{mixed} of the {plots} kinds tried hide this difference."
            )
        elif not differs and 2 * mixed < plots:
            sentence += " But it takes a clear gap, too, to make a distinct group."
        return replace(self.evidence, sentence=sentence)


def group_cohesion(geometry: Geometry, members: Any, subjects: Labels = None) -> Cohesion | None:
    """Measure how well a group stays together in other pictures and on other genes.

    Parameters
    ----------
    geometry : Geometry
        The samples.
    members : array of bool
        A mask of the group, over all samples.
    subjects : array-like, optional
        The subject of each sample. One subject's samples do not count as independent.

    Returns
    -------
    Cohesion or None
        None if either side is too small to judge.
    """
    return [result for _, result in cohesion_steps(geometry, members, subjects)][-1]


def cohesion_steps(
    geometry: Geometry, members: Any, subjects: Labels = None
) -> Iterator[tuple[float, Cohesion | None]]:
    """The share of the work done after each small piece. The last step carries the result."""
    members = sample_mask(members, geometry.n)
    if members.all() or not members.any():
        yield 1.0, None
        return
    counted = count_samples(geometry, members, geometry.units(subjects))
    if min(counted.sizes) < FEWEST:
        yield 1.0, None
        return
    part, members = counted.geometry, counted.members
    steps, rows, genes = len(settings(part.n)) + GENE_DRAWS + 1, [], []
    for picture in pictures(part, dims=3):
        rows.append((picture.method, picture.kappa, _neighbour_purity(picture.coords, members)))
        yield len(rows) / steps, None
    for coords in _from_gene_halves(part):
        genes.append(_neighbour_purity(coords, members))
        yield (len(rows) + len(genes)) / steps, None
    table = pd.DataFrame(rows, columns=["method", "kappa", "cohesion"])
    evidence = Evidence(TITLE, _sentence(table, np.array(genes)), DEFINITION)
    yield 1.0, Cohesion(table, np.array(genes), evidence, counted.notes)


def _neighbour_purity(coords: np.ndarray, members: np.ndarray) -> float:
    size = int(members.sum())
    neighbours, _ = Geometry(coords).neighbours(min(NEIGHBOURS, size - 1))
    chance = (size - 1) / (len(members) - 1)
    return float((members[neighbours[members]].mean() - chance) / (1 - chance))


def _from_gene_halves(geometry: Geometry) -> Iterator[np.ndarray]:
    """Leading principal coordinates, each time from a random half of the genes."""
    X, rng = geometry.X, np.random.default_rng(0)
    count = min((geometry.n_genes + 1) // 2, MOST_GENES)
    for _ in range(GENE_DRAWS):
        genes = np.sort(rng.choice(geometry.n_genes, count, replace=False))
        half = Geometry(X[:, genes], geometry.metric)
        yield half.principal_coordinates(int(np.clip(geometry.n // 10, 2, GENE_AXES)))


def _sentence(table: pd.DataFrame, genes: np.ndarray) -> str:
    holds = table["cohesion"] >= HOLDS
    sentence = (
        f"These samples sit together in {holds.sum()} of {len(table)} kinds of plot, and "
        f"with {(genes >= HOLDS).sum()} of {len(genes)} random halves of the genes."
    )
    ever = holds.groupby(table["method"], sort=False).any()
    if holds.any() and not ever.all():
        failing = listed(METHODS[name].short_title for name in ever.index[~ever])
        sentence += f" They mix with the rest in {failing}."
    return sentence
