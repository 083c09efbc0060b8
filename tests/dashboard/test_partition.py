"""The user's cut, names and edits, laid over a tree that is given and not searched for."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from anndata import AnnData

import core
from core.analysis.record import Record
from core.analysis.refitting import Refit
from core.analysis.subtype_choices import SubtypeChoices
from core.analysis.subtype_edits import merging, moving, renaming
from core.analysis.subtypes import kept_columns, partition_of
from core.groups import Verdict
from core.subtypes import Split, Subtypes
from dashboard.figures.class_styles import class_styles
from dashboard.figures.theme import palette_style
from dashboard.storage.documents import from_bytes, to_bytes

N = 60
A, B, C, D = (range(0, 10), range(10, 22), range(22, 30), range(30, 60))


def mask(*parts):
    return np.isin(np.arange(N), [sample for part in parts for sample in part])


def split(members, among, names, firm=True, cause=None):
    verdict = Verdict("distinct" if firm else "not_separated", "shape", "")
    return Split(members, among, verdict, 0.9, cause, names, np.where(among, 0.9, 1))


def search(*splits, n_splits=2):
    return Subtypes(splits, n_splits, splits, mask(A, B, C, D), headline="One cloud.", tries=30)


FIRST = split(mask(A), mask(A, B, C, D), ("2", "1"))
SECOND = split(mask(B, C), mask(B, C, D), ("3", "1"), firm=False)
THIRD = split(mask(C), mask(B, C), ("4", "3"))
FOUND = search(FIRST, SECOND, THIRD)


@pytest.fixture(scope="module")
def analysis():
    values = np.random.default_rng(0).normal(8, 0.3, (N, 40))
    for gene, members in enumerate([mask(A), mask(B, C), mask(C), mask(D)]):
        values[members, gene] += 6 if gene == 2 else 4
    genes = pd.DataFrame(index=[f"G{n}" for n in range(40)])
    study = AnnData(values, pd.DataFrame(index=[f"S{n}" for n in range(N)]), genes)
    return core.Analysis(study, recipe=core.Recipe())


@pytest.fixture
def shown(analysis):
    def shown(*edits, cut=None, found=FOUND):
        cuts = {} if cut is None else {"": cut}
        return partition_of(analysis, found, SubtypeChoices(cuts=cuts, edits=list(edits)))

    return shown


def summary(partition):
    return {each.name: (each.size, each.status) for each in partition.subtypes}


def splits_of(partition):
    return [node.split for node in partition.tree.walk() if node.children]


def test_subtypes_are_named_for_their_markers_and_firm_only_within_firm_splits(shown):
    usual, finer = shown(), shown(cut=3)
    assert usual.headline == "These 60 samples fall into 3 subtypes; 1 is firm."
    assert summary(usual) == {
        "G0 high": (10, "firm"),
        "G1 high": (20, "tentative"),
        "G3 high": (30, "tentative"),
    }
    # C stands out of its part, but B is only what is left of a tentative one.
    assert [each.firm for each in finer.subtypes] == [True, True, False, False]
    colours = {each.name: each.colour for each in finer.subtypes}
    # B shares G1 with C, and lacks only its G2.
    colours["G1 high"] = colours.pop("G1 high, G2 low")
    assert all(colours[each.name] == each.colour for each in usual.subtypes)
    assert len(set(colours.values())) == 4
    np.testing.assert_allclose(usual.confidence, np.where(mask(A), 0.9, 0.81))


def test_no_subtypes_is_an_answer_and_cutting_finer_does_not_change_it(shown):
    weak = search(replace(FIRST, stability=0.2), n_splits=0)
    none = shown(found=weak)
    assert none.headline == "No subtypes here." and none.detail.startswith("One cloud.")
    assert shown(found=search(n_splits=0)).headline == "These 60 samples cannot be divided."
    assert none.labels.isna().all() and np.isnan(none.confidence).all()
    assert "show no subtypes" in shown(found=weak, cut=5).headline


def test_a_batch_is_never_a_firm_subtype(shown):
    batch = shown(found=search(replace(FIRST, cause="run"), n_splits=1))
    assert batch.headline == "These 60 samples fall into 2 groups; none is firm."
    assert batch.causes == ("run",) and "“run”" in batch.detail
    below = shown(found=search(FIRST, replace(SECOND, cause="run"), THIRD, n_splits=3))
    assert [each.cause for each in below.subtypes] == [None, "run", "run", "run"]
    assert [each.status for each in below.subtypes] == [
        "firm",
        "tentative",
        "tentative",
        "other cause",
    ]


def test_broken_samples_taint_only_their_own_side(shown):
    broken, firm = replace(FIRST, cause="quality"), replace(SECOND, verdict=FIRST.verdict)
    assert [each.firm for each in shown(found=search(broken, n_splits=1)).subtypes] == [False] * 2
    statuses = [each.status for each in shown(found=search(broken, firm)).subtypes]
    assert statuses == ["other cause", "firm", "firm"]


def test_a_name_keeps_the_verdict_but_a_moved_sample_does_not(shown):
    name = renaming(shown(), "G0 high", "  T  cells ")
    assert summary(shown(name))["T cells"] == (10, "firm")
    move = moving(shown(name), mask([58, 59]), into="T cells")
    moved = shown(name, move)
    assert summary(moved) == {
        "T cells": (12, "edited"),
        "G1 high": (20, "tentative"),
        "G3 high": (28, "edited"),
    }
    assert moved.subtypes[0].verdict is None and moved.subtypes[0].stability is None
    assert moved.subtypes[0].provenance.tries == 30
    assert splits_of(moved)[0] is None and splits_of(moved)[1] is SECOND
    last = moved.table.iloc[-1]
    assert (last["subtype"], last["placed_by"]) == ("T cells", "hand")
    assert np.isnan(last["confidence"])
    back = moving(moved, mask([58, 59]), into="G3 high")
    assert summary(shown(name, move, back))["T cells"] == (10, "firm")


def test_a_merge_has_a_verdict_only_if_the_search_found_those_samples(shown):
    finer = shown(cut=3)
    a, c, b, _ = (each.name for each in finer.subtypes)
    siblings = shown(merging(finer, [b, c]), cut=3).subtypes[1]
    assert siblings.name == f"{b} + {c}" and siblings.split is SECOND
    cousins = shown(merging(finer, [a, c]), cut=3)
    assert summary(cousins)[f"{a} + {c}"] == (18, "edited") and len(cousins.subtypes) == 3


def test_samples_can_leave_every_subtype_or_form_a_new_one(shown):
    out, new = moving(shown(), mask([30])), moving(shown(), mask(A), new="Mine")
    partition = shown(out, new)
    assert partition.table["status"][30] == "unassigned" and "1 sample is" in partition.detail
    assert list(summary(partition)) == ["G1 high", "G3 high", "Mine"]


def test_edits_follow_their_samples_into_another_search_or_say_that_they_wait(shown):
    edits = renaming(shown(), "G0 high", "T"), renaming(shown(), "G1 high", "B")
    other = search(split(mask(range(9)), mask(A, B, C, D), ("2", "1")), n_splits=1)
    redone = shown(*edits, found=other)
    assert summary(redone)["T"] == (9, "firm") and "B" not in summary(redone)
    assert redone.waiting == (1,) and "Named “B”" in redone.notes[-1]
    assert {"T", "B"} <= set(summary(shown(*edits))) and not shown(*edits).notes


def test_the_users_name_wins_over_a_default_one(shown):
    finer = shown(renaming(shown(), "G0 high", "G2 high"), cut=3)
    assert summary(finer)["G2 high"][0] == 10 and summary(finer)["G2 high 2"][0] == 8


@pytest.mark.parametrize(
    ("edit", "reason"),
    [
        (lambda p: renaming(p, "G0 high", "G1 high"), "already a subtype"),
        (lambda p: renaming(p, "G0 high", " "), "1 to 60"),
        (lambda p: renaming(p, "G0 high", "unassigned"), "in no subtype"),
        (lambda p: renaming(p, "gone", "X"), "no subtype “gone”"),
        (lambda p: merging(p, ["G0 high", "G0 high"]), "at least two"),
        (lambda p: moving(p, mask([]), "G0 high"), "No sample"),
        (lambda p: moving(p, mask(A), "G0 high"), "already in"),
    ],
)
def test_an_edit_that_makes_no_sense_is_refused(shown, edit, reason):
    with pytest.raises(core.InputError, match=reason):
        edit(shown())


def test_choices_are_stored_and_follow_a_study_with_fewer_samples(analysis, shown):
    edits = [moving(shown(), mask([0]), "G3 high"), moving(shown(), mask([0, 1]), "G1 high")]
    choices = {"": SubtypeChoices(["run"], {"run": 2}, edits)}
    assert from_bytes("subtypes", to_bytes("subtypes", choices)) == choices
    old = replace(analysis.record, subtypes=choices)
    new, lost = old.refitted(Refit(Record.of(old.study[1:].copy(), ""), {}, analysis.names, True))
    assert lost == {"subtypes"} and [e.samples for e in new.subtypes[""].edits] == [["S1"]]


def test_a_kept_column_has_the_same_colours_and_allows_for_the_search(analysis, shown):
    partition = shown()
    kept = analysis.with_column("Subtype", partition.labels, partition.derivation)
    expected = {each.name: palette_style(each.colour) for each in partition.subtypes}
    assert class_styles(kept, "Subtype") == expected
    source = kept.sample_group(("Subtype", "G1 high")).source
    assert source.tries == 30 and len(source.compared) == 50
    assert "p_value" not in kept.marker_table(("Subtype", "G1 high"))
    assert kept_columns(kept, partition) == {"Subtype": True}
    assert kept_columns(kept, shown(cut=3)) == {"Subtype": False}
