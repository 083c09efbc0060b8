"""A score recovers a simulated position along a gradient, and noise gets none."""

import numpy as np
import pandas as pd
import pytest
from anndata import AnnData
from scipy import sparse
from scipy.stats import spearmanr

import core
from core import Geometry, InputError
from core.groups.gradient_score import follow_trend, gene_correlations

N, GENES = 80, 400


def simulated(shape, seed=0):
    """The values, and each sample's hidden position from 0 to 1."""
    rng = np.random.default_rng(seed)
    position = rng.permutation(np.linspace(0, 1, N))
    angle = 1.5 * np.pi * position
    latent = {
        "line": [3 * position],
        "arc": [np.cos(angle), np.sin(angle)],
        "sheet": [3 * position, 2 * rng.random(N)],
        "noise": [0 * position],
    }[shape]
    signal = np.transpose(latent) @ rng.standard_normal((len(latent), GENES))
    return 8 + 0.7 * signal + rng.standard_normal((N, GENES)), position


def arc_study():
    """Two of its genes follow the hidden position exactly."""
    X, position = simulated("arc")
    X[:, 0], X[:, 1] = 6 + 4 * position, 10 - 4 * position
    samples = pd.DataFrame(index=[f"s{number}" for number in range(N)])
    genes = pd.DataFrame(index=["UP", "DOWN", *(f"g{number}" for number in range(2, GENES))])
    return AnnData(X, samples, genes), position


@pytest.mark.parametrize("shape", ["line", "arc", "sheet"])
@pytest.mark.parametrize("end", [1, -1])
def test_the_score_follows_the_hidden_position(shape, end):
    X, position = simulated(shape)
    members = end * (position - 0.5) > 0.25
    trend = follow_trend(Geometry(X), members)
    assert end * spearmanr(trend.places, position)[0] > 0.95
    assert trend.curved == (shape == "arc")
    medians = np.median(trend.places[~members]), np.median(trend.places[members])
    assert medians == pytest.approx((0, 1))


def test_no_straight_axis_follows_the_arc():
    X, position = simulated("arc")
    straight = X @ (X[position > 0.75].mean(axis=0) - X.mean(axis=0))
    assert spearmanr(straight, position)[0] < 0.9


@pytest.mark.parametrize("seed", range(5))
def test_noise_and_a_random_selection_get_no_score(seed):
    noise = Geometry(simulated("noise", seed)[0])
    axis = noise.principal(1)[0][:, 0]
    real = Geometry(simulated("arc", seed)[0])
    for geometry, members in [(noise, axis > np.quantile(axis, 0.75)), (real, np.arange(N) < 20)]:
        with pytest.raises(InputError, match="no trend"):
            follow_trend(geometry, members)


def test_three_clusters_are_no_curve():
    codes, rng = np.arange(N) % 3, np.random.default_rng(0)
    X = rng.standard_normal((N, GENES)) + rng.standard_normal((3, GENES))[codes]
    assert not any(follow_trend(Geometry(X), codes == code).curved for code in range(3))


def test_correlations_match_pandas_on_measured_values():
    X, score = simulated("line")
    X[np.random.default_rng(0).random(X.shape) < 0.2] = np.nan
    X[:, 0], X[20:, 1], score[:5] = 0.1, np.nan, np.nan
    found, counts = gene_correlations(X, score)
    assert np.isnan(found[:2]).all()
    np.testing.assert_allclose(found[2:], pd.DataFrame(X[:, 2:]).corrwith(pd.Series(score)))
    np.testing.assert_array_equal(counts, np.isfinite(X[5:]).sum(axis=0))
    zeros = np.nan_to_num(X)
    np.testing.assert_allclose(
        gene_correlations(sparse.csr_array(zeros), score)[0], gene_correlations(zeros, score)[0]
    )


def test_a_kept_score_gives_its_genes_and_explains_nothing():
    study, position = arc_study()
    analysis = core.Analysis(study, excluded=["s0"])
    members = position[1:] > 0.75
    score = analysis.gradient_score(members)
    kept = analysis.with_column("Score", score.values, score.derivation)
    genes = kept.score_genes("Score")
    assert genes[:2].set_index("name")["direction"].to_dict() == {"UP": "rises", "DOWN": "falls"}
    assert genes.equals(analysis.score_genes(score)) and "p_value" not in genes
    assert np.isnan(kept.record.study.obs["Score"]["s0"])
    assert "Score" not in kept.verdict(members).explained_by
    assert (
        "Score" in core.Analysis(kept.record.study, excluded=["s0"]).verdict(members).explained_by
    )
