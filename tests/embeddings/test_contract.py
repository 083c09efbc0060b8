"""What every method promises, on both strategies."""

import itertools
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist, pdist

from benchmarks.common import axis_agreement
from core import Geometry, InputError, embed
from core.embeddings import METHODS, fit_embedding
from tests.embeddings.shapes import assert_same_picture, distant_sheets, study

pytestmark = pytest.mark.parametrize("exact", [True, False], ids=["exact", "large"])


# UMAP compiles itself on first use.
@pytest.fixture(params=[pytest.param(m, marks=[pytest.mark.slow] * (m == "umap")) for m in METHODS])
def method(request):
    if not METHODS[request.param].available:
        pytest.skip(METHODS[request.param].unavailable_reason)
    return METHODS[request.param]


@pytest.fixture
def draw(method, exact):
    def draw(X, labels, metric="euclidean", **settings):
        result = embed(Geometry(X, metric, exact=exact), method.name, labels=labels, **settings)
        assert result.coords.shape == (X.shape[0], settings.get("dims", 3))
        assert len(result.axis_names) == result.coords.shape[1]
        assert np.isfinite(result.coords).all()
        return result

    return draw


@pytest.mark.parametrize("metric", ["euclidean", "correlation"])
def test_repeats_exactly_and_leaves_the_input_alone(draw, metric):
    X, labels = study()
    X.flags.writeable = False
    first = draw(X, labels, metric).coords
    assert np.array_equal(first, draw(X.copy(), labels, metric).coords)
    assert (first.std(axis=0) > 0).all()
    assert not np.allclose(first, draw(study(seed=1)[0], labels, metric).coords)


def tied_distances():
    X = np.unique(np.random.default_rng(0).integers(0, 2, size=(60, 9)), axis=0)
    return X, (X[:, :3].sum(axis=1) > 1).astype(int)


def symmetric_grid():
    X = np.array(list(itertools.product(range(6), repeat=2)), float)
    return X, (X[:, 0] > 2).astype(int)


def with_copies():
    X, labels = study()
    rows = np.r_[np.arange(48), 0, 0, 7]
    return X[rows], labels[rows]


def in_pieces():
    return distant_sheets(distance=30)[:2]


@pytest.mark.parametrize("make", [study, tied_distances, symmetric_grid, with_copies, in_pieces])
def test_sample_order_does_not_matter(draw, make):
    X, labels = make()
    order = np.random.default_rng(1).permutation(len(X))
    shuffled = draw(X[order], labels[order], kappa=6).coords
    assert_same_picture(shuffled, draw(X, labels, kappa=6).coords[order])


def test_six_identical_samples_overlap_and_are_reported(draw, method, exact):
    X, labels = study()
    X[:6], labels[:6] = X[0], "a"
    result = draw(X, labels, kappa=5)
    assert np.ptp(result.coords[:6], axis=0).max() <= 1e-9 * np.ptp(result.coords)
    assert (result.coords[6:].std(axis=0) > 1e-3 * np.ptp(result.coords)).all()
    if exact or method.uses_kappa:
        assert any("6 samples are exact duplicates" in note for note in result.notes)


def test_all_samples_identical(draw):
    result = draw(np.full((12, 5), 0.1), np.arange(12) % 2)
    assert not result.coords.any()


@pytest.mark.parametrize(("count", "distance"), [(2, 1e4), (5, 10)])
def test_distant_groups_stay_apart(draw, method, count, distance):
    X, group, along = distant_sheets(count, distance=distance)
    result = draw(X, group, kappa=6)
    between = cdist(result.coords, result.coords) + np.diag(np.full(len(X), np.inf))
    assert (group[between.argmin(axis=1)] == group).all()
    if method.name not in ("isomap", "lle", "lem"):
        return
    assert result.pieces == count
    assert any(f"{count} pieces" in note for note in result.notes)
    for piece in range(count):
        inside, outside = result.coords[group == piece], result.coords[group != piece]
        assert cdist(inside[:, :2], outside[:, :2]).min() > pdist(inside).max()
        assert pdist(inside).max() > 0.04 * pdist(result.coords).max()
        alone = draw(X[group == piece], None, kappa=6).coords
        assert axis_agreement(inside[:, :2], alone[:, :2]).min() > 0.999
        assert abs(np.corrcoef(inside[:, 0], along[group == piece])[0, 1]) > 0.9


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_an_offset_of_ten_million_changes_nothing(draw, dtype):
    X, labels = study()
    whole = np.round(X * 10)  # which float32 holds exactly, even with the offset
    moved = draw((whole + 1e7).astype(dtype), labels).coords
    assert_same_picture(moved, draw(whole.astype(dtype), labels).coords)


