"""Layouts of real programs that are easily misread, against their known readings."""

import json

import numpy as np
import pytest
from scipy import sparse

from core import read_study
from core.reading import AmbiguousInput
from tests.shared_data import shared_path

FOLDER = shared_path("failing")
CASES = {
    case["case"]: case
    for case in json.loads((FOLDER / "expected.json").read_text())
    if "survival" not in case
}


def read(case, together=False, **options):
    paths = [case.get(part) and FOLDER / case[part] for part in ("matrix", "annotations", "genes")]
    if together:
        return read_study(FOLDER / case["case"], **options)
    return read_study(paths[0], paths[1], genes=paths[2], **options)


@pytest.mark.parametrize("together", [False, True])
@pytest.mark.parametrize("name", [name for name in CASES if not CASES[name].get("must_ask")])
def test_layout(name, together):
    case, options = CASES[name], {}
    if case.get("may_ask"):
        with pytest.raises(AmbiguousInput) as asked:
            read(case, together)
        options = asked.value.choices[0].options
    study = read(case, together, **options)
    X = study.X.toarray() if sparse.issparse(study.X) else study.X
    found = {
        "n_samples": study.n_obs,
        "n_features": study.n_vars,
        "total": pytest.approx(np.nansum(X, dtype=float), rel=1e-5),
        "first_symbol": study.var["symbol"].iloc[0] if "symbol" in study.var else None,
    }
    assert {key: found[key] for key in found if key in case} == {
        key: case[key] for key in found if key in case
    }
    sizes = [sorted(study.obs[column].value_counts()) for column in study.obs]
    assert "class_sizes" not in case or case["class_sizes"] in sizes
    json.dumps(study.uns["reading"], allow_nan=False)


def test_class_codes_that_programs_read_differently_are_asked_about():
    case = CASES["cls_first_code_not_lowest"]
    with pytest.raises(AmbiguousInput) as asked:
        read(case)
    firsts = {c.label: read(case, **c.options).obs["class"].iloc[0] for c in asked.value.choices}
    assert firsts == {
        "1 is normal, as in GenePattern": "normal",
        "1 is tumour, as in GSEA": "tumour",
    }
