"""A subtype has the search's verdict wherever it is asked for, and an edited one does not."""

from dataclasses import replace

import numpy as np
import pytest

import core
from core.analysis.subtype_choices import SubtypeChoices
from core.analysis.subtype_edits import moving
from core.groups import Conclusion
from dashboard.results.selection import verdict_picture
from dashboard.storage.documents import from_bytes, to_bytes
from tests.planted_study import planted_study


def said(verdict):
    return verdict.conclusion, verdict.p_value, verdict.headline, verdict.evidence


def kept(analysis, partition):
    return analysis.with_column("Kept", partition.labels, partition.derivation)


def restarted(analysis):
    """With nothing cached, and the column's origin read back from its stored form."""
    derived = from_bytes("derived", to_bytes("derived", analysis.record.derived))
    return core.Analysis(replace(analysis.record, derived=derived))


@pytest.fixture(scope="module")
def blood():
    return core.Analysis(core.load_example("pbmc"), label=None)


def test_blood_cells_keep_their_verdicts_at_any_cut_and_after_a_restart(blood):
    for partition in blood.subtypes(), blood.subtypes(3), blood.subtypes(99):
        later = kept(blood, partition)
        later = restarted(later) if len(partition.subtypes) == 3 else later
        for subtype in partition.subtypes:
            verdict = later.verdict(("Kept", subtype.name))
            assert said(verdict) == said(subtype.verdict) == said(later.verdict(subtype.members))
            plain = verdict.conclusion in (Conclusion.DISTINCT, Conclusion.DISTINCT_IN_SHEET)
            assert subtype.firm or not plain


def test_differences_set_a_subtype_against_all_the_rest_and_not_only_its_branch(blood):
    later = kept(blood, partition := blood.subtypes())
    deep = next(each for each in partition.subtypes if each.provenance.compared)
    found = later.differences(column="Kept", level=deep.name)
    assert len(deep.provenance.compared) < sum(found.sizes) == partition.labels.count()
    assert deep.name not in deep.provenance.within


def test_suggestions_have_the_verdicts_of_the_tree(blood):
    subtypes = {each.members.tobytes(): each for each in blood.subtypes().subtypes}
    suggestions = blood.suggestions()
    assert all(said(blood.verdict(each)) == said(each.verdict) for each in suggestions)
    both = [
        (each, subtypes[key]) for each in suggestions if (key := each.members.tobytes()) in subtypes
    ]
    assert both and all(said(one.verdict) == said(other.verdict) for one, other in both)


@pytest.fixture(scope="module")
def batched():
    choices = {"": SubtypeChoices(["batch"])}
    return core.Analysis(planted_study(batch_effect=2), subtypes=choices)


def test_what_was_set_aside_stays_aside_and_both_sides_are_pictured(batched):
    partition = batched.subtypes()
    later = restarted(kept(core.Analysis(batched.record.study), partition))
    assert sorted(each.size for each in partition.subtypes) == [18, 24, 30]
    for subtype in partition.subtypes:
        side = later.sample_group(("Kept", subtype.name))
        verdict = later.verdict(side)
        assert said(verdict) == said(subtype.verdict) and verdict_picture(later, side)
        assert np.median(verdict.projection[subtype.members[subtype.split.among]]) > 0.9
    assert sum("larger side" in each.verdict.headline for each in partition.subtypes) == 1


def test_a_subtype_of_one_class_keeps_its_verdict_in_the_whole_study():
    inside = core.Analysis(planted_study(), subset=("lineage", "lymphoid"))
    partition = inside.subtypes()
    whole = kept(inside, partition).changed(subset=None)
    assert len(partition.subtypes) == 2
    for subtype in partition.subtypes:
        assert said(whole.verdict(("Kept", subtype.name))) == said(subtype.verdict)


def test_an_edited_subtype_or_column_inherits_nothing():
    analysis = core.Analysis(planted_study())
    found = analysis.subtypes()
    first, *_, last = found.subtypes
    half = last.members & (np.arange(72) % 4 < 2)
    choices = {"": SubtypeChoices(edits=[moving(found, half, into=first.name)])}
    edited = core.Analysis(analysis.record.study, subtypes=choices).subtypes()
    assert last.verdict.distinct and edited.subtypes[-1].verdict is None
    # The second is the search's own column, with those samples relabelled in the sheet.
    for derivation in edited.derivation, found.derivation:
        later = analysis.with_column("Kept", edited.labels, derivation)
        assert not later.verdict(("Kept", last.name)).distinct


def test_no_verdict_outlives_the_data_that_earned_it():
    partition = core.Analysis(planted_study()).subtypes()
    flat = kept(core.Analysis(planted_study(subtype_effect=0)), partition)
    assert all(each.verdict.distinct for each in partition.subtypes)
    assert not any(flat.verdict(("Kept", each.name)).distinct for each in partition.subtypes)
