import base64

import numpy as np

from core.analysis.analysis import Analysis, Scope
from dashboard.storage.cache import Cache
from dashboard.tabs.data.quality_plots import MOST_PLOTTED, quality_figures
from tests.small_study import small_record


def test_a_large_study_fills_the_plot_of_outliers(tmp_path):
    analysis = Analysis(small_record(n_samples=6000, n_genes=120), Scope(), Cache(tmp_path))
    assert analysis.quality.table["nearest"].isna().mean() > 0.5
    traces = quality_figures(analysis)["quality-outliers"]["data"]
    drawn = np.frombuffer(b"".join(base64.b64decode(t["y"]["bdata"]) for t in traces), "f4")
    assert np.isfinite(drawn).sum() >= MOST_PLOTTED
