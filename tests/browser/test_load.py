import numpy as np
import pytest

from benchmarks import load
from dashboard.analysis import Analysis, Scope
from dashboard.storage.cache import Cache
from tests.small_study import small_record


@pytest.mark.slow
@pytest.mark.browser
def test_three_browsers_at_once(tmp_path):
    outcome = load.run(tmp_path, browsers=3, seconds=4)
    assert outcome.plots >= 9 and len(outcome.groups) >= 3
    assert (outcome.errors, outcome.crossed, outcome.lost) == ([], 0, 0)


def test_a_crossed_or_stale_plot_would_be_noticed():
    own, other = (Analysis(small_record(seed=seed), Scope(), Cache()) for seed in (1, 2))
    pixels = list(np.float32(own.embedding("lle", 9).coords[:, 0]) * -300 + 20)
    assert load.shows(own, "lle", 9, pixels)
    assert not load.shows(own, "lle", 10, pixels) and not load.shows(other, "lle", 9, pixels)
