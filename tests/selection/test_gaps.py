"""A filled-in value reaches no colour, label, plot, table or file."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from anndata import AnnData

from core.analysis import gene_ranking, sample_groups
from core.analysis.analysis import Analysis, Scope
from core.analysis.record import Record
from core.analysis.settings import RankingOptions
from core.preparation import Recipe
from dashboard.export.h5ad.prepared import in_study_shape
from dashboard.figures.volcano import volcano
from dashboard.results import wording
from dashboard.results.genes import values_figure
from dashboard.results.picture import Picture, details, layers
from dashboard.results.selection import marker_heatmap
from dashboard.storage.cache import Cache

X = np.random.default_rng(0).normal(20, 1, (30, 60))
X[:15, 0] = X[:12, 1] = np.nan


def analysis_of(fill="low"):
    sheet = pd.DataFrame({"class": ["A"] * 15 + ["B"] * 15}, [f"s{i}" for i in range(30)])
    record = replace(Record.of(AnnData(X, sheet), "study"), recipe=Recipe(unit="log2", fill=fill))
    return Analysis(record, Scope(label="class"), Cache())


def test_colours_hover_boxes_and_the_exported_layer_keep_gaps():
    analysis, picture = analysis_of(), Picture(gene=1)
    gaps, measured = layers(analysis, picture)
    assert (gaps.name, len(gaps.rows)) == ("Not detected", 12)
    np.testing.assert_array_equal(measured.values, X[12:, 1])
    hover = [lines[1] for lines in details(analysis, picture, np.array([0, 29]))]
    assert hover == ["1: not detected", f"1: {X[29, 1]:.4g}"]
    figure = values_figure(analysis, RankingOptions(), 1)
    assert figure["data"][0]["median"] == [np.median(X[12:15, 1])]
    assert figure["layout"]["annotations"][0]["text"] == "A (detected in 3 of 15)"
    np.testing.assert_array_equal(in_study_shape(analysis), X)


@pytest.mark.parametrize("fill", ["median", "zero"])
def test_the_table_of_genes_does_not_depend_on_the_filling(fill):
    table = gene_ranking.own_table(analysis_of(fill), RankingOptions())
    pd.testing.assert_frame_equal(
        table, gene_ranking.own_table(analysis_of("low"), RankingOptions())
    )
    assert table["mean_A"][1] == pytest.approx(X[12:15, 1].mean())
    assert table["detected_A"][:3].tolist() == [0, 3, 15]


def test_an_absent_protein_is_in_the_table_the_volcano_and_the_heatmap():
    analysis = analysis_of()
    side = sample_groups.class_group(analysis, "class", "A")
    found = analysis.markers(side)
    best = found.ranked.iloc[0]
    cells = {name: wording.statistic(best, name) for name in wording.shown_statistics(found)}
    assert (cells["detected_group"], cells["detected_other"]) == ("0 of 15", "15 of 15")
    assert cells["log2_fold_change"] == ""
    lower = volcano(found, analysis.genes["name"])["data"][1]
    assert "Detected in 0 of 15" in lower["hovertext"][0]
    assert lower["marker"]["symbol"][0] == "triangle-left"
    assert "Not detected" in [trace.get("name") for trace in marker_heatmap(analysis, side)["data"]]
