import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.common.errors import InputError
from core.samples.folds import (
    NO_FOLD,
    merge_units,
    stratified_folds,
    stratified_split,
    stratified_subsample,
)


def test_units_chain_across_groupings_and_blanks_link_nothing():
    subjects = pd.Series(["a", "a", None, "b", "", pd.NA, "b"])
    units = merge_units(subjects, None, [0, 1, 1, 2, 3, 4, 5])
    assert units.tolist() == [0, 0, 0, 1, 2, 3, 1]
    assert merge_units(None) is None
    with pytest.raises(InputError, match="one entry per sample"):
        merge_units([1, 2], [1, 2, 3])


def test_a_split_takes_its_share_of_each_class_and_tests_a_class_of_two():
    codes = np.repeat([0, 1, 2, 3, -1], [30, 9, 2, 1, 5])
    train, test = stratified_split(codes, None, 1 / 3, np.random.default_rng(0))
    assert np.bincount(codes[train]).tolist() == [10, 3, 1, 1]
    assert np.bincount(codes[test]).tolist() == [20, 6, 1]


def test_a_subsample_keeps_rare_classes_then_labels_then_the_rest():
    codes = np.repeat([0, 1, -1], [200, 4, 300])
    assert np.bincount(codes[stratified_subsample(codes, 20, 5, 0)]).tolist() == [16, 4]
    assert np.bincount(codes[stratified_subsample(codes, 210, 5, 0)] + 1).tolist() == [6, 200, 4]


def test_folds_are_even_within_each_class():
    codes = np.repeat([0, 1], [12, 6])
    table = pd.crosstab(codes, stratified_folds(codes, None, 3, seed=1))
    assert table.to_numpy().tolist() == [[4, 4, 4], [2, 2, 2]]


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.tuples(st.integers(-1, 3), st.integers(0, 9)), min_size=1, max_size=40))
def test_no_unit_is_ever_divided(rows):
    codes, units = np.array(rows).T
    train, test = stratified_split(codes, units, 1 / 3, np.random.default_rng(0))
    assert not set(units[train]) & set(units[test])
    assert sorted([*train, *test]) == np.flatnonzero(codes >= 0).tolist()
    folds = stratified_folds(codes, units, 3, seed=0)
    assert np.array_equal(folds == NO_FOLD, codes < 0)
    assert all(len(set(folds[(units == unit) & (codes >= 0)])) <= 1 for unit in units)
