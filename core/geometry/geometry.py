"""One matrix's geometry, behind the same names at every size."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

import numpy as np
from scipy import sparse

from core.common.denoising import needs_denoising
from core.common.errors import InputError
from core.geometry import duplicates, replicates
from core.geometry.exact import ExactSpace
from core.geometry.graphs import undirected_graph
from core.geometry.matrix import Matrix, Profiles, checked_matrix
from core.geometry.memo import Memo, Share
from core.geometry.reduced import COMPONENTS, ReducedSpace, leading_scores
from core.geometry.search import COMPLETE_SEARCH
from core.geometry.spectra import Eigenpairs, axis_signs, padded, settled_eigenpairs
from core.geometry.ties import canonical_ranks
from core.samples.folds import merge_units

T = TypeVar("T")

METRICS = ("euclidean", "correlation")
EXACT_SAMPLES = 4000
# Requests are rounded up to these sizes, so that one result serves the smaller ones after it.
FEWEST_NEIGHBOURS = 32
FEWEST_IF_SEARCHED = 16
FEWEST_AXES = 3


class Geometry:
    """Distances, neighbours and principal axes of the rows of `X`, each computed on first use.

    Returned arrays are shared and read-only. Safe to use from many threads.

    Parameters
    ----------
    X : array or sparse matrix
        Samples x genes, without gaps. It is not copied, and must not change afterwards. If it
        is the `embedding_input` of a recipe with `denoise`, leading principal components stand in
        for the genes at every size.
    metric : {"euclidean", "correlation"}
        Correlation distance is 1 - r; the Gram matrix and principal axes are then those of the
        samples after each is centred and scaled to unit length.
    exact : bool, optional
        By default, True up to `EXACT_SAMPLES` samples that are not denoised. If False, no n x n
        array is made: leading principal components stand in for the genes, and `notes` says so.
    batches : array, optional
        `Prepared.batches`, if `X` is batch-corrected. It changes no distance; the fits that read
        labels need it to be fair to held-out samples.
    replicate_sets : array, optional
        `apparent_replicates()` on all genes, if `X` holds too few of them to show replicates.
    share : callable, optional
        `share(name, compute)` returns `compute()`, or the same result from another process. It is
        asked for the components and neighbours of a geometry that is not exact.
    """

    def __init__(
        self,
        X: Any,
        metric: str = "euclidean",
        *,
        exact: bool | None = None,
        batches: Any = None,
        replicate_sets: np.ndarray | None = None,
        share: Share | None = None,
    ) -> None:
        if metric not in METRICS:
            raise InputError(f"There is no distance {metric!r}. Choose {' or '.join(METRICS)}.")
        self._source = checked_matrix(X)
        self._rows: np.ndarray | None = None
        self._parent: tuple[Geometry, np.ndarray] | None = None
        self._is_piece = False
        self.metric = metric
        self.n: int = self._source.shape[0]
        self.n_genes: int = self._source.shape[1]
        self.denoised = needs_denoising(X) and min(self.n - 1, self.n_genes) > COMPONENTS
        self.exact = self.n <= EXACT_SAMPLES and not self.denoised if exact is None else exact
        self.batches = checked_batches(batches, self.n)
        self._replicate_sets = replicate_sets
        self._memo = Memo(None if self.exact else share)

    @property
    def X(self) -> Matrix:
        return self._source if self._rows is None else self._source[self._rows]

    @property
    def profiles(self) -> Profiles:
        """The points whose Euclidean geometry this is."""
        build = Profiles.standardised if self.metric == "correlation" else Profiles
        return self.cached("profiles", lambda: build(self.X))

    @property
    def notes(self) -> tuple[str, ...]:
        notes = []
        if self.metric == "correlation" and (flat := len(self.profiles.flat)):
            notes.append(
                f"Samples with one value for every gene ({flat:,} here) have no correlation, "
                "and count as unrelated to all others."
            )
        if not self.exact and isinstance(space := self._space, ReducedSpace):
            reason = f"With {self.n:,} samples, results are approximate: they"
            if self.denoised:
                reason = "To leave out counting noise, the pictures"
            notes.append(
                f"{reason} use the first {space.span.shape[1]} principal components, which hold "
                f"{space.kept_share:.0%} of the variance."
            )
            if self.n > COMPLETE_SEARCH:
                notes.append("The search for neighbours takes short cuts, and can miss a few.")
        return tuple(notes)

    @property
    def gram(self) -> np.ndarray:
        """Inner products of the centred samples, n x n. Not for a large geometry."""
        return self._exact_space.gram

    @property
    def distances(self) -> np.ndarray:
        """All distances in the chosen metric, n x n. Not for a large geometry."""
        return self.cached("distances", lambda: self.in_metric(self._exact_space.squared))

    @property
    def span(self) -> np.ndarray:
        """Centred coordinates, n x rank, in some orthonormal basis of the samples' span."""
        return self._space.span

    @property
    def squared_radii(self) -> np.ndarray:
        """Each sample's squared distance from the centre. The sum is that of all eigenvalues."""
        return self._space.squared_radii

    @property
    def ranks(self) -> np.ndarray:
        """A numbering of the samples that follows their values, for breaking ties."""
        return self.cached(
            "ranks",
            lambda: canonical_ranks(self.squared_radii, lambda at: self.profiles.fingerprints(at)),
        )

    def cached(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Keep a result that depends on nothing but this geometry and `key`."""
        return self._memo.get(key, compute)

    def in_metric(self, squared: np.ndarray) -> np.ndarray:
        """Squared Euclidean distances between profiles, as distances in the chosen metric."""
        return squared / 2 if self.metric == "correlation" else np.sqrt(squared)

    def gram_times(self, vectors: np.ndarray) -> np.ndarray:
        """`gram @ vectors`, at any size."""
        return self._space.gram_times(vectors)

    def squared_among(self, sets: np.ndarray) -> np.ndarray:
        """Squared Euclidean distances within each row of samples: m x k gives m x k x k."""
        return self._space.squared_among(sets)

    def distances_from(self, sources: np.ndarray) -> np.ndarray:
        """`distances[sources]` at any size, measured as `neighbours` measures them."""
        return self.in_metric(self._space.squared_from(sources))

    def neighbours(self, k: int) -> tuple[np.ndarray, np.ndarray]:
        """Each sample's `k` nearest others (at most n - 1) and their distances, nearest first."""
        if k < 1:
            raise InputError(f"The number of neighbours must be at least 1, not {k}.")
        fewest = FEWEST_NEIGHBOURS if self.exact else FEWEST_IF_SEARCHED
        width = min(_rounded_up(k, fewest), self.n - 1)

        def search() -> tuple[np.ndarray, np.ndarray]:
            if self._is_piece and (inherited := self._inherited_neighbours(width)):
                return inherited
            indices, squared = self._space.nearest(width, self.ranks)
            return indices, self.in_metric(squared)

        key = "neighbours", width
        indices, distances = self.cached(key, lambda: self._memo.shared(key, search))
        return indices[:, :k], distances[:, :k]

    def graph(self, k: int) -> sparse.csr_array:
        """1 where either sample is among the other's `k` nearest."""
        indices, _ = self.neighbours(k)
        return undirected_graph(indices, np.ones(indices.shape))

    def principal(self, r: int) -> Eigenpairs:
        """Unit principal axes (n x r) and their eigenvalues. Past the rank both are zero."""
        count = _rounded_up(r, FEWEST_AXES)

        def decompose() -> Eigenpairs:
            vectors, values = settled_eigenpairs(self._space.eigenpairs, count, self.ranks)
            return padded(vectors * axis_signs(vectors, self.ranks), count), padded(values, count)

        vectors, values = self.cached(("principal", count), decompose)
        return vectors[:, :r], values[:r]

    def principal_coordinates(self, r: int) -> np.ndarray:
        """The samples' places along the first `r` principal axes."""
        vectors, values = self.principal(r)
        return vectors * np.sqrt(values)

    def subset(self, indices: Any, *, refine: bool = True) -> "Geometry":
        """The geometry of some samples (positions or a mask), without reading the genes again.

        With `refine`, a small enough part of a large or denoised geometry does read them, and is
        exact. Statistical tests need that: they weigh a group against the noise.
        """
        indices = np.arange(self.n)[indices]
        if len(indices) < 2:
            raise InputError(f"At least 2 samples are needed, not {len(indices)}.")
        if refine and self.denoised and np.array_equal(indices, np.arange(self.n)):
            return self.cached("refined", lambda: self._part(indices, refine))
        return self._part(indices, refine)

    def piece(self, members: np.ndarray) -> "Geometry":
        """An unrefined `subset` of samples whose neighbours are mostly one another."""
        part = self.subset(members, refine=False)
        part._is_piece = True
        return part

    def _inherited_neighbours(self, k: int) -> tuple[np.ndarray, np.ndarray] | None:
        """Those in the whole, sought again where some lie outside. None if that saves little."""
        if self._parent is None or not isinstance(space := self._space, ReducedSpace):
            return None
        whole, members = self._parent
        places = np.full(whole.n, -1)
        places[members] = np.arange(self.n)
        indices, distances = (table[members] for table in whole.neighbours(k))
        indices = places[indices]
        again = np.flatnonzero((indices < 0).any(axis=1))
        if len(again) > min(self.n // 2, COMPLETE_SEARCH // 2):
            return None
        indices[again], squared = space.nearest_of(again, k, self.ranks)
        distances[again] = self.in_metric(squared)
        return indices, distances

    def _part(self, indices: np.ndarray, refine: bool) -> "Geometry":
        part = object.__new__(Geometry)
        part.__dict__.update(self.__dict__, n=len(indices), _memo=Memo(), _parent=(self, indices))
        part._is_piece = False
        part._rows = indices if self._rows is None else self._rows[indices]
        part.batches = None if self.batches is None else self.batches[indices]
        if self._replicate_sets is not None:
            part._replicate_sets = self._replicate_sets[indices]
        if refine and (self.denoised or not self.exact) and part.n <= EXACT_SAMPLES:
            part.exact, part.denoised, part._parent = True, False, None
            # With rows of its own, a cache does not charge it for the whole matrix.
            part._source, part._rows = part.X, None
        return part

    def identical(self) -> np.ndarray:
        """A group number per sample, shared by samples at distance zero."""

        def group() -> np.ndarray:
            indices, distances = self.neighbours(1)
            return duplicates.linked_groups(indices, distances == 0)

        return self.cached("identical", group)

    def near_duplicates(self) -> np.ndarray:
        """A group number per sample, shared by copies and by very close replicates."""

        def group() -> np.ndarray:
            indices, distances = self.neighbours(duplicates.NEIGHBOURS)
            lengths = np.sqrt(distances) if self.metric == "correlation" else distances
            return duplicates.linked_groups(indices, duplicates.replicate_links(indices, lengths))

        return self.cached("near duplicates", group)

    def apparent_replicates(self) -> np.ndarray:
        """A group number per sample, shared by replicates too noisy for `near_duplicates`.

        They are not sought in a very small, large or denoised study.
        """
        if self._replicate_sets is not None:
            return self._replicate_sets
        if not (self.exact and replicates.FEWEST_SAMPLES <= self.n <= replicates.MOST_SAMPLES):
            return np.arange(self.n)
        return self.cached(
            "apparent replicates", lambda: replicates.replicate_sets(self.gram, self.n_genes)
        )

    def units(self, subjects: Any = None) -> np.ndarray:
        """A number per sample, shared by a subject's samples and by near-duplicates."""
        return merge_units(self.near_duplicates(), subjects)

    def independent_units(
        self,
        subjects: Any = None,
        codes: np.ndarray | None = None,
        notable_share: float = replicates.NOTABLE_SHARE,
    ) -> np.ndarray:
        """As `units`; but if no subjects are named, apparent replicates share a number too.

        They must hold `notable_share` of the samples. Given the classes' `codes`, a class that
        is only a few sets keeps its samples apart.
        """
        units = self.units(subjects)
        if subjects is not None:
            return units
        return replicates.with_replicates(units, self.apparent_replicates(), codes, notable_share)

    @property
    def _exact_space(self) -> ExactSpace:
        if isinstance(space := self._space, ExactSpace):
            return space
        if self.denoised and self.n <= EXACT_SAMPLES:
            return self.cached("all pairs", lambda: ExactSpace.of(Profiles(space.span)))
        raise InputError(
            f"A table of all pairs of {self.n:,} samples is too large. "
            f"Take a subset of at most {EXACT_SAMPLES:,}."
        )

    @property
    def _space(self) -> ExactSpace | ReducedSpace:
        return self.cached("space", self._build_space)

    def _build_space(self) -> ExactSpace | ReducedSpace:
        if self._parent is not None:
            parent, indices = self._parent
            return parent._space.subset(indices)
        if self.exact and not self.denoised:
            return ExactSpace.of(self.profiles)
        space = ReducedSpace(*self._memo.shared("scores", lambda: leading_scores(self.profiles)))
        return ExactSpace.of(Profiles(space.span)) if self.exact else space


def as_geometry(X: Any) -> Geometry:
    """Accept a matrix where a geometry is needed.

    Parameters
    ----------
    X : Geometry or matrix
        Samples x genes.

    Returns
    -------
    Geometry
        A geometry as it is, or the Euclidean one of a matrix.
    """
    return X if isinstance(X, Geometry) else Geometry(X)


def _rounded_up(count: int, least: int) -> int:
    while least < count:
        least *= 2
    return least


def checked_batches(batches: Any, n: int) -> np.ndarray | None:
    if batches is None:
        return None
    codes = np.asarray(batches)
    if codes.shape != (n,) or codes.dtype.kind != "i":
        raise InputError("`batches` must be a whole number per sample, as Prepared.batches is.")
    return codes
