"""A gene table that one study brought names later studies of the same probes, and no others."""

from contextlib import closing

import pandas as pd
import pytest

import core
from core.annotation.platforms import names_from, platform_of
from dashboard.address import View
from dashboard.export.script import python_script
from dashboard.services import Services
from dashboard.storage import platforms
from dashboard.storage.opening import add_study
from dashboard.storage.opening import read_record as read
from dashboard.storage.rereading import read_again
from dashboard.tabs.data.adding import add_annotation
from dashboard.ui.undo import undo
from tests.shared_data import shared_path
from tests.small_study import small_study

PROBES = [f"{1000 + i}_at" for i in range(60)]
SYMBOLS = [f"Secret{i}" for i in range(60)]


@pytest.fixture
def services(tmp_path):
    with closing(Services(tmp_path / "home")) as started:
        yield started


@pytest.fixture
def upload(services, tmp_path_factory):
    def upload(genes, table=None):
        folder, study = tmp_path_factory.mktemp("upload"), small_study(n_genes=len(genes))
        study.to_df().T.set_axis(genes).to_csv(folder / "matrix.csv", index_label="gene")
        if table is not None:
            table.to_csv(folder / "chip.csv")
            table[[]].assign(description="a probe").to_csv(folder / "titles.csv")
        return add_study(services.store, *read(folder), folder)

    return upload


def chip(probes=PROBES, symbols=SYMBOLS):
    return pd.DataFrame({"symbol": symbols, "our_p": 0.5}, pd.Index(probes, name="probe"))


def names(services, study):
    return services.analysis({"study": study}).genes["name"].tolist()


def kept(services):
    return platforms.kept_platforms(services.store)


def test_the_whole_table_serves_a_later_study_and_its_script(services, upload):
    upload(PROBES[:30], chip())
    later = upload([*PROBES[:29:-1], "other"])
    assert names(services, later) == [*SYMBOLS[:29:-1], "other"]
    assert kept(services)[0].table.columns.tolist() == ["symbol", "description"]
    script, ran = (
        python_script(services.store, services.analysis({"study": later}), View({}), None),
        {},
    )
    platforms.remove_platform(services.store, kept(services)[0].key)
    exec(script, ran)
    assert ran["analysis"].genes["name"].tolist() == names(services, later) != PROBES
    assert names(services, upload(PROBES)) == PROBES


def test_a_study_keeps_its_own_symbols_and_a_corrected_table_wins(services, upload):
    upload(PROBES, chip())
    corrected = SYMBOLS[::-1]
    assert names(services, upload(PROBES, chip(symbols=corrected))) == corrected
    assert names(services, upload(PROBES)) == corrected


def test_a_few_shared_probes_are_not_enough(services, upload):
    upload(PROBES, chip())
    others = [*PROBES[:20], *(f"{7000 + i}_at" for i in range(40))]
    assert names(services, upload(others)) == others


@pytest.mark.parametrize("template", ["{}", "G{:04}", "spot_{}", "GENE{}X", "100{:03}", "b1_r{}"])
def test_a_numbering_is_no_platform(template):
    assert platform_of(chip([template.format(i + 1) for i in range(60)])) is None


@pytest.mark.parametrize(
    "template", ["ILMN_1343{:03}", "A_23_P10{:04}", "7892{:03}", "AT1G01{:03}"]
)
def test_issued_identifiers_are_a_platform(template):
    probes = pd.Index([template.format(i) for i in range(60)])
    assert names_from(platform_of(chip(probes)), probes[:9])["symbol"].tolist() == SYMBOLS[:9]


def test_a_table_of_entrez_numbers_gives_symbols():
    table = pd.DataFrame({"ENTREZ_GENE_ID": ["7157", "1956", "213", "2597"]}, PROBES[:4])
    assert platform_of(table)["symbol"].tolist()[:2] == ["TP53", "EGFR"]


def test_undoing_the_upload_withdraws_the_table(services, upload, tmp_path):
    scope = {"study": upload(PROBES)}
    (folder := tmp_path / "added").mkdir()
    chip().to_csv(folder / "chip.csv")
    offer = add_annotation(services, scope, folder)["how to undo"]
    assert [platform.name for platform in kept(services)] == ["chip.csv"]
    undo(services, scope, **offer["details"])
    assert kept(services) == [] and names(services, upload(PROBES)) == PROBES


def test_another_reading_keeps_the_names_or_the_refusal_of_them(services, upload):
    upload(PROBES, chip())
    again = read_again(services.store, upload(PROBES), {"separator": "comma"})
    assert names(services, again) == SYMBOLS
    services.store.edit(again, platforms.without_kept_names)
    assert names(services, read_again(services.store, again, {})) == PROBES


def test_the_table_is_erased_with_the_last_study_that_uses_it(services, upload):
    first, second = upload(PROBES, chip()), upload(PROBES)
    services.delete(first)
    assert len(kept(services)) == 1
    deleted = services.delete(second)
    assert kept(services) == []
    services.undo_delete(deleted.folder)
    assert len(kept(services)) == 1
    services.delete(second)
    services.close()
    files = [path for path in services.store.home.rglob("*") if path.is_file()]
    assert not [path for path in files if b"Secret" in path.read_bytes() or "platform" in path.name]


def test_a_damaged_table_is_passed_over(services, upload):
    upload(PROBES, chip())
    next(services.store.home.glob("studies/*/platform-*")).write_bytes(b"PAR1")
    assert names(services, upload(PROBES)) == PROBES


def test_real_arrays_are_told_apart():
    def probes(slug):
        return pd.read_csv(shared_path("data", slug, "genes.csv"), index_col=0).index

    study = core.read_study(
        shared_path("data", "lung-bhattacharjee", "expression.csv.gz"),
        genes=shared_path("platforms", "u95.csv"),
    )
    u95 = platforms.brought_platform(study).table
    assert (names_from(u95, probes("leukemia-armstrong"))["symbol"] != "").mean() > 0.9
    assert names_from(u95, probes("leukemia-golub")) is None
