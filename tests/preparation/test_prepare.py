import json
import tracemalloc
from dataclasses import asdict, replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from scipy import sparse, stats

from core.common.errors import InputError
from core.preparation import AS_IN_FILE, Recipe, cleaning, default_recipe, prepare
from core.preparation.recipe import FILLS, NORMALISATIONS, UNITS
from tests.preparation.simulated import cells, counts, log_levels, per_total, proteins, study_of

LOG_CPM = Recipe(normalise="total", log=True, offset=1)


def test_counts_per_million_by_the_textbook():
    X = counts(np.geomspace(1e5, 1e6, 12))
    prepared = prepare(study_of(X), LOG_CPM)
    np.testing.assert_allclose(prepared.values, np.log2(1 + per_total(X, 1e6))[:, prepared.genes])
    np.testing.assert_allclose(prepared.depth, X.sum(axis=1))


def test_gaps_do_not_count_as_lost_depth():
    X = np.outer([1.0, 2, 4, 8], np.arange(1, 21))
    X[0, 10:] = np.nan
    values = prepare(study_of(X), Recipe(normalise="total", depth=210)).values
    np.testing.assert_allclose(values[:, :10], np.tile(np.arange(1, 11), (4, 1)), rtol=0.2)


@pytest.mark.parametrize("linear", [False, True])
def test_equal_medians_remove_brightness(linear):
    X = log_levels(noise=0.1) + np.linspace(-2, 2, 40)[:, None]
    recipe = Recipe(normalise="median", log=linear)
    assert np.ptp(prepare(study_of(2**X if linear else X), recipe).values.mean(axis=1)) < 0.05


def test_filter_and_scaling_touch_only_the_pictures():
    X = log_levels() * np.random.default_rng(2).uniform(0.5, 1.5, 1000)
    prepared = prepare(study_of(X), Recipe(variable_genes=50, standardise=True))
    top = np.sort(np.argsort(X.var(axis=0))[-50:])
    np.testing.assert_array_equal(prepared.variable, top)
    np.testing.assert_array_equal(prepared.values, X)
    np.testing.assert_allclose(prepared.embedding_input, stats.zscore(X[:, top]))


def test_scaling_leaves_a_constant_gene_at_zero():
    X = log_levels() + 1e7
    X[:, 0] = 0.1
    scaled = prepare(study_of(X), Recipe(standardise=True)).embedding_input
    assert not scaled[:, 0].any()
    np.testing.assert_allclose(scaled[:, 1:].std(axis=0), 1)


def test_blanks_are_dropped_or_filled_and_counted():
    X = log_levels(n=20, genes=100)
    X[np.random.default_rng(0).random(X.shape) < 0.4] = np.nan
    X[:, 5], X[:, 6], X[3] = np.nan, 0, np.nan
    prepared = prepare(study_of(X))
    assert prepared.values.shape == (19, 98)
    assert 3 not in prepared.samples and not {5, 6} & set(prepared.genes)
    assert np.isfinite(prepared.values).all()
    filled = np.isnan(X[prepared.samples][:, prepared.genes]).sum()
    notes = " ".join(prepared.notes)
    for part in (
        "1 sample with no values: S3",
        "1 gene with no",
        "1 gene with zeros",
        f"{filled} ",
    ):
        assert part in notes


@pytest.mark.parametrize("layout", [sparse.csr_matrix, sparse.csc_matrix, sparse.csr_array])
@pytest.mark.parametrize("standardise", [False, True])
def test_sparse_stays_sparse_and_equals_dense(layout, standardise):
    X = cells().toarray().astype(float)
    X[7] = 0
    recipe = replace(LOG_CPM, variable_genes=200, standardise=standardise)
    thin, full = prepare(study_of(layout(X)), recipe), prepare(study_of(X), recipe)
    assert sparse.issparse(thin.values) and sparse.issparse(thin.embedding_input)
    assert thin.notes == full.notes and len(thin.samples) == len(X) - 1
    np.testing.assert_allclose(thin.values.toarray(), full.values)
    pictured = [M - M.mean(axis=0) for M in (thin.embedding_input.toarray(), full.embedding_input)]
    np.testing.assert_allclose(*pictured, atol=1e-9)


