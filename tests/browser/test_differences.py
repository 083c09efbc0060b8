import numpy as np
import pandas as pd
from playwright.sync_api import expect

import core
from tests.browser.driver import point_at, retype
from tests.shared_data import shared_study


def cell(page, row, column="name"):
    return page.locator(f"#differences-grid .ag-row[row-index='{row}'] [col-id='{column}']")


def adjust_for(dashboard, *columns):
    dashboard.page.click("#differences-covariates")
    for column in columns:
        dashboard.page.locator(".dash-dropdown-content").get_by_text(column, exact=True).click()
    dashboard.page.keyboard.press("Escape")


def count_of(table):
    return f"{(table['fdr'] < 0.05).sum():,} of {table['fdr'].count():,} genes differ"


def test_named_proteins_adjusted_for_centre_age_and_sex(open_study):
    study = shared_study("proteomics-alzheimer-csf")
    plain = core.differential_expression(study, "class", "AD")
    adjusted = core.differential_expression(study, "class", "AD", None, ["batch", "age", "sex"])
    assert count_of(plain) != count_of(adjusted)
    dashboard = open_study(study, tab="genes")
    page, answer = dashboard.page, dashboard.page.locator("#differences-answer")
    dashboard.press("genes-part", "Differences")
    expect(answer).to_contain_text(count_of(plain))

    page.get_by_role("button", name="+ batch").click()
    expect(answer).to_contain_text("adjusted for batch")
    # Tau and amyloid define the disease, so adjusting for them would remove the answer.
    expect(page.locator("#differences-suggested")).not_to_contain_text("tau")
    adjust_for(dashboard, "age", "sex")
    expect(answer).to_contain_text("adjusted for batch, age and sex")
    expect(answer).to_contain_text(count_of(adjusted))
    expect(cell(page, 0)).to_have_text("MAPT")

    page.reload()
    expect(answer).to_contain_text(count_of(adjusted))
    retype(page.locator("#differences-search"), "ywhaz")
    expect(cell(page, 0)).to_have_text("YWHAZ")
    cell(page, 0).click()
    expect(page.locator("#differences-gene-name")).to_have_text("YWHAZ")
    best = page.locator("#differences-overview .trace").last.locator(".point").first
    best.click(force=True)
    expect(page.locator("#differences-gene-name")).to_have_text("MAPT")

    retype(page.locator("#differences-search"), "")
    dashboard.choose("differences-fold", "1.5×")
    dashboard.press("differences-shown", "Coloured genes")
    large = adjusted[(adjusted["fdr"] < 0.05) & (adjusted["log2_fold_change"].abs() > np.log2(1.5))]
    expect(page.locator("#differences-count")).to_have_text(f"{len(large)} genes")
    with page.expect_download() as download:
        page.click("#differences-csv")
    assert set(pd.read_csv(download.value.path())["gene"]) == set(large.index)
    point_at(page.locator("#differences-overview"))
    with page.expect_download() as download:
        page.click(".figure:has(#differences-overview) [data-format=svg]")
    saved = download.value.path().read_text("utf-8")
    assert all(part in saved for part in answer.locator("header > *").all_text_contents())


def test_day_8_against_day_0_in_mice_that_gave_two_tissues(open_study):
    study = shared_study("rnaseq-mouse-influenza")
    dashboard = open_study(study, tab="genes", **{"genes-part": "differences"})
    page, answer = dashboard.page, dashboard.page.locator("#differences-answer")
    expect(answer).to_contain_text("Day8 against Day0")
    expect(answer).to_contain_text("8 against 8 pooled samples, adjusted for tissue, by limma-voom")
    expect(answer).to_contain_text(
        count_of(core.differential_expression(study, "class", "Day8", "Day0"))
    )
    dashboard.press("differences-plot", "MA plot")
    expect(page.locator("#differences-overview")).to_contain_text("Mean log2 counts per million")

    adjust_for(dashboard, "infection")
    expect(answer).to_contain_text("“class” and “infection” are confounded")
    expect(page.locator("#differences-results")).to_be_hidden()
    dashboard.choose("label", "tissue")
    expect(answer).to_contain_text("21 against 21 paired samples")
    expect(cell(page, 0)).to_have_text("Car8")
    dashboard.press("genes-part", "Ranking")
    expect(page.locator("#genes-lead")).to_contain_text("tissue")
