from core.analysis.analysis import Analysis
from core.analysis.record import Record
from core.embeddings import table
from dashboard.results.picture import Picture
from dashboard.tabs.explore import controls
from tests.browser.studies import blobs


def test_a_method_that_is_not_installed_says_why_and_how_to_get_it(monkeypatch):
    analysis = Analysis(Record.of(blobs(12), "Test study"))
    monkeypatch.setattr(table, "find_spec", lambda name: name)
    assert "greyed out" not in str(controls.layout(analysis, Picture()))
    monkeypatch.setattr(table, "find_spec", lambda name: None)
    shown = str(controls.layout(analysis, Picture()))
    assert "Why is UMAP greyed out?" in shown and 'pip install ".[umap]"' in shown