def test_a_large_sparse_study_is_never_made_dense():
    X = sparse.random(20_000, 20_000, 0.002, "csr", np.float32, rng=np.random.default_rng(0))
    X.data = np.ceil(5 * X.data)
    study = study_of(X)
    tracemalloc.start()
    prepared = prepare(study)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert prepared.embedding_input.shape == (20_000, 2000)
    assert peak < X.shape[0] * X.shape[1] * 4 / 20


@pytest.mark.parametrize("make", [cells, proteins, lambda: counts(np.full(8, 1e5))])
def test_the_study_is_never_changed(make):
    study = study_of(make())
    study.obs["batch"] = np.arange(study.n_obs) % 2
    (study.X.data if sparse.issparse(study.X) else study.X).flags.writeable = False
    before = study.copy()
    for recipe in (AS_IN_FILE, replace(default_recipe(study), batch="batch", standardise=True)):
        prepare(study, recipe)
    np.testing.assert_array_equal(*(sparse.csr_matrix(s.X).data for s in (study, before)))
    assert study.obs.equals(before.obs)


@pytest.mark.parametrize(
    ("X", "recipe", "reason"),
    [
        (log_levels() - 7, Recipe(log=True), "Set a floor"),
        (cells(), Recipe(log=True), "add 1 before the log"),
        (log_levels() - 7, LOG_CPM, "include negative"),
        (cells(), Recipe(normalise="median"), "mostly zero"),
        (log_levels(), Recipe(batch="plate"), "no column plate"),
        (np.full((4, 20), np.nan), None, "two samples need values"),
        (np.zeros((4, 20)), None, "two samples need values"),
        (np.ones((1, 20)), None, "two samples need values"),
        (np.ones((0, 20)), None, "no samples"),
        (np.array([[1, 2], [3, np.inf]]), None, "in S1 is infinite"),
    ],
)
def test_an_impossible_recipe_gives_its_reason(X, recipe, reason):
    with pytest.raises(InputError, match=reason):
        prepare(study_of(X), recipe)


def test_a_step_that_fills_a_large_sparse_matrix_is_refused(monkeypatch):
    monkeypatch.setattr(cleaning, "MOST_DENSE_CELLS", 1000)
    with pytest.raises(InputError, match="A floor would fill in every zero"):
        prepare(study_of(cells()), Recipe(floor=1.0))


@pytest.mark.parametrize(
    "setting",
    [{"fill": "x"}, {"depth": 0}, {"offset": -1}, {"floor": np.nan}, {"variable_genes": 1.5}],
)
def test_a_senseless_setting_is_refused(setting):
    with pytest.raises(InputError, match="must be"):
        Recipe(**setting)


def test_a_recipe_survives_json_and_reads_as_its_steps():
    recipe = default_recipe(study_of(counts(np.full(8, 4e6))))
    assert Recipe(**json.loads(json.dumps(asdict(recipe)))) == recipe
    assert "depth of 1,000,000" in recipe.describe()[0]
    assert recipe.describe()[1] == "Values become log2(x + 1)."
    assert AS_IN_FILE.describe()[0] == "Values are used as in the file."


AWKWARD = st.sampled_from([0, 0, np.nan, 1, 2, -3, 0.25, 700, 1e9])
MATRICES = arrays(float, array_shapes(min_dims=2, max_dims=2, max_side=14), elements=AWKWARD)
RECIPES = st.builds(
    Recipe,
    unit=st.sampled_from(list(UNITS)),
    zero_is_missing=st.booleans(),
    normalise=st.sampled_from(list(NORMALISATIONS)),
    floor=st.sampled_from([None, 1.0]),
    log=st.booleans(),
    offset=st.sampled_from([0.0, 1.0]),
    fill=st.sampled_from(list(FILLS)),
    variable_genes=st.sampled_from([None, 3]),
    standardise=st.booleans(),
)


@settings(max_examples=400, derandomize=True, deadline=None)
@given(MATRICES, st.none() | RECIPES, st.booleans(), st.booleans())
def test_any_matrix_gives_finite_values_or_a_reason(X, recipe, thin, positive):
    X = np.abs(X) if positive else X
    try:
        prepared = prepare(study_of(sparse.csr_matrix(X) if thin else X), recipe)
    except InputError as error:
        assert recipe is not None or "two samples" in str(error)
        return
    for result in (prepared.values, prepared.embedding_input):
        assert np.isfinite(sparse.csr_matrix(result).data).all()
        assert result.shape[0] == len(prepared.samples)
