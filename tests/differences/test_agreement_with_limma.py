"""Designs against the answers of limma 3.54 and edgeR 3.40, from fixtures/make_limma.R."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from anndata import AnnData
from numpy.testing import assert_allclose

import core

FIXTURES = Path(__file__).parent / "fixtures"
INPUTS = pd.read_csv(FIXTURES / "limma_inputs.csv.gz", index_col=0)
ANSWERS = pd.read_csv(FIXTURES / "limma_answers.csv.gz").groupby(["data", "method", "design"])
DESIGNS = {
    "plain": {},
    "adjusted": {"covariates": ["centre", "age", "sex"]},
    "paired": {"subjects": "couple", "covariates": ["age"]},
    "slope": {"column": "age", "covariates": ["centre"]},
    "interaction": {"covariates": ["age"], "interaction": "sex"},
    "classes": {"column": "three", "covariates": ["sex"]},
}


def analysis_of(data):
    study = AnnData(INPUTS.filter(like=f"{data}.").to_numpy(float), INPUTS.iloc[:, :6].copy())
    recipe = {} if data == "counts" else {"recipe": core.Recipe(unit="log2")}
    return core.Analysis(study, label="class", **recipe)


@pytest.mark.parametrize("case", ANSWERS.groups, ids="-".join)
def test_limma_trend_and_voom(case):
    data, method, design = case
    expected = ANSWERS.get_group(case).set_index("gene")
    found = analysis_of(data).differences(method=method, **DESIGNS[design])
    table = found.table.rename(columns={"t": "statistic", "f": "statistic"})
    for column in ["statistic", "p_value", "fdr", *["difference", "ci_low"] * found.signed]:
        assert_allclose(table.loc[expected.index, column], expected[column], 1e-6, err_msg=column)
    assert table.iloc[::5].drop(expected.index, errors="ignore")["p_value"].isna().all()


def test_counts_get_voom_unasked_and_the_methods_differ():
    counts, logs = analysis_of("counts"), analysis_of("logs")
    assert (counts.differences().method, logs.differences().method) == ("voom", "limma")
    for analysis in (counts, logs):
        usual, trend = (analysis.differences(method=m).table["t"] for m in ("auto", "trend"))
        assert np.abs(usual - trend).max() > 0.05
    with pytest.raises(core.InputError, match="needs read counts"):
        logs.differences(method="voom")
