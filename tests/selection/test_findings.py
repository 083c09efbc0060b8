from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from anndata import AnnData

from core.analysis import sample_groups
from core.analysis.analysis import Analysis, Scope
from core.analysis.columns import group_column
from core.analysis.record import Derivation, Group, Panel, Record
from core.analysis.suggestions import suggestions_job
from core.preparation import Recipe
from dashboard.storage.cache import Cache

ROWS = np.arange(40)


def analysis_of(recipe=None, gaps=False, scope=None, **decisions):
    X = np.random.default_rng(0).normal(8, 1, (40, 300))
    X[:20, 0] += 1
    X[ROWS % 4 == 0] += 3
    if gaps:
        X[:8, 1] = np.nan
    sheet = pd.DataFrame(index=[f"s{i}" for i in ROWS])
    sheet["class"] = ["A"] * 20 + ["B"] * 15 + [None] * 5
    sheet["leiden"] = sheet["class"]
    sheet["plate"] = np.where(ROWS % 4 == 0, "x", "y")
    record = Record.of(AnnData(X, obs=sheet), "study")
    record = replace(record, recipe=recipe or Recipe(unit="log2"), **decisions)
    return Analysis(record, Scope(label="class", **scope or {}), Cache())


def selection(analysis, members, origin=None):
    return sample_groups.selected_group(
        analysis, {"mask": analysis.mask_text(members), "origin": origin}
    )


def test_only_a_whole_sheet_class_counts_as_known():
    analysis = analysis_of()
    assert not selection(analysis, ROWS < 20, ["class", "A"]).drawn
    assert selection(analysis, ROWS < 20).drawn
    assert selection(analysis, ROWS < 19, ["class", "A"]).drawn
    assert selection(analysis, ROWS < 20, ["leiden", "A"]).drawn


def test_a_known_class_leaves_out_unlabelled_samples_and_a_drawn_rival_voids_p_values():
    analysis = analysis_of(groups=[Group("g", ["s30", "s31", "s32"])])
    known = sample_groups.class_group(analysis, "class", "A")
    found = analysis.markers(known)
    assert (found.n_other, "fdr" in found.table) == (15, True)
    rival = sample_groups.class_group(analysis, group_column("g"), "g")
    assert "fdr" not in analysis.markers(known, rival).table


@pytest.mark.parametrize("fill", ["median", "low", "zero"])
def test_filled_values_are_not_measurements(fill):
    analysis = analysis_of(Recipe(unit="log2", fill=fill), gaps=True)
    assert analysis.markers(sample_groups.SampleGroup(ROWS < 20)).table["n_group"][1] == 12


def test_markers_ignore_scaling_and_the_gene_filter_and_use_the_batch():
    side = sample_groups.SampleGroup(ROWS < 20)
    plain = analysis_of().markers(side).table
    pictured = analysis_of(Recipe(unit="log2", standardise=True, variable_genes=20))
    pd.testing.assert_frame_equal(pictured.markers(side).table, plain)
    batched = analysis_of(Recipe(unit="log2", batch="plate")).markers(side).table
    assert batched["difference"][0] == pytest.approx(plain["difference"][0])
    assert batched["t"][0] > 1.3 * plain["t"][0]


def test_the_verdict_ignores_a_gene_panel():
    side = sample_groups.SampleGroup(ROWS % 4 == 0)
    panel = {"panels": {"p": Panel("two genes", [3, 4], [])}, "scope": {"panel": "p"}}
    plain, panelled = (analysis_of(**how).verdict(side) for how in ({}, panel))
    np.testing.assert_array_equal(panelled.projection, plain.projection)


def test_a_comparison_within_a_class_is_offered_only_where_it_exists():
    analysis = analysis_of()
    offers = [ROWS < 8, ROWS < 20, (ROWS > 15) & (ROWS < 25), ROWS > 30]
    found = [
        sample_groups.enclosing_class(analysis, sample_groups.SampleGroup(members))
        for members in offers
    ]
    assert found == ["A", None, None, None]
    inside = analysis.changed(subset=["class", "A"])
    assert (
        sample_groups.enclosing_class(inside, sample_groups.SampleGroup(np.arange(20) < 8)) is None
    )


def test_a_saved_suggestion_keeps_its_verdict_with_nothing_cached():
    searched = analysis_of()
    found = suggestions_job(searched).result()[0]
    samples = searched.names[found.members].tolist()
    fresh = analysis_of(groups=[Group("found", samples, suggested=True), Group("drawn", samples)])
    saved, drawn = (
        fresh.verdict(sample_groups.class_group(fresh, group_column(name), name))
        for name in ("found", "drawn")
    )
    assert saved.p_value == found.verdict.p_value > drawn.p_value


def test_suggestions_and_subtypes_share_one_search_that_no_kept_column_repeats(monkeypatch):
    analysis = analysis_of()
    found = analysis.subtypes()
    kept = analysis.with_column("Kept", found.labels, Derivation("subtypes")).changed(label="Kept")
    monkeypatch.setattr("core.analysis.subtypes.subtype_steps", None)
    assert kept.suggestions()[0].members.tolist() == (ROWS % 4 == 0).tolist()
    with pytest.raises(TypeError):
        analysis_of().suggestions()
