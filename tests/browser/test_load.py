import numpy as np
import pytest

from benchmarks import load
from benchmarks.load_users import Plot
from core.analysis.analysis import Analysis, Scope
from core.analysis.record import Group
from dashboard.storage.cache import Cache
from tests.small_study import small_record


@pytest.mark.slow
@pytest.mark.parametrize(
    "kind, users", [pytest.param("browsers", 3, marks=pytest.mark.browser), ("scripts", 10)]
)
def test_users_at_once(tmp_path, kind, users):
    outcome = load.run(tmp_path, kind, users, seconds=4)
    assert outcome.plots >= 3 * users and outcome.groups >= users
    assert (outcome.errors, outcome.crossed, outcome.lost) == ([], 0, 0)


def test_a_crossed_or_stale_plot_and_a_lost_or_altered_group_would_be_noticed():
    own, other = (Analysis(small_record(seed=seed), Scope(), Cache()) for seed in (1, 2))
    own.record.groups.extend([Group("kept", ["S01", "S02"]), Group("altered", ["S01"])])
    pixels = list(np.float32(own.embedding("lle", 9).coords[:, 0]) * -300 + 20)
    visit = load.Visit(
        [Plot("lle", 9, pixels), Plot("lle", 10, pixels)],
        {name: [0, 1] for name in ("kept", "altered", "lost")},
    )
    load.check(own, visit, found := load.Outcome())
    assert (found.crossed, found.lost) == (1, 2)
    load.check(other, visit, found := load.Outcome())
    assert (found.crossed, found.lost) == (2, 3)
