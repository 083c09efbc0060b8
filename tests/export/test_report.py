import re
from html import escape, unescape
from importlib.metadata import version

import anndata
import numpy as np
import pytest

from dashboard.analysis import Analysis, Scope
from dashboard.export import report
from dashboard.selection import findings
from dashboard.selection.sides import class_side
from dashboard.storage.cache import Cache
from dashboard.storage.record import Record
from tests.export.hostile import CLASS, COLUMN, MARKUP

QUICK = {"compare-to": 3, "compare-repeats": 3}


def body(analysis, view, selection=None):
    *steps, last = report.steps(analysis, view | QUICK, selection)
    shares = [step.share for step in steps]
    assert shares == sorted(shares)
    return last.result


def test_it_tells_of_the_real_settings_and_findings(analysis):
    view = {"method": "lle", "kappa": 7, "genes-method": "semimm", "genes-lam": 0.25}
    page = body(analysis, view, {"mask": analysis.mask_text(np.arange(39) < 9)})
    methods = unescape(re.search('class="report-methods">(.*?)</p>', page).group(1))
    settings = [
        "κ = 7",
        "λ = 0.25",
        "3 stratified splits",
        "“subject”",
        "excluded S40",
        "300 genes",
    ]
    for told in [
        *settings,
        version("eigenscope"),
        np.__version__,
        *analysis.record.recipe.describe(),
    ]:
        assert told in methods
    verdict = findings.verdict(analysis, class_side(analysis, COLUMN, CLASS))
    for shown in (verdict.headline, analysis.record.matrix_hash, "Selected: 9 samples", MARKUP):
        assert escape(shown) in page
    assert not re.search("<(img|script|button)", page)


@pytest.mark.parametrize("shape", [(3, 2), (12, 50)])
def test_a_study_too_small_or_unlabelled_still_gets_a_report_that_claims_no_more(shape):
    record = Record.of(anndata.AnnData(np.random.default_rng(0).normal(size=shape)), "Noise")
    page = body(Analysis(record, Scope(record.id), Cache()), {"method": "lda"})
    assert "needs at least two classes" in page and "data-figure" in page
    assert not re.search("SVM|LDA", re.search('class="report-methods">(.*?)</p>', page).group(1))