def test_constant_genes_change_nothing(draw):
    X, labels = study()
    padded = np.hstack([np.zeros((len(X), 20)), X, np.full((len(X), 20), 7.3)])
    assert_same_picture(draw(padded, labels).coords, draw(X, labels).coords)


@pytest.mark.parametrize("metric", ["euclidean", "correlation"])
def test_sparse_input_gives_the_same_picture(draw, metric):
    X, labels = study()
    X = np.maximum(X, 0)
    thin = draw(sparse.csc_matrix(X), labels, metric).coords
    assert_same_picture(thin, draw(X, labels, metric).coords)


@pytest.mark.parametrize("kappa", [8, 10, 1000])
def test_kappa_at_or_past_the_sample_count_is_lowered_visibly(draw, method, kappa):
    X, labels = study(8)
    result = draw(X, labels, kappa=kappa)
    largest = {"tsne": 3, "umap": 6}.get(method.name, 7)
    assert result.kappa == (largest if method.uses_kappa else None)
    assert any("κ was lowered" in note for note in result.notes) == method.uses_kappa
    assert_same_picture(draw(X[::-1], labels[::-1], kappa=kappa).coords[::-1], result.coords)


@pytest.mark.parametrize("n", [2, 3, 4])
def test_very_few_samples(draw, n):
    result = draw(study(n)[0], ["a", "b", "a", "b"][:n])
    assert pdist(result.coords).min() > 0


@pytest.mark.parametrize("kappa", [1, 2])
def test_very_few_neighbours(draw, kappa):
    assert draw(*study(), kappa=kappa).coords.std(axis=0).min() > 0


def test_axes_past_the_rank_are_zero_and_reported(draw):
    X, labels = study(6)
    result = draw(X, labels, dims=9)
    assert not result.coords[:, 5:].any()
    assert any("of the 9 axes" in note for note in result.notes)
    draw(X[:, :1], labels)


def test_unlabelled_samples_are_placed(draw):
    X, labels = study()
    labels[24:36], labels[36:] = None, np.nan
    assert draw(X, labels).coords[24:].std(axis=0).min() > 0


@pytest.mark.parametrize("labels", [None, ["a"] * 48, ["a"] + [None] * 47])
def test_too_few_classes_matter_only_where_labels_do(draw, method, labels):
    X, true_labels = study()
    if method.uses_labels:
        with pytest.raises(InputError, match="at least two classes"):
            draw(X, labels)
    else:
        assert np.array_equal(draw(X, labels).coords, draw(X, true_labels).coords)


@pytest.mark.parametrize("make", [study, in_pieces])
def test_fewer_axes_are_the_first_of_more(method, exact, make):
    if not method.nested:
        pytest.skip("each number of axes is its own optimisation")
    X, labels = make()
    few, many = (fit_embedding(Geometry(X, exact=exact), method.name, d, 6, labels) for d in (2, 7))
    assert_same_picture(few.coords, many.coords[:, :2])


def test_threads_can_share_a_geometry(draw, method, exact):
    X, labels = study()
    shared = Geometry(X, exact=exact)
    with ThreadPoolExecutor(3) as pool:
        results = list(pool.map(lambda _: embed(shared, method.name, labels=labels), range(3)))
    assert all(np.array_equal(result.coords, draw(X, labels).coords) for result in results)
