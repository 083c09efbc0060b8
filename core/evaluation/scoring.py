"""Scoring one embedding on one split: the piece that every curve and table is made of."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property

import numpy as np

from core.common.arguments import whole_numbers
from core.common.errors import InputError
from core.embeddings import METHODS, Embedding, embed, fit_embedding
from core.evaluation.classifiers import CLASSIFIERS
from core.evaluation.measures import balanced_accuracy, validity
from core.evaluation.neighbourhoods import Neighbourhoods
from core.evaluation.protocol import Protocol, Split
from core.evaluation.scores import NOT_TESTED, Block, Columns, stack
from core.geometry import Geometry
from core.preparation.batches import unmirrored
from core.stats.contrasts import order_by_t

# Without labels nothing is split, and the repeats are this many disjoint batches of samples.
BATCHES = 10


def twin_of(method: str, metric: str) -> str:
    """The method whose result this one repeats, or itself."""
    return "pca" if (method, metric) == ("mds", "euclidean") else method


class Scorer:
    """Scores embeddings on a protocol's splits. One that reads no labels is fitted only once.

    `prune` is the share of genes kept, chosen anew from each training part. `measures` asks for
    the validity measures, and `neighbours` for trustworthiness and continuity.
    """

    def __init__(
        self,
        protocol: Protocol,
        dims: Iterable[int] | int,
        classifier: str | None = "svm",
        prune: float | None = None,
        *,
        measures: bool = True,
        neighbours: bool = True,
    ) -> None:
        self.protocol = protocol
        self.dims = sorted(set(whole_numbers(dims, "The number of dimensions")))
        if classifier is not None and classifier not in CLASSIFIERS:
            raise InputError(f"There is no classifier {classifier!r}. Choose svm or c45.")
        if prune is not None and not 0 < prune <= 1:
            raise InputError(f"The share of genes kept must be above 0 and at most 1, not {prune}.")
        if prune is not None:
            protocol.require_labels()
        self.classifier, self.prune = classifier, prune
        self.measures, self.neighbours = measures, neighbours or not protocol.splits
        self.repeats = len(protocol.splits) or min(BATCHES, protocol.geometry.n)
        self._embeddings: dict[tuple, Embedding] = {}
        self._faithfulness: dict[tuple, Columns] = {}
        self._blocks: dict[tuple, Block] = {}
        self._pruned: tuple[int, Geometry] | None = None

    def for_c45(self) -> "Scorer":
        """A scorer of C4.5's accuracy alone, which shares this one's embeddings."""
        other = Scorer(
            self.protocol, self.dims, "c45", self.prune, measures=False, neighbours=False
        )
        other._embeddings = self._embeddings
        return other

    def block(self, method: str, kappa: int, repeat: int) -> Block:
        """The rows of one method in one repeat. If it cannot be fitted, the notes say why."""
        twin = twin_of(method, self.protocol.geometry.metric)
        kappa = kappa if METHODS[twin].uses_kappa else 0
        if (key := (twin, kappa, repeat)) not in self._blocks:
            groups = [self.dims] if METHODS[twin].nested else [[d] for d in self.dims]
            self._blocks[key] = stack([self._try(twin, kappa, repeat, g) for g in groups])
        columns, correct, notes = self._blocks[key]
        named = {"method": np.full(len(correct), method)} | columns if columns else {}
        return Block(named, correct, notes)

    def embedding(self, method: str, kappa: int, repeat: int, dims: int) -> Embedding:
        if (key := self._key(method, kappa, repeat, dims)) not in self._embeddings:
            splits = self.protocol.splits
            labels = self.protocol.training_labels(splits[repeat]) if splits else None
            self._embeddings[key] = fit_embedding(
                self._geometry(repeat), method, dims, kappa, labels
            )
        return self._embeddings[key]

    def adopt(self, embedding: Embedding) -> None:
        """Score this label-free picture of the whole study, in place of fitting one."""
        coords = embedding.coords[self.protocol.samples]
        twin = twin_of(embedding.method, self.protocol.geometry.metric)
        key = twin, embedding.kappa or 0, None, coords.shape[1]
        self._embeddings[key] = replace(embedding, coords=coords)

    def classifier_input(
        self, method: str, kappa: int, repeat: int, dims: int
    ) -> tuple[Embedding, Split]:
        """The axes, at most `dims`, and the split that the classifier gets."""
        protocol, split = self.protocol, self.protocol.splits[repeat]
        embedding = self.embedding(method, kappa, repeat, dims)
        if METHODS[method].uses_labels:
            known = protocol.training_labels(split)
            # Past the c - 1 class axes, the test samples mirror the training ones and mislead.
            dims = min(dims, int(np.count_nonzero(known.sizes)) - 1)
            # A fit packs its own training classes tightly, and C4.5 cuts at a training value.
            # So it learns from samples placed as test samples are: by fits that did not see them.
            if self.classifier == "c45":
                geometry = self._geometry(repeat)
                embedding = embed(geometry, method, dims, kappa, known, protocol.units)
        coords = unmirrored(embedding.coords[:, :dims], protocol.geometry.batches, split.test)
        return replace(embedding, coords=coords), protocol.for_classifier(split)

    def _key(self, method: str, kappa: int, repeat: int, dims: int) -> tuple:
        row = METHODS[method]
        reads_labels = self.protocol.splits and (row.uses_labels or self.prune is not None)
        return method, kappa if row.uses_kappa else 0, repeat if reads_labels else None, dims

    def _geometry(self, repeat: int) -> Geometry:
        whole = self.protocol.geometry
        if self.prune is None:
            return whole
        # Only the latest split's genes are kept, since each geometry holds n x n arrays.
        if (pruned := self._pruned) is None or pruned[0] != repeat:
            split = self.protocol.splits[repeat]
            known = self.protocol.training_labels(split)
            count = kept_genes(whole.n_genes, self.prune)
            rows = unmirrored(self._matrix, whole.batches, split.test)
            genes = np.sort(order_by_t(rows, known.codes)[:count])
            kept = Geometry(self._matrix[:, genes], whole.metric, batches=whole.batches)
            self._pruned = pruned = repeat, kept
        return pruned[1]

    @cached_property
    def _matrix(self) -> np.ndarray:
        """Kept, because the geometry of a subsample copies its rows at each access."""
        return self.protocol.geometry.X

    def _try(self, method: str, kappa: int, repeat: int, dims: list[int]) -> Block:
        n = self.protocol.geometry.n
        try:
            embedding = self.embedding(method, kappa, repeat, dims[-1])
        except InputError as error:
            return Block({}, np.empty((0, n), dtype=np.int8), (str(error),))
        columns = {
            "dims": np.array(dims),
            "repeat": np.full(len(dims), repeat),
            "kappa": np.full(len(dims), embedding.kappa or 0),
            "pieces": np.full(len(dims), embedding.pieces),
        }
        correct = np.full((len(dims), n), NOT_TESTED, dtype=np.int8)
        if self.protocol.splits:
            classes, test = self.protocol.classes, self.protocol.splits[repeat].test
            truth = classes.codes[test]
            if self.classifier:
                correct[:, test] = right = self._predictions(method, kappa, repeat, dims) == truth
                columns["accuracy"] = right.mean(axis=1)
                columns["balanced_accuracy"] = balanced_accuracy(right, truth)
            if self.measures:
                columns |= validity(embedding.coords[test], truth, classes.names, dims)
        key = self._key(method, kappa, repeat, dims[-1])
        if self.neighbours:
            columns |= self._neighbour_scores(key, embedding.coords, dims, repeat)
        if embedding.kappa in (None, kappa):
            return Block(columns, correct)
        return Block(columns, correct, (f"With {n} samples, κ is lowered to {embedding.kappa}.",))

    def _predictions(self, method: str, kappa: int, repeat: int, dims: list[int]) -> np.ndarray:
        """Dimensions x test samples. Dimensions past the last axis share one fit."""
        axes, split = self.classifier_input(method, kappa, repeat, dims[-1])
        distinct, rows = np.unique(np.minimum(dims, axes.coords.shape[1]), return_inverse=True)
        known = self.protocol.classes.codes[split.train]
        return CLASSIFIERS[str(self.classifier)](axes.coords, known, split, distinct.tolist())[rows]

    def _neighbour_scores(
        self, key: tuple, coords: np.ndarray, dims: list[int], repeat: int
    ) -> Columns:
        if key not in self._faithfulness:
            geometry = self.protocol.geometry
            reference = geometry.cached("neighbourhoods", lambda: Neighbourhoods(geometry))
            self._faithfulness[key] = reference.per_sample(coords, dims)
        batch = slice(None) if self.protocol.splits else slice(repeat, None, self.repeats)
        return {name: each[:, batch].mean(axis=1) for name, each in self._faithfulness[key].items()}


def kept_genes(total: int, share: float) -> int:
    """At least two, so that correlation distance stays defined."""
    return min(max(round(total * share), 2), total)
