"""Sample sheets, gene tables and what their columns are taken to mean."""

import numpy as np
import pandas as pd
import pytest

from core import InputError, read_study
from core.reading import AmbiguousInput, annotate_study, labels_from_names
from core.samples.columns import column_kind, guess_label, guess_role, guess_subject

MATRIX = "gene,s1,s2,s3,s4\nTP53,1,2,3,4\nENSG01.5,5,6,7,8\nKRAS,1,1,2,2\n"
SHEET = "sample,class,age\ns3,tumour,61.5\ns1,normal,40\ns4,,\ns2,tumour,55\n"
SAME = {
    "clean": SHEET,
    "decimal commas": SHEET.replace(",", ";").replace(".", ","),
    "UTF-16 with tabs": SHEET.replace(",", "\t").encode("utf-16"),
    "title": "My samples,,\nExported,2024,\n,,\n" + SHEET,
    "commented header": "#" + SHEET,
    "blank rows": SHEET.replace("\n", "\n,,\n\n"),
    "missing spelled": SHEET.replace("s4,,", "s4,N/A,unknown"),
    "label unknown": SHEET.replace("s4,,", "s4,Not reported,"),
    "names in capitals": SHEET.replace("\ns", "\nS"),
    "label in capitals": SHEET.replace("s2,tumour", "s2,Tumour "),
    "label with a full stop": SHEET.replace("s2,tumour", "s2,tumour.") + "s1,normal,40\n",
    "file names": SHEET.replace("s3,", "bam/s3.sorted.bam,"),
    "short header": SHEET.removeprefix("sample,"),
    "empty corner": SHEET.removeprefix("sample"),
    "key last": "\n".join("{2},{0}".format(*row.partition(",")) for row in SHEET.split()),
    "transposed": ",s3,s1,s4,s2\nclass,tumour,normal,,tumour\nage,61.5,40,,55\n",
    "strangers first": SHEET.replace("s3", "s8,normal,1\ns9,normal,2\ns3"),
    "repeated row": SHEET + "s1,normal,40\n",
}


def labels(study, column="class"):
    return [None if pd.isna(label) else label for label in study.obs[column]]


@pytest.mark.parametrize("form", SAME)
@pytest.mark.parametrize("dropped_together", [False, True])
def test_every_form_of_sheet_gives_the_same_labels(write, form, dropped_together):
    paths = write(MATRIX), write(SAME[form], "sheet.txt")
    study = read_study(paths) if dropped_together else read_study(*paths)
    assert labels(study) == ["normal", "tumour", "tumour", None]
    np.testing.assert_array_equal(study.obs["age"], [40, 55, 61.5, np.nan])


def joined(write, sheet, matrix=MATRIX, **options):
    return read_study(write(matrix), write(sheet, "sheet.txt"), **options)


def test_what_did_not_match_is_listed(write):
    reading = joined(write, "id,class\ns1,A\ns9,B\ns2,A\n").uns["reading"]
    assert (reading["not_in_sheet"], reading["not_in_matrix"]) == (["s3", "s4"], ["s9"])


def test_similar_names_are_never_confused(write):
    matrix = "gene,007,7,A-1,A_1\nTP53,1,2,3,4\nMYC,1,2,3,4\n"
    assert labels(joined(write, "id,class\n7,x\nA.1,y\n", matrix)) == [None, "x", None, None]
    assert labels(joined(write, "id,class\n7,x\n007,y\n", matrix)) == ["y", "x", None, None]


def test_labels_that_look_like_something_else_survive(write):
    study = joined(
        write, "id,p53,er,allele,plate\ns1,null,+,AA,01\ns2,wt,-,aa,02\ns3,None,-,Aa,1\n"
    )
    found = [labels(study, column)[:3] for column in study.obs]
    assert found == [["null", "wt", "None"], ["+", "-", "-"], ["AA", "aa", "Aa"], ["01", "02", "1"]]


@pytest.mark.parametrize(
    ("cells", "classes"),
    [
        (["grade IV", "Grade IV", "GRADE  IV", "grade III"], 2),
        (["Stage II", "stage II", "stage ii", "Stage I"], 2),
        (["Luminal A", "luminal A", "luminal a", "Luminal B"], 2),
        (["M", "m", "F", "f"], 2),
        (["A", "a", "B", "b"], 4),
        (["allele A", "allele a", "genotype AA", "genotype aa"], 4),
        (["tumour", "normal", "Unknown", "n.d."], 2),
        (["known", "unknown", "known", "known"], 2),
        (["HFD", "ND", "unclassified", "UNK"], 4),
    ],
)
def test_spellings_of_one_label_merge_and_an_unknown_one_is_none(write, cells, classes):
    rows = "".join(f"s{at},{cell}\n" for at, cell in enumerate(cells, 1))
    assert joined(write, f"id,class\n{rows}").obs["class"].nunique() == classes


