"""The Genes tab's logic, without a browser."""

import numpy as np
import pandas as pd
import pytest
from anndata import AnnData

from core import InputError
from core.analysis import gene_ranking
from core.analysis.analysis import Analysis, Scope
from core.analysis.gene_lists import GeneIndex
from core.analysis.panels import pasted_panel, ranked_panel
from core.analysis.record import Group, Record
from core.analysis.settings import RankingOptions
from dashboard.address import View
from dashboard.results.settings import ranking_options
from dashboard.storage.cache import Cache
from dashboard.tabs.genes.grid import row_texts
from dashboard.tabs.genes.query import in_order, narrowed
from dashboard.ui.labels import edited_column, relabel
from tests.ranking.studies import planted


def analysis_of(X, labels, **columns):
    sheet = pd.DataFrame({"class": labels, **columns}, index=[f"S{i}" for i in range(len(X))])
    record = Record.of(AnnData(X + 8, sheet, uns={"reading": {}}), "Test")
    return Analysis(record, Scope(record.id, "class"), Cache())


def test_a_panel_chosen_on_noise_separates_only_the_samples_that_chose_it():
    X, labels = planted(n=80, genes=3000, shift=0)
    analysis = analysis_of(X, labels, patient=[f"P{i // 4}{i % 2}" for i in range(80)])
    panel = ranked_panel(analysis, RankingOptions("fisher"))
    chose, second = analysis.names.isin(panel.chosen_on), labels == "class 1"
    values = X[:, panel.genes]
    side = values @ (values[chose & second].mean(0) - values[chose & ~second].mean(0)) > 0
    assert (side == second)[chose].mean() > 0.9 and (side == second)[~chose].mean() < 0.68
    assert analysis.subjects.groupby(chose).nunique().tolist() == [20, 20]


def test_a_few_labels_embed_with_the_very_genes_of_the_table():
    analysis, choice = analysis_of(*planted()), RankingOptions(per_class=4, top=10)
    panel = ranked_panel(analysis, choice)
    assert (
        panel.genes == gene_ranking.top_genes(gene_ranking.ranking(analysis, choice), 10).tolist()
    )
    assert len(panel.chosen_on) == 8
    assert ranked_panel(analysis, RankingOptions("laplacian")).chosen_on == []
    assert pasted_panel(analysis, "7 3 absent").genes == [3, 7]


def test_hidden_labels_reach_no_column_of_the_table():
    X, labels = planted()
    analysis, choice = analysis_of(X, labels), RankingOptions(per_class=2, draw=3)
    used = gene_ranking.revealed(analysis, choice).labelled
    table = gene_ranking.gene_table(analysis, choice)
    assert table.equals(
        gene_ranking.gene_table(analysis_of(X, np.where(used, labels, None)), RankingOptions())
    )
    assert not table.equals(gene_ranking.gene_table(analysis, RankingOptions(per_class=2, draw=4)))
    expected = analysis.prepared.values[used & (labels == "class 1")].mean(axis=0)
    np.testing.assert_allclose(table["mean_class 1"], expected, rtol=1e-6)


def test_a_study_left_to_the_worker_gets_the_same_table(monkeypatch):
    expected = gene_ranking.gene_table(analysis_of(*planted()), RankingOptions("semimm", lam=0.2))
    monkeypatch.setattr(gene_ranking, "SLOW_SAMPLES", 10)
    assert gene_ranking.gene_table(
        analysis_of(*planted()), RankingOptions("semimm", lam=0.2)
    ).equals(expected)


def test_settings_from_the_address_bar_are_brought_into_range():
    view = View({"genes-method": "x", "genes-lam": 7, "genes-k": "many", "genes-per_class": 3})
    assert ranking_options(view) == RankingOptions(lam=1)


def test_pasted_names_match_symbols_groups_and_identifiers():
    names = ["TP53", "HLA-A /// HLA-B", "P1;P2", "heat shock", "TP53"]
    index = GeneIndex(pd.DataFrame({"id": list("abcde"), "name": names, "description": "(x+"}))
    rows, unmatched = index.named('"tp53",hla-b\r\nheat shock\tP2 TP5')
    assert rows.tolist() == [0, 1, 2, 3, 4] and unmatched == ["TP5"]
    assert index.mentioning("(x+ SHOCK").tolist() == [False, False, False, True, False]


