"""The tests and the running score, against limma, SciPy and plain loops."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from anndata import AnnData
from numpy.testing import assert_allclose
from scipy import sparse, stats

from core.pathways.running import leading_genes, running_score
from core.stats.inference import false_discovery_rate
from tests.pathways.simulated import MODULES, analysis_of, modular

FIXTURES = Path(__file__).parent / "fixtures"


def test_camera_matches_limma():
    inputs = pd.read_csv(FIXTURES / "camera_inputs.csv.gz", index_col=0)
    answers = pd.read_csv(FIXTURES / "camera_answers.csv", index_col=0)
    study = AnnData(inputs.iloc[:, 2:], inputs.iloc[:, :2])
    analysis = analysis_of(study, answers["genes"].str.split().to_dict(), label="class")

    def tested(*covariates):
        found = analysis.differences(level="b", covariates=covariates)
        return analysis.pathways(found).table.set_index("set").loc[answers.index]

    ours = tested("age")
    assert_allclose(ours["camera_p"], answers["PValue"], rtol=1e-6)
    assert ours["size"].tolist() == answers["NGenes"].tolist()
    assert (ours["direction"] == "higher").tolist() == (answers["Direction"] == "Up").tolist()
    assert not np.allclose(tested()["camera_p"], answers["PValue"], rtol=0.01)


def test_the_second_test_is_a_t_test_of_the_sets_score():
    study = modular(shift=0.7)
    table = analysis_of(study).pathways("a").table.set_index("set")
    z = pd.DataFrame(stats.zscore(study.X), columns=study.var_names)
    for name, genes in MODULES.items():
        score = z[genes].mean(axis=1) - z.drop(columns=genes).mean(axis=1)
        result = stats.ttest_ind(score[:10], score[10:])
        agrees = result.statistic * table.loc[name, "shift"] > 0
        assert table.loc[name, "samples_p"] == pytest.approx(result.pvalue if agrees else 1, 1e-4)


@pytest.mark.parametrize("n", [6, 20])
def test_correlated_genes_deceive_camera_alone_but_not_both_tests(n):
    runs = [
        analysis_of(modular(seed, n, together=1)).pathways("a", None, "Own") for seed in range(40)
    ]
    by_camera = [false_discovery_rate(run.sets["camera_p"].to_numpy()).min() < 0.05 for run in runs]
    assert sum(by_camera) > 30
    # More than 5 of 40 has a chance of 1.4% at a true rate of 5%.
    assert sum(run.sets["stands_out"].any() for run in runs) <= 5


@pytest.mark.parametrize("seed", range(5))
def test_leading_genes_end_at_the_peak_of_the_running_score(seed):
    rng = np.random.default_rng(seed)
    z = np.sort(rng.normal(size=80))[::-1]
    inside = rng.random((30, 80)) < rng.uniform(0.1, 0.6, (30, 1))
    higher = rng.random(30) < 0.5
    found = leading_genes(sparse.csr_array(inside), z, higher).toarray()
    for own, up, leading in zip(inside, higher, found, strict=True):
        steps = [
            abs(v) / abs(z[own]).sum() if on else -1 / (~own).sum()
            for v, on in zip(z, own, strict=True)
        ]
        score = np.cumsum(steps)
        assert_allclose(running_score(np.flatnonzero(own), z), score, atol=1e-7)
        genes = np.flatnonzero(own)
        peak = genes[score[genes].argmax() if up else np.r_[0, score][genes].argmin()]
        assert (
            np.flatnonzero(leading).tolist()
            == genes[genes <= peak if up else genes >= peak].tolist()
        )


def test_three_samples_against_many_are_not_trusted_like_many(monkeypatch):
    study = modular(n=200, together=0)
    study.X[:, :400] += np.repeat(np.random.default_rng(0).exponential(size=(200, 20)), 20, axis=1)
    trios = [np.arange(200) // 3 == run for run in range(60)]

    def false_reports():
        analysis = analysis_of(study)
        return sum(bool(analysis.pathways(trio, None, "Own").line) for trio in trios)

    assert false_reports() <= 3
    monkeypatch.setattr("core.pathways.set_tests.SCORE_KURTOSIS", 1e-9)
    assert false_reports() > 6
