"""The public names give one answer, in whatever form their arguments come."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal

import core
from core.groups.markers import find_markers
from core.samples.folds import merge_units

CODES = np.repeat([0, 1, 2], 12)
X = np.random.default_rng(0).normal(size=(36, 60)) + 4 * (CODES[:, None] == np.arange(60) // 15)
NAMES = [f"s{i}" for i in range(36, 0, -1)]
PARTIAL = [None if i % 6 == 0 else int(code) for i, code in enumerate(CODES)]
MEMBERS = CODES == 1

LABELS = {
    "floats with NaN": np.array(PARTIAL, float),
    "nullable series": pd.Series(PARTIAL, NAMES, "Int64"),
    "unused category": pd.Series(pd.Categorical(PARTIAL, [0, 1, 2, 3]), NAMES),
    "text array with NaN": np.array([np.nan if c is None else str(c) for c in PARTIAL]),
    "table of one column": pd.DataFrame({"class": PARTIAL}),
}


@pytest.mark.parametrize("form", LABELS)
def test_labels_in_any_form(form):
    expected = core.rank_genes(X, "semimm", PARTIAL)
    assert_frame_equal(core.rank_genes(X, "semimm", LABELS[form]), expected)
    assert not expected.equals(core.rank_genes(X, "semimm", CODES))


def test_blank_subjects_in_a_text_array_are_not_one_subject():
    assert merge_units(np.array(["a", np.nan, "a", np.nan])).tolist() == [0, 1, 0, 2]


@pytest.mark.parametrize("five", [5, 5.0, np.int64(5), (5,), range(5, 6), np.array([5.0])])
def test_one_number_or_a_collection(five):
    for run in (
        lambda value: core.kappa_sweep(core.Geometry(X), "lem", value, labels=CODES),
        lambda value: core.accuracy_by_dimension(X, CODES, "pca", value, repeats=1),
        lambda value: core.accuracy_by_gene_count(X, CODES, "t", value, repeats=1),
    ):
        assert_frame_equal(run(five), run([5]))


@pytest.mark.parametrize("setting", [{"repeats": 1.5}, {"seed": None}, {"seed": -1}])
@pytest.mark.parametrize("name", ["accuracy_by_dimension", "accuracy_by_gene_count"])
def test_unusable_numbers_are_named(name, setting):
    with pytest.raises(core.InputError, match=next(iter(setting))):
        getattr(core, name)(X, CODES, **setting)


def test_an_unusable_kappa_does_not_quietly_drop_the_graph_methods():
    with pytest.raises(core.InputError, match="κ must be"):
        core.accuracy_by_dimension(X, CODES, ["pca", "lle"], 2, kappa=0)


def test_a_matrix_serves_as_its_geometry():
    geometry, frame = core.Geometry(X), pd.DataFrame(X, NAMES)
    assert_allclose(core.embed(frame, "lem").coords, core.embed(geometry, "lem").coords, atol=1e-9)
    assert_frame_equal(core.kappa_sweep(frame, "lem", 15), core.kappa_sweep(geometry, "lem", 15))
    assert core.assess_group(frame, MEMBERS).distinct


def test_a_comparison_with_a_blank_label_is_no_member():
    members = LABELS["nullable series"] == 1
    assert members.isna().any()
    expected = core.assess_group(X, [label == 1 for label in PARTIAL])
    assert core.assess_group(X, members).p_value == expected.p_value
    assert find_markers(X, members).n_group == 10


def test_positions_are_not_taken_for_a_mask():
    with pytest.raises(core.InputError, match="True or False"):
        find_markers(X, np.arange(36))


def test_numbers_held_as_objects_can_explain_a_group():
    sheet = pd.DataFrame({"age": [None, *X[1:, 15]], "other": X[:, 59]}, NAMES, dtype=object)
    assert core.assess_group(X, pd.Series(MEMBERS, NAMES), sheet).explained_by == ("age",)


def test_a_table_in_place_of_a_path_is_refused():
    with pytest.raises(core.InputError, match="give the path"):
        core.read_study(pd.DataFrame(X))
