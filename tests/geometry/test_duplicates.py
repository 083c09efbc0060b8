import numpy as np
import pytest
from sklearn.datasets import make_swiss_roll
from sklearn.metrics import adjusted_rand_score

from core import Geometry
from tests.embeddings.shapes import study


def noise(*shape, seed=0):
    return np.random.default_rng(seed).normal(size=shape)


@pytest.mark.parametrize("exact", [True, False])
@pytest.mark.parametrize("metric", ["euclidean", "correlation"])
@pytest.mark.parametrize("aliquots", [2, 3, 5])
def test_aliquots_are_grouped_even_when_every_sample_has_them(exact, metric, aliquots):
    subjects = np.arange(30).repeat(aliquots)
    X = noise(30, 400)[subjects] + 0.3 * noise(len(subjects), 400, seed=1)
    assert adjusted_rand_score(Geometry(X, metric, exact=exact).near_duplicates(), subjects) == 1


def test_any_number_of_exact_copies_is_one_group():
    X = study(90)[0]
    X[:40] = X[0]
    geometry, truth = Geometry(X), np.maximum(np.arange(90), 39)
    assert adjusted_rand_score(geometry.identical(), truth) == 1
    assert adjusted_rand_score(geometry.near_duplicates(), truth) == 1


def far_small_group():
    X = noise(60, 400)
    X[:4] += 5
    return X


@pytest.mark.parametrize(
    "X",
    [
        noise(60, 400),
        noise(200, 3),
        study()[0],
        make_swiss_roll(800, random_state=0)[0],
        far_small_group(),
    ],
    ids=["noise", "few genes", "classes", "sheet", "far small group"],
)
def test_ordinary_neighbours_are_not_replicates(X):
    assert len(set(Geometry(X).near_duplicates())) == len(X)
