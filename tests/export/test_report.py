import re
from dataclasses import replace
from html import escape, unescape
from importlib.metadata import version

import anndata
import numpy as np
import pytest

from core.analysis.analysis import Analysis, Scope
from core.analysis.columns import ALL_GROUPS, DRAWN_LABELS
from core.analysis.job import Progress
from core.analysis.record import Record
from core.analysis.sample_groups import class_group
from dashboard.address import View
from dashboard.export import report
from dashboard.export.report import data, groups, pictures, results
from dashboard.export.report.draft import Draft
from dashboard.export.report.markup import markup
from dashboard.results.picture import Picture, draw
from dashboard.storage.cache import Cache
from tests.export.hostile import CLASS, COLUMN, MARKUP

QUICK = {"compare-to": 3, "compare-repeats": 3}


def body(analysis, view, selection=None):
    *steps, last = report.steps(analysis, view | QUICK, selection)
    shares = [step.share for step in steps]
    assert shares == sorted(shares)
    return last.result


def written(section):
    return markup([part for part in section if not isinstance(part, Progress)])


def test_it_tells_of_the_real_settings_and_findings(analysis):
    view = {"method": "lle", "kappa": 7, "genes-method": "semimm", "genes-lam": 0.25}
    page = body(analysis, view, {"mask": analysis.mask_text(np.arange(39) < 9)})
    methods = unescape(re.search('class="report-methods">(.*?)</p>', page).group(1))
    settings = [
        "κ = 7",
        "λ = 0.25",
        "3 stratified splits",
        "“subject”",
        "excluded S40",
        "300 genes",
    ]
    for told in [
        *settings,
        version("eigenscope"),
        np.__version__,
        *analysis.record.recipe.describe(),
    ]:
        assert told in methods
    verdict = analysis.verdict(class_group(analysis, COLUMN, CLASS))
    for shown in (verdict.headline, analysis.record.matrix_hash, "Selected: 9 samples", MARKUP):
        assert escape(shown) in page
    assert not re.search("<(img|script|button)", page)


def test_a_gene_panel_is_named_in_place_of_the_variable_genes(analysis):
    def opening(scoped):
        return markup(list(data.section(Draft(scoped, View({}), None))))

    usual, panel = opening(analysis), opening(analysis.changed(panel="p"))
    assert "compared on the 300" in usual and "twelve genes" not in usual
    assert "compared on the 300" in panel and "a gene panel instead: twelve genes" in panel
    assert "G0006, G0016" in panel and "G0016" not in usual
    assert "Verdicts and markers do not use the panel" in panel


def test_the_methods_claim_no_correction_that_was_not_made(record):
    def claims(subset):
        batched = replace(record, recipe=replace(record.recipe, batch="batch"))
        draft = Draft(Analysis(batched, Scope(record.id, subset=subset), Cache()), View({}), None)
        list(data.section(draft))
        return set(draft.methods) & (set(batched.recipe.describe()) - set(record.recipe.describe()))

    assert claims(None) and not claims(["batch", "early"])


def test_a_legend_shows_a_class_filled_though_its_first_sample_is_hollow(analysis):
    analysis = analysis.changed(panel="p")
    for trace in draw(analysis, Picture(colour=COLUMN), analysis.embedding("pca"))["data"]:
        assert trace["marker"]["symbol"][0] != "circle-open" == trace["marker"]["symbol"][-1]


def test_survival_columns_and_hidden_classes_are_those_of_the_page(analysis):
    def drawn(section, view):
        parts = section(Draft(analysis, View(view), None))
        return unescape(written(parts))

    study = analysis.record.study.copy()
    study.obs["ended"] = [0, 0, 1, 1] * 10
    analysis = Analysis(replace(analysis.record, study=study), analysis.scope, Cache())
    chosen = {"survival-time": "age", "survival-event": "ended"}
    assert "log-rank p" in drawn(groups.section, chosen)
    assert "log-rank p" not in drawn(groups.section, {})
    assert drawn(pictures.section, {"hidden": ["B"]}).count("legendonly") == 1


def test_the_scorecard_is_of_the_genes_on_the_screen(analysis):
    def scorecard(genes):
        parts = results.comparison(Draft(analysis, View(QUICK | {"compare-genes": genes}), None))
        page = written(parts)
        heading = "<h3>Every measure at one setting: 3 axes, κ = 10, (.*?)</h3>(.*?)</table>"
        return re.search(heading, page).groups()

    (whole, all_scores), (part, pruned_scores) = scorecard("all"), scorecard("pruned")
    assert whole == "all genes" and part.startswith("top") and all_scores != pruned_scores


def test_drawn_labels_are_called_so_beside_the_scores(analysis):
    def warned(label):
        parts = pictures.section(Draft(analysis.changed(label=label), View({}), None))
        return DRAWN_LABELS in written(parts)

    assert warned(ALL_GROUPS) and not warned(COLUMN)


def test_two_classes_that_the_search_also_finds_are_judged_once():
    study = anndata.AnnData(np.random.default_rng(0).normal(size=(40, 200)))
    study.X[:15, :60] += 4
    study.obs["kind"] = ["few"] * 15 + ["many"] * 25
    record = Record.of(study, "Two")
    draft = Draft(Analysis(record, Scope(record.id, "kind"), Cache()), View({}), None)
    page = written(groups.section(draft))
    assert re.findall("<h3>(.*?)</h3>", page) == ["few: 15 samples"]
    assert "The search finds the same division" in page


@pytest.mark.parametrize("shape", [(3, 2), (12, 50)])
def test_a_study_too_small_or_unlabelled_still_gets_a_report_that_claims_no_more(shape):
    record = Record.of(anndata.AnnData(np.random.default_rng(0).normal(size=shape)), "Noise")
    page = body(Analysis(record, Scope(record.id), Cache()), {"method": "lda"})
    assert "needs at least two classes" in page and "data-figure" in page
    assert not re.search("SVM|LDA", re.search('class="report-methods">(.*?)</p>', page).group(1))
