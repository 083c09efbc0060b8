"""Gene names on the page: a platform table serves a later study, and a search takes any name."""

import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.small_study import small_study

SYMBOLS = ["TP53", "EGFR", "ALB", "GAPDH", "MYC", "SEPT9", "KRAS", "PTEN"]
PROBES = [f"90{i}_s_at" for i in range(len(SYMBOLS))]

pytestmark = pytest.mark.usefixtures("no_background_jobs")


def test_a_platform_table_names_a_later_study_until_it_is_removed(open_study, tmp_path):
    study = small_study(n_genes=len(PROBES))
    study.var_names = PROBES
    study.to_df().T.to_csv(tmp_path / "later.csv", index_label="gene")
    pd.DataFrame({"probe": PROBES, "symbol": SYMBOLS}).to_csv(tmp_path / "chip.csv", index=False)
    dashboard = open_study(study, tab="data", dims=2)
    page = dashboard.page
    card = page.locator("#data-section-names")
    expect(card).to_contain_text("The genes have no symbols")

    dashboard.upload("data-annotate", tmp_path / "chip.csv")
    expect(card).to_contain_text("Symbols for 8 probes")
    with page.expect_event("load"):
        dashboard.upload("data-upload", tmp_path / "later.csv")
    expect(card).to_contain_text("8 of the 8 genes have a symbol. They come from chip.csv.")
    card.get_by_role("button", name="Do not use it here").click()
    expect(card).to_contain_text("The genes have no symbols")
    card.get_by_role("button", name="Use it here", exact=True).click()
    expect(card).to_contain_text("They come from chip.csv.")
    card.get_by_role("button", name="Remove chip.csv").click()
    expect(card).not_to_contain_text("Tables kept")

    dashboard.tab("Explore")
    page.click("#gene")
    page.keyboard.type("P04637")
    found = page.locator(".dash-dropdown-content").get_by_text("TP53 · tumor protein p53")
    expect(found).to_be_visible()
