import pandas as pd
import pytest
from playwright.sync_api import expect

import core
from tests.pathways.simulated import MODULES, modular
from tests.shared_data import shared_study

DIFFERENCES = {"tab": "genes", "genes-part": "differences"}


def test_real_studies_show_their_pathways_with_no_other_file(open_study):
    study = shared_study("proteomics-alzheimer-csf")
    analysis, covariates = core.Analysis(study), ["batch", "age", "sex"]
    adjusted = analysis.pathways(analysis.differences(level="AD", covariates=covariates))
    dashboard = open_study(study, **DIFFERENCES)
    page, lead = dashboard.page, dashboard.page.locator("#pathways-lead")
    expect(lead).to_contain_text("stand out")
    expect(lead).not_to_contain_text(adjusted.headline)
    page.click("#differences-covariates")
    for column in covariates:
        page.locator(".dash-dropdown-content").get_by_text(column, exact=True).click()
    page.keyboard.press("Escape")
    expect(lead).to_contain_text(adjusted.headline)
    expect(page.locator("#pathways-bars")).to_contain_text("Glucose metabolism")
    page.locator("#pathways-bars").scroll_into_view_if_needed()
    page.locator("#pathways-bars .bars").last.locator(".point path").first.click(force=True)
    lowest = adjusted.themes.query("direction == 'lower'")["set"].iloc[0]
    expect(page.locator("#pathways-running")).to_contain_text(lowest)
    with page.expect_download() as download:
        page.click("#pathways-csv")
    assert pd.read_csv(download.value.path())["set"].tolist() == adjusted.table["set"].tolist()

    page = open_study(shared_study("rnaseq-mouse-influenza"), **DIFFERENCES).page
    expect(page.locator("#differences-answer")).to_contain_text("Day8 against Day0")
    expect(page.locator("#pathways-lead")).to_contain_text("higher: interferon alpha response")
    expect(page.locator("#pathways-about")).to_contain_text("Irf7")
    page.click("#pathways-set")
    page.keyboard.type("spermatogenesis hall")
    page.get_by_text("Spermatogenesis · Hallmark").click()
    expect(page.locator("#pathways-about")).to_contain_text("does not stand out")


@pytest.mark.usefixtures("no_background_jobs")
def test_uploaded_sets_describe_a_lasso_and_can_be_removed(open_study, tmp_path):
    good, foreign = tmp_path / "modules.gmt", tmp_path / "foreign.gmt"
    sets = {"<b>first</b>": MODULES["module 0"], "second": MODULES["module 1"]}
    good.write_text("\n".join("\t".join([name, "", *genes]) for name, genes in sets.items()))
    foreign.write_text("other\t\tX1\tX2\tX3\n")
    dashboard = open_study(modular(shift=8), dims=2)
    page, line = dashboard.page, dashboard.page.locator("#selection-pathways")
    dashboard.lasso_around(range(10))
    page.click("#selection-open-gene-sets")
    expect(page.locator("#gene-sets-lead")).to_contain_text("None of this study’s genes")
    dashboard.upload("gene-sets-upload", foreign)
    expect(page.locator("#toast-box")).to_contain_text("No gene in these sets")
    dashboard.upload("gene-sets-upload", good)
    expect(line).to_have_text("Higher: <b>first</b>")
    expect(page.locator("#gene-sets-bars .ytick")).to_have_text(["<b>first</b>"])
    expect(page.locator("#selection-drawer")).not_to_contain_text("FDR")

    dashboard.choose("gene-sets-collection", "modules")
    remove = page.get_by_role("button", name="Remove modules")
    remove.click()
    expect(line).to_be_empty()
    expect(page.locator("#gene-sets-collection")).to_contain_text("All collections")
    page.click("#undo")
    expect(line).to_have_text("Higher: <b>first</b>")
    # The workspace is shared with the other tests.
    remove.click()
    expect(line).to_be_empty()
