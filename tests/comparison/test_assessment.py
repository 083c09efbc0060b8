"""What the Compare tab promises, and that studies are compared like with like."""

from dataclasses import replace

import numpy as np
import pandas as pd
from anndata import AnnData

from core.analysis.analysis import Analysis, Scope
from core.analysis.assessment import _advice, _stages, assessment_steps, protocol_of
from core.analysis.record import Panel, Record
from core.analysis.studies import comparison_steps
from core.comparison.tasks import Plan
from core.evaluation.kappa import kappa_blocks
from core.evaluation.protocol import make_protocol
from core.evaluation.recommendation import recommend
from core.evaluation.scores import collect
from core.evaluation.scoring import Scorer
from dashboard.results.comparison_advice import advice
from dashboard.results.picture import Picture
from dashboard.results.scores import thumbnail_score
from dashboard.storage.cache import Cache
from dashboard.storage.codec import decode, encode
from dashboard.tabs.compare.pickers import LABEL_FREE, measure_choices
from tests.evaluation.studies import planted


def record_of(X, labels):
    obs = pd.DataFrame({"class": labels}, index=[f"s{i}" for i in range(len(X))])
    return Record.of(AnnData(X.astype(np.float32), obs), "Planted")


def test_the_button_promises_the_score_of_its_thumbnail():
    record = record_of(*planted(96, 90, classes=8, shift=2.5))
    analysis = Analysis(record, Scope(label="class"), Cache())
    steps = assessment_steps(analysis, Plan(("pca",), (3, 8)), repeats=3)
    result = next(step.result for step in steps if step.result.recommendation)
    found, shown = result.recommendation, thumbnail_score(analysis, Picture("pca"))
    assert found.best.dims == 8 and found.score > shown["value"] + 0.1
    assert f"On three, PCA does best and scores {shown['text']}." in str(advice(result))
    assert str(advice(decode(encode(result)))) == str(advice(result))


def test_a_graph_that_is_whole_only_in_the_scored_subsample_is_not_advised():
    analysis = Analysis(record_of(*planted(80, 40, shift=4)), Scope(label="class"), Cache())
    protocol = make_protocol(analysis.geometry, analysis.classes, repeats=2, max_samples=24)
    scores = collect(kappa_blocks(Scorer(protocol, [3]), ["isomap"], [14, 23]))
    scores.table["kappa"] = scores.table["kappa"].replace(23, 50)
    # With equal scores the smaller κ comes first.
    scores.correct[scores.correct == 0] = 1
    assert recommend(protocol, scores).best.kappa == 14
    assert [analysis.embedding("isomap", kappa).pieces for kappa in (14, 50)] == [2, 1]
    assert _advice(analysis, protocol, scores).best.kappa == 50


def test_graph_methods_compete_on_every_number_of_axes_though_the_usual_graph_is_in_pieces():
    analysis = Analysis(record_of(*planted(24, 40, shift=4)), Scope(label="class"), Cache())
    assert [analysis.embedding("isomap", kappa).pieces for kappa in (10, 12)] == [2, 1]
    stages = _stages(analysis, protocol_of(analysis, 1), Plan(("isomap",), (3, 5)))
    table = collect(stages["candidates"].blocks).table
    assert set(table.loc[table["pieces"] == 1, "dims"]) == {3, 5}


def test_a_gene_panel_is_set_aside_when_studies_are_compared():
    noise = Panel("noise", list(range(100, 120)), [])
    record = replace(record_of(*planted(30)), panels={"noise": noise})

    def compared(panel):
        analysis = Analysis(record, Scope(label="class", panel=panel), Cache())
        plan = Plan(("pca",), (2,))
        return list(comparison_steps(analysis, names=["A"], plan=plan, repeats=2))[-1].result

    on_panel, whole = compared("noise"), compared(None)
    pd.testing.assert_frame_equal(on_panel.summary.by_study, whole.summary.by_study)
    assert "panel is set aside" in on_panel.notes[0] and "panel" not in whole.notes[0]


def test_a_measure_that_needs_labels_keeps_its_place_while_there_are_none():
    assert measure_choices("silhouette", LABEL_FREE, "icd") == {
        "silhouette": "Trustworthiness",
        "continuity": "Continuity",
    }
    assert list(measure_choices("continuity", LABEL_FREE, "icd")) == LABEL_FREE
