"""The numbers and figures of a tree that is given and not searched for."""

import base64
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from anndata import AnnData
from numpy.testing import assert_allclose
from scipy import sparse, stats

import core
from core.analysis.subtype_checks import mean_consensus
from core.analysis.subtype_choices import SubtypeChoices
from core.analysis.subtype_edits import moving, renaming
from core.analysis.subtypes import partition_of
from dashboard.export.report.markup import markup
from dashboard.figures import heatmap_parts
from dashboard.results import subtype_figures as exhibits
from dashboard.results.survival_wording import conclusion
from tests.dashboard.test_partition import FIRST, FOUND, SECOND, THIRD, A, B, C, D, N, mask

LOST = [58, 59]
PARTS = np.select([mask(A), mask(B, C)], [0, 1], 2)
TOGETHER = np.where(PARTS[:, None] == PARTS, 0.9, 0.2)
GIVEN = replace(FOUND, fits=~mask(LOST), consensus=TOGETHER, consensus_samples=np.arange(N))


@pytest.fixture(scope="module")
def study():
    """Each of three parts raises six genes of its own, and the first dies early."""
    rng = np.random.default_rng(0)
    values = rng.normal(8, 0.3, (N, 60)) + 4 * (np.arange(60) // 6 == PARTS[:, None])
    values[[0, 40], 1] = np.nan
    sheet = {
        "class": pd.Categorical(np.where(mask([5]), None, np.array([*"zyx"])[PARTS])),
        "site": pd.Categorical(np.array(["<b>north", "south"])[np.arange(N) % 2]),
        "age": np.where(mask([3]), np.nan, np.arange(N) + 20.5),
        "os_days": rng.exponential(np.where(mask(A), 20, 400)).round() + 1,
        "dead": np.arange(N) % 5 > 0,
    }
    genes = pd.DataFrame(index=[f"G{n}" for n in range(60)])
    return AnnData(values, pd.DataFrame(sheet, [f"S{n}" for n in range(N)]), genes)


@pytest.fixture(scope="module")
def analysis(study):
    return core.Analysis(study, recipe=core.Recipe())


@pytest.fixture(scope="module")
def partition(analysis):
    return partition_of(analysis, GIVEN)


def figure_of(exhibit):
    return exhibit.body[0].children.children[0].figure


def cells_of(trace):
    shape = tuple(map(int, trace["z"]["shape"].split(",")))
    return np.frombuffer(base64.b64decode(trace["z"]["bdata"]), trace["z"]["dtype"]).reshape(shape)


def legend_of(figure):
    return [trace["name"] for trace in figure["data"] if "name" in trace]


def test_markers_are_each_subtypes_own_genes_once_and_without_p_values(analysis, partition):
    markers = analysis.subtype_markers(partition, 6)
    for part, each in enumerate(partition.subtypes):
        own = markers[markers["subtype"] == each.name]
        assert set(own.index) == set(range(6 * part, 6 * part + 6))
        assert each.name == f"{own['name'].iloc[0]} high"
    assert not {"p_value", "fdr"} & set(markers)
    # Two of these share the genes of their parent.
    finer = partition_of(analysis, GIVEN, SubtypeChoices(cuts={"": 3}))
    assert analysis.subtype_markers(finer, 6).index.is_unique
    named = analysis.subtype_markers(finer, 1)
    assert named["name"].tolist() == [each.name.split()[0] for each in finer.subtypes]


def test_no_subtypes_and_those_of_other_samples_are_refused(study, analysis, partition):
    with pytest.raises(core.InputError, match="not divided"):
        analysis.subtype_markers(partition_of(analysis, replace(GIVEN, n_splits=0)))
    with pytest.raises(core.InputError, match="other samples"):
        core.Analysis(study, excluded=["S1"]).subtype_markers(partition)


def test_a_dot_is_the_mean_of_measured_values_and_a_share(study, analysis, partition):
    dots = analysis.subtype_profiles(partition, 6).query("name == 'G1'")
    scores = stats.zscore(study.X[:, 1], ddof=1, nan_policy="omit")
    means = [np.nanmean(scores[each.members]) for each in partition.subtypes]
    assert_allclose(dots["mean_z"], means, rtol=1e-5)
    shares = [(scores[each.members] > 0).mean() for each in partition.subtypes]
    assert_allclose(dots["above_mean"], shares)
    # One of the ten is a gap, which is not above the mean.
    assert shares[0] == 0.9


def test_in_sparse_counts_a_dots_size_is_the_share_detected(study):
    counts = np.random.default_rng(0).poisson(np.where(study.X > 10, 4, 0.3)).astype("f4")
    cells = AnnData(sparse.csr_matrix(counts), study.obs, study.var)
    analysis = core.Analysis(cells, recipe=core.Recipe())
    dots = analysis.subtype_profiles(partition_of(analysis, GIVEN))
    last = dots[dots["subtype"] == dots["subtype"].iloc[-1]]
    assert_allclose(last["detected"], (counts[30:58, last.index] > 0).mean(axis=0))


def test_the_table_counts_every_sample_and_the_index_those_with_both(analysis, partition):
    found = analysis.subtype_agreement("class", partition)
    assert found.counts.columns.tolist() == ["z", "y", "x", "No value"]
    expected = [[9, 0, 0, 1], [0, 20, 0, 0], [0, 0, 28, 0], [0, 0, 2, 0]]
    assert found.counts.to_numpy().tolist() == expected
    assert (found.adjusted_rand, found.n_compared) == (1, 57)
    assert "closely match" in markup(exhibits.against(analysis, partition, "class").lead)
    assert "do not match" in markup(exhibits.against(analysis, partition, "site").lead)
    with pytest.raises(core.InputError, match="Choose from class"):
        analysis.subtype_agreement("age", partition)


def test_a_kept_column_is_said_to_be_no_evidence(analysis, partition):
    kept = analysis.with_column("Mine", partition.labels, partition.derivation)
    assert "no evidence" in markup(exhibits.against(kept, partition, "Mine").body)
    assert "no evidence" not in markup(exhibits.against(kept, partition, "class").body)


def test_the_consensus_is_in_the_trees_order_with_the_unassigned_last(analysis):
    order = np.random.default_rng(0).permutation(N)
    mixed = replace(GIVEN, consensus=TOGETHER[np.ix_(order, order)], consensus_samples=order)
    partition = partition_of(analysis, mixed)
    shares = analysis.subtype_consensus(partition)
    assert_allclose(shares, TOGETHER)
    assert set(shares.index[-2:]) == {"S58", "S59"}
    assert mean_consensus(shares, partition) == pytest.approx((0.9, 0.2))


def test_survival_names_the_subtype_that_fares_worse(study, analysis, partition):
    found = analysis.subtype_survival(partition)
    assert [curve.n for curve in found.curves.values()] == [10, 20, 28]
    assert f"“{partition.subtypes[0].name}” fares worse" in conclusion(found)
    unclear = replace(found.hazards, adjusted=replace(found.hazards.adjusted, p_value=0.2))
    assert "not clearly differ" in conclusion(replace(found, hazards=unclear))
    without = core.Analysis(AnnData(study.X, study.obs[["class"]], study.var))
    with pytest.raises(core.InputError):
        without.subtype_survival(partition)


def test_the_heatmap_keeps_values_gaps_and_tracks_under_their_samples(study, analysis, partition):
    figure = figure_of(exhibits.heatmap(analysis, partition, ["site", "age"]))
    values, gaps, _, site, age = (t for t in figure["data"] if t["type"] == "heatmap")
    names = pd.Index(values["x"])
    shown = names.isin(study.obs_names)
    expected = stats.zscore(study.to_df(), ddof=1, nan_policy="omit")
    expected = pd.DataFrame(expected, study.obs_names, study.var_names)
    assert_allclose(
        cells_of(values)[:, shown].T, expected.loc[names[shown], values["y"]], atol=1e-5
    )
    assert set(names[np.nansum(cells_of(gaps), axis=0) > 0]) == {"S0", "S40"}
    # Blank columns part the subtypes, and more of them the unassigned samples.
    assert np.flatnonzero(~shown).tolist() == [10, 31, 60, 61]
    assert set(names[-2:]) == {"S58", "S59"}
    assert np.isnan(cells_of(values)[:, ~shown]).all() and np.isnan(cells_of(site)[0, ~shown]).all()
    sites, ages = (dict(zip(names, track["text"][0], strict=True)) for track in (site, age))
    assert (sites["S0"], sites["S1"]) == ("&lt;b&gt;north", "south")
    assert (ages["S0"], ages["S3"], ages["S59"]) == ("20.5 to 32.5", "No value", "69.5 to 79.5")
    assert {"Unassigned (2)", "Not detected", "south"} <= set(legend_of(figure))
    colours = [t["marker"]["color"] for t in figure["data"] if t.get("name") == "south"]
    assert colours[0] not in {shape.get("fillcolor") for shape in figure["layout"]["shapes"]}


def test_the_tree_tells_firm_tentative_caused_and_edited_splits_apart(analysis, partition):
    def lines(partition):
        traces = figure_of(exhibits.heatmap(analysis, partition, []))["data"]
        keys = {str(t["line"]): t["name"] for t in traces if "line" in t and "name" in t}
        return [keys[str(t["line"])] for t in traces if "line" in t and "name" not in t]

    assert lines(partition) == ["Firm", "Tentative"]
    caused = replace(GIVEN, splits=(FIRST, replace(SECOND, cause="site"), THIRD))
    assert lines(partition_of(analysis, caused)) == ["Firm", "Has another cause"]
    edits = [moving(partition, mask([0]), new="Alone")]
    edited = partition_of(analysis, GIVEN, SubtypeChoices(edits=edits))
    assert lines(edited) == ["Changed by hand", "Firm", "Tentative"]
    assert "Alone (1)" in legend_of(figure_of(exhibits.heatmap(analysis, edited, [])))


def test_a_large_study_is_thinned_but_small_subtypes_stay_whole(analysis, partition, monkeypatch):
    monkeypatch.setattr(heatmap_parts, "MOST_SAMPLES", 38)
    figure = figure_of(exhibits.heatmap(analysis, partition, []))
    shown = analysis.names.isin(figure["data"][0]["x"])
    assert (shown.sum(), shown[mask(A)].sum(), shown[mask(D)].sum()) == (38, 10, 15)
    assert figure["layout"]["xaxis"]["title"]["text"].startswith("38 of 60 samples")


def test_a_subtypes_name_stays_text_in_every_figure(analysis, partition):
    edits = [renaming(partition, partition.subtypes[0].name, "<i>$x$ %{y}")]
    named = partition_of(analysis, GIVEN, SubtypeChoices(edits=edits))
    for exhibit in (
        exhibits.heatmap(analysis, named, ["site"]),
        exhibits.dots(analysis, named),
        exhibits.consensus(analysis, named),
        exhibits.survival(analysis, named, analysis.outcome()),
    ):
        drawn = str(exhibit.body[0])
        assert "&lt;i&gt;" in drawn and "<i>" not in drawn and "<b>north" not in drawn
