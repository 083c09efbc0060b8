from dataclasses import replace

import numpy as np

from core.analysis.analysis import Analysis, Scope
from core.analysis.record import Record
from dashboard.storage.cache import Cache
from tests.preparation.simulated import log_levels, study_of


def test_a_subset_inside_one_batch_goes_uncorrected_and_says_so(tmp_path):
    record = Record.of(study_of(log_levels(), batch=np.repeat(["A", "B"], 20)), "study")
    record = replace(record, recipe=replace(record.recipe, batch="batch"))
    whole = Analysis(record, Scope(), Cache(tmp_path))
    part = whole.changed(subset=["batch", "A"]).prepared
    assert not np.array_equal(whole.prepared.values, record.study.X)
    np.testing.assert_array_equal(part.values, record.study.X[:20])
    assert "not corrected in these samples" in part.notes[-1]
