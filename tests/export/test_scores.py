"""A saved score and its genes, in the report and the copied script."""

from core.analysis.analysis import Analysis, Scope
from dashboard.address import View
from dashboard.export.report import groups
from dashboard.export.report.draft import Draft
from dashboard.export.report.markup import markup
from dashboard.export.script import python_script
from dashboard.storage.changes import with_derived
from dashboard.storage.opening import add_files
from dashboard.storage.store import Store
from tests.groups.test_gradient_score import arc_study
from tests.small_study import write_files


def test_the_report_and_the_script_give_the_genes_of_the_page(tmp_path):
    (study, position), store = arc_study(), Store(tmp_path / "home")
    write_files(tmp_path, study)
    id, members = add_files(store, tmp_path / "expression.csv", None), position > 0.75
    score = Analysis(store.load(id)).gradient_score(members)
    store.edit(id, lambda now: with_derived(now, "<b>Mine", score.values, score.derivation))
    analysis, view = Analysis(store.load(id), Scope(id)), View({"colour": "<b>Mine"})

    exec(python_script(store, analysis, view, {"mask": analysis.mask_text(members)}), script := {})
    assert script["following"].equals(analysis.score_genes("<b>Mine"))
    assert script["score"].values.equals(score.values)

    parts = groups.section(Draft(analysis, view, None))
    page = markup([part for part in parts if hasattr(part, "children")])
    assert "&lt;b&gt;Mine" in page and "<b>Mine" not in page
    assert page.index("Genes that rise") < page.rindex(">UP<") < page.index("Genes that fall")