def test_conflicting_rows_give_no_label(write):
    study = joined(write, "id,class\ns1,A\ns1,B\ns2,B\n")
    assert labels(study)[:2] == [None, "B"]
    assert "different class" in " ".join(study.uns["reading"]["notes"])


def test_a_sheet_is_joined_by_position_only_on_request(write):
    sheet = "id,class\nw,A\nx,A\ny,B\nz,B\n"
    with pytest.raises(AmbiguousInput, match=r"matrix has s1.*starts with w") as asked:
        joined(write, sheet)
    assert labels(joined(write, sheet, **asked.value.choices[0].options)) == list("AABB")
    with pytest.raises(InputError, match="same names"):
        joined(write, sheet + "v,B\n")


def test_two_columns_of_names_raise_a_question(write):
    sheet = "first,second,class\ns1,s2,A\ns2,s1,B\n"
    with pytest.raises(AmbiguousInput, match="Which column"):
        joined(write, sheet)
    assert labels(joined(write, sheet, sheet_key="second"))[:2] == ["B", "A"]


def test_a_sheet_without_a_header_loses_no_row(write):
    assert labels(joined(write, "s1,A\ns2,B\ns3,B\n"), "column 2") == ["A", "B", "B", None]


def test_a_sheet_decides_the_orientation(write):
    matrix = ",ka,kb\nqa,1,2\nqb,3,4\nqc,5,6\n"
    assert joined(write, "id,class\nqa,A\nqb,B\nqc,B\n", matrix).shape == (3, 2)
    assert joined(write, "id,class\nka,A\nkb,B\n", matrix).shape == (2, 3)


def test_more_annotation_changes_no_value_and_loses_no_label(write):
    study = joined(write, SHEET)
    genes = write("Gene stable ID,Gene name,Gene description\nENSG01,MYC,x\nTP53,TP53,y\n", "g.csv")
    after = annotate_study(study, [write("id,class\ns1,other\ns4,new\n", "more.csv"), genes])
    assert labels(after) == ["other", "tumour", "tumour", "new"]
    assert labels(after, "class (earlier)") == labels(study) == ["normal", "tumour", "tumour", None]
    assert after.var["symbol"].tolist()[:2] == ["TP53", "MYC"]
    assert after.var["description"].tolist()[:2] == ["y", "x"]
    np.testing.assert_array_equal(after.X, study.X)
    with pytest.raises(InputError, match="No column"):
        annotate_study(study, write("id,class\nx,A\ny,B\n", "other.csv"))


def test_labels_from_names():
    ways = labels_from_names(
        [
            "WT_day1_rep1",
            "WT_day1_rep2",
            "KO_day1_rep1",
            "KO_day1_rep2",
            "KO_day7_rep1",
            "KO_day7_rep2",
        ]
    )
    assert list(ways["name without its number"].categories) == ["KO_day1", "KO_day7", "WT_day1"]
    assert list(ways["part 2"]) == ["day1"] * 4 + ["day7"] * 2
    assert labels_from_names(["S1", "S2", "S3", "S4"]) == {}


def test_guesses_about_columns():
    n = np.arange(24)
    sheet = pd.DataFrame(
        {
            "batch": n % 2,
            "patient_age": 30 + n // 2,
            "sex": np.where(n % 2, "f", "m"),
            "PatientID": n // 2,
            "Disease state": np.where(n % 3, "a", "b"),
            "file": [f"f{i}" for i in n],
            "PFS_MONTHS": n * 0.5,
            "PFS_STATUS": n % 2,
            "OS_MONTHS": n * 1.5,
            "OS_STATUS": n % 2,
            "tissue": "liver",
        }
    )
    assert (guess_label(sheet), guess_subject(sheet)) == ("Disease state", "PatientID")
    assert guess_subject(sheet.drop(columns="PatientID")) is None
    kinds = [column_kind(sheet[name]) for name in ("batch", "patient_age", "file", "tissue")]
    assert kinds == ["categorical", "numeric", "identifier", "constant"]
    technical = ["scan_date", "nCount_RNA", "seqBatch", "percent_mito"]
    for name in [*technical, "tumour site", "platelet count", "sex", "date_of_birth"]:
        assert (guess_role(name, sheet["sex"]) == "technical") == (name in technical)
