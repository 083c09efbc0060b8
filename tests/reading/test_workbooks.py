"""Workbooks as people keep them: merged cells, charts, several worksheets, stray cells."""

import zipfile

import pytest
import xlsxwriter

import core
from core.common.errors import InputError
from core.reading import annotate_study
from core.reading.annotation import column_texts

SAMPLES = ["s1", "s2", "s3", "s4"]
MATRIX = [["gene", *SAMPLES], *([f"g{g}", *(g + s + 0.5 for s in range(4))] for g in range(12))]
FIRST = [["sample", "class"], ["s1", "A"], ["s2", "A"], ["s3", "B"]]
SECOND = [["sample", "class", "age"], *([name, "X", 30] for name in SAMPLES)]


@pytest.fixture
def matrix(write):
    return write("\n".join(",".join(map(str, row)) for row in MATRIX))


def xlsx(path, sheets, merged=(), hidden=()):
    """Every workbook starts with a chart sheet. `merged` areas are in the first worksheet."""
    with xlsxwriter.Workbook(path) as book:
        chart = book.add_chart({"type": "line"})
        chart.add_series({"values": f"={next(iter(sheets))}!$B$2:$B$3"})
        book.add_chartsheet("Chart").set_chart(chart)
        for number, (name, rows) in enumerate(sheets.items()):
            sheet = book.add_worksheet(name)
            for area in () if number else merged:
                sheet.merge_range(area, "")
            for at, row in enumerate(rows):
                sheet.write_row(at, 0, row)
            if name in hidden:
                sheet.hide()
    return path


def ods(path, rows):
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text", "manifest")
    )
    with zipfile.ZipFile(path, "w") as file:
        file.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        file.writestr("META-INF/manifest.xml", f"<manifest:manifest {spaces}/>")
        file.writestr(
            "content.xml",
            f"<office:document-content {spaces}><office:body><office:spreadsheet>"
            f'<table:table table:name="S">{"".join(rows)}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        )
    return path


def cell(text, spans=1):
    kind = f'office:value-type="string" table:number-rows-spanned="{spans}"'
    return f"<table:table-cell {kind}><text:p>{text}</text:p></table:table-cell>"


def row(*cells, repeated=1):
    padding = '<table:table-cell table:number-columns-repeated="1000"/>'
    start = f'<table:table-row table:number-rows-repeated="{repeated}">'
    return f"{start}{''.join(cells)}{padding}</table:table-row>"


ODS_SHEET = [
    row(cell("sample"), cell("class")),
    row(cell("s1"), cell("A", spans=2)),
    row(cell("s2"), "<table:covered-table-cell/>"),
    row(cell("s3"), cell("B")),
    row(cell("s4")),
    row(repeated=1_000_000),
]


def test_a_merged_cell_labels_all_its_samples_and_a_blank_none(matrix, tmp_path):
    rows = [["Table 1"], ["sample", "Clinical"], ["", "class", "age"], ["s1", "A", 50], ["s2"]]
    rows += [["s3", "B", 60], ["s4"]]
    merged = "A1:C1", "A2:A3", "B2:C2", "B4:B5", "C6:C7"
    obs = core.read_study(matrix, xlsx(tmp_path / "s.xlsx", {"S": rows}, merged)).obs
    assert {name: column_texts(obs[name]) for name in obs} == {
        "class": ["A", "A", "B", ""],
        "age": ["50", "", "60", "60"],
    }
    obs = core.read_study(matrix, ods(tmp_path / "s.ods", ODS_SHEET)).obs
    assert column_texts(obs["class"]) == ["A", "A", "B", ""]


@pytest.mark.parametrize("corner", [(), ("A2:A3",)])
def test_groups_merged_above_a_matrix(tmp_path, corner):
    top = ["gene" if corner else "", "Tumour", "", "Normal"]
    rows = [["Table 1"], top, ["" if corner else "gene", *SAMPLES], *MATRIX[1:]]
    merged = "A1:E1", "B2:C2", "D2:E2", *corner
    study = core.read_study(xlsx(tmp_path / "m.xlsx", {"M": rows}, merged))
    assert study.obs_names.tolist() == SAMPLES and study.n_vars == 12
    assert study.obs.iloc[:, 0].tolist() == ["Tumour", "Tumour", "Normal", "Normal"]


def test_the_first_worksheet_keeps_its_labels_by_every_route(matrix, tmp_path):
    sheets = {"Read_me": [["Made in May"], ["By hand"]], "Now": FIRST, "Old": SECOND}
    book = xlsx(tmp_path / "s.xlsx", sheets)
    for study in (
        core.read_study(matrix, book),
        core.read_study([matrix, book]),
        annotate_study(core.read_study(matrix), book),
        core.read_study(xlsx(tmp_path / "all.xlsx", {"M": MATRIX} | sheets)),
        core.read_study(
            matrix, xlsx(tmp_path / "h.xlsx", {"Old": SECOND, "Now": FIRST}, (), ["Old"])
        ),
    ):
        assert column_texts(study.obs["class"]) == ["A", "A", "B", ""]
        assert set(study.obs["class (Old)"]) == {"X"} and set(study.obs["age"]) == {30}
        assert "they are in class (Old)" in " ".join(study.uns["reading"]["notes"])


def test_labels_above_the_matrix_outrank_its_own_workbook_alone(tmp_path):
    labelled = {"M": [MATRIX[0], ["class", *"AABB"], *MATRIX[1:]]}
    study = core.read_study(xlsx(tmp_path / "all.xlsx", labelled | {"Old": SECOND}))
    assert study.obs["class"].tolist() == [*"AABB"]
    files = [xlsx(tmp_path / "m.xlsx", labelled), xlsx(tmp_path / "s.xlsx", {"New": SECOND})]
    assert core.read_study(files).obs["class"].tolist() == [*"XXXX"]


def test_worksheets_of_different_samples_fill_one_column(matrix, tmp_path):
    book = xlsx(tmp_path / "s.xlsx", {"One": FIRST, "Two": [FIRST[0], ["s4", "C"]]})
    study = core.read_study(matrix, book)
    assert study.obs["class"].tolist() == [*"AABC"]
    assert study.uns["reading"]["matched"] == 4 and not study.uns["reading"]["notes"]


def test_a_stray_far_cell_is_refused_by_its_place(tmp_path):
    far = row('<table:table-cell table:number-columns-repeated="701"/>', cell("x"))
    with pytest.raises(InputError, match="row 1,000,006 and column ZZ"):
        core.read_study(ods(tmp_path / "far.ods", [*ODS_SHEET, far]))


def test_columns_named_after_genes_do_not_make_a_sheet_a_matrix(matrix, tmp_path):
    rows = [["sample", "g1", "g2"], *([name, "mutant", "wild"] for name in SAMPLES)]
    study = core.read_study([matrix, xlsx(tmp_path / "s.xlsx", {"S": rows})])
    assert set(study.obs["g1"]) == {"mutant"}
