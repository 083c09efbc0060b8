import base64

import numpy as np
from scipy import sparse

from core.groups.markers import find_markers
from dashboard.figures.heatmap import heatmap
from dashboard.figures.heatmap_parts import MOST_SAMPLES, Bar
from dashboard.figures.separation import separation
from dashboard.figures.theme import styles
from dashboard.figures.volcano import volcano


def numbers(typed):
    return np.frombuffer(base64.b64decode(typed["bdata"]), "<f4")


def test_the_heatmap_clusters_alike_genes_and_keeps_each_cell_with_its_names():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(30, 2))[:, [0, 1, 0, 1]] + rng.normal(size=(30, 4)) / 10
    labels = np.array(list("ab") * 15)
    bars = [Bar("class", labels, styles("ab"))]
    cells = heatmap(values, list(map(str, range(30))), list("0123"), bars)["data"][0]
    samples, genes = (list(map(int, cells[axis])) for axis in "xy")
    assert {genes[0], genes[1]} in ({0, 2}, {1, 3})
    assert "".join(labels[samples]) == "a" * 15 + "b" * 15
    scores = (values - values.mean(axis=0)) / values.std(axis=0, ddof=1)
    np.testing.assert_allclose(numbers(cells["z"]), scores[samples][:, genes].T.ravel(), rtol=1e-5)


def test_a_thinned_heatmap_keeps_small_classes_and_repeated_gene_names():
    values = sparse.random_array((3000, 3), density=0.2, rng=0).tocsr()
    labels = np.where(np.arange(3000) < 7, "rare", "common")
    bars = [Bar("class", labels, styles(["rare", "common"]))]
    cells = heatmap(values, list(map(str, range(3000))), ["G"] * 3, bars)["data"][0]
    assert len(cells["x"]) == MOST_SAMPLES
    assert set(map(str, range(7))) <= set(cells["x"])
    assert len(set(cells["y"])) == 3


def test_the_volcano_of_a_drawn_group_shows_no_p_values():
    X, group = np.random.default_rng(0).normal(size=(20, 500)), np.arange(20) < 10
    X[group, 3] += 4
    names = [f"g{i}" for i in range(500)]
    drawn, known = (volcano(find_markers(X, group, drawn=d), names) for d in (True, False))
    assert drawn["layout"]["yaxis"]["title"]["text"] == "Size of the moderated t"
    assert known["layout"]["yaxis"]["title"]["text"] == "−log10 p"
    assert known["data"][2]["text"] == ["g3"]


def test_the_separation_picture_counts_every_sample():
    projection, members = np.random.default_rng(0).normal(size=1000), np.arange(1000) < 30
    bars = separation(projection, members, list(map(str, range(1000))))["data"]
    assert [sum(trace["customdata"]) for trace in bars] == [30, 970]


def test_each_side_is_named_in_the_margin_beside_its_own_dots():
    members, names = np.arange(10) < 4, list("abcdefghij")
    for direction in (1, -1):
        figure = separation(direction * np.arange(10.0), members, names)
        selected, rest = labels = figure["layout"]["annotations"]
        assert selected["text"] == "Selected" and selected["y"] > 0 > rest["y"]
        assert all((label["x"], label["xanchor"]) == (0, "right") for label in labels)