def test_rows_are_filtered_and_sorted_with_ties_in_rank_order():
    table = pd.DataFrame({"rank": [4, 3, 2, 1], "stability": [0.55, 0.55, 0.9, 0.1]})
    kept = narrowed(table, {"stability": {"type": "inRange", "filter": 55, "filterTo": 90}})
    assert in_order(table, kept, [{"colId": "stability", "sort": "desc"}]).tolist() == [2, 1, 0]


@pytest.mark.parametrize("column", ["score", "stability", "log2_fold_change"])
def test_a_filter_compares_the_number_that_a_cell_shows(column):
    rng = np.random.default_rng(0)
    values = np.r_[rng.normal(size=200) * 10.0 ** rng.integers(-4, 9, 200), 9.9996, 999.96, -1e-5]
    table = pd.DataFrame({column: np.arange(41) / 40 if column == "stability" else values})
    texts = [row[column] for row in row_texts(table, np.arange(len(table)))]
    shown = np.array([float(t.replace("−", "-").replace(",", "").rstrip("%")) for t in texts])
    for number in shown:
        kept = narrowed(table, {column: {"type": "equals", "filter": number}})
        np.testing.assert_array_equal(kept, shown == number)


def test_the_table_says_which_class_a_gene_marks_and_by_how_much():
    labels = np.repeat(["A", "B", "C", None], 10)
    X = np.random.default_rng(0).normal(0, 0.3, (40, 50))
    X[labels == "B", 0] += 2
    X[labels == "C", 1] -= 3
    X[labels == "A", 2] = np.nan
    X[10, 0] = np.nan
    analysis = analysis_of(X, labels)
    table = analysis.ranking().sort_index()
    assert table["marked_class"][:3].tolist() == ["B", "C", "A"]
    assert table["direction"][:3].tolist() == ["higher", "lower", "detected less"]
    values = analysis.gene_values(0)
    change = np.nanmean(values[10:20]) - np.r_[values[:10], values[20:30]].mean()
    assert table["log2_fold_change"][0] == pytest.approx(change, rel=1e-5)
    only_b = {"marked_class": {"filterType": "text", "type": "equals", "filter": "b"}}
    assert narrowed(table, only_b)[:3].tolist() == [True, False, False]


def test_fold_changes_of_counts_are_those_of_the_markers():
    labels = np.repeat(["A", "B"], 30)
    means = np.full((60, 400), 50.0)
    means[:, 0], means[:, 1] = np.repeat([0.5, 4], 30), np.repeat([400, 100], 30)
    counts = np.random.default_rng(0).poisson(means)
    ratios = np.abs(np.log2(counts[30:, :2].sum(axis=0) / counts[:30, :2].sum(axis=0)))
    analysis = analysis_of(counts - 8, labels)
    table = analysis.ranking().sort_index()
    assert table["marked_class"][:2].tolist() == ["B", "A"]
    np.testing.assert_allclose(table["log2_fold_change"][:2], ratios, atol=0.15)
    assert table["log2_fold_change"][0] == analysis.markers("B").table["log2_fold_change"][0]
    assert set(table["direction"]) == {"higher"}


def test_an_edit_overwrites_neither_the_sheet_nor_an_earlier_edit():
    X, labels = planted()
    record = analysis_of(X, labels, **{"class (edited)": "earlier"}).record
    assert edited_column(record, "class") == "class (edited 2)"
    assert edited_column(record, "class (edited 2)") == "class (edited 2)"
    sheet = relabel(record, None, edited_column(record, None), [3], "new")["sheet"]
    assert sheet["Labels (edited)"].dropna().to_dict() == {"S3": "new"}
    record.groups.append(Group("Lassoed", ["S1", "S2"]))
    with pytest.raises(InputError, match="groups"):
        relabel(record, "Group: Lassoed", "copy", [0], None)
