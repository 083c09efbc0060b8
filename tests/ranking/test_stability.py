import numpy as np
import pytest

from core import InputError
from core.ranking import Evidence, RankSettings, StandardGenes, gene_order, stability_steps
from tests.ranking.studies import planted


def stability_of_top(X, labels, method, subjects=None):
    evidence = Evidence(StandardGenes(X), labels)
    *_, shares = stability_steps(evidence, method, RankSettings(), 20, subjects, draws=15)
    assert shares.sum() == pytest.approx(20)
    return shares[gene_order(evidence, method, RankSettings())[:20]].mean()


@pytest.mark.parametrize("method", ["fisher", "semimm", "auto"])
def test_real_genes_stay_on_top_and_lucky_ones_do_not(method):
    assert stability_of_top(*planted(genes=1000, per_class=12, shift=4), method) > 0.85
    assert stability_of_top(*planted(genes=1000, per_class=12, shift=0), method) < 0.55


def test_aliquots_do_not_make_noise_look_stable():
    X, labels = planted(n=12, genes=1000, shift=0)
    X = X.repeat(8, axis=0) + np.random.default_rng(1).normal(scale=0.3, size=(96, 1000))
    by_subject = stability_of_top(X, labels.repeat(8), "fisher", np.arange(12).repeat(8))
    assert by_subject < 0.45 < 0.65 < stability_of_top(X, labels.repeat(8), "fisher")


@pytest.mark.parametrize(("method", "per_class"), [("laplacian", 6), ("semimm", 2)])
def test_no_figure_where_resampling_could_change_nothing(method, per_class):
    with pytest.raises(InputError, match=r"esampling|needs a class with three"):
        stability_of_top(*planted(per_class=per_class), method)
