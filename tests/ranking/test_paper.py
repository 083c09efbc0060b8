import numpy as np
import pytest

from benchmarks.paper_b import PUBLISHED, gaps, rerun
from tests.shared_data import shared_path


@pytest.mark.slow
def test_semimm_reaches_the_published_accuracies_and_random_genes_do_not():
    results = {name: rerun(shared_path("data", name), ("semimm", "random")) for name in PUBLISHED}
    apart = np.abs(gaps(results, "semimm"))
    assert len(apart) == 15 and apart.max() <= 0.04 and apart.mean() <= 0.015
    swapped = {
        name: means.loc[["random"]].rename({"random": "semimm"}) for name, means in results.items()
    }
    assert np.abs(gaps(swapped, "semimm")).mean() > 0.015
