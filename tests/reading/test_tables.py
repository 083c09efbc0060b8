"""Plain tables as people save them."""

import json
import pickle
from dataclasses import asdict

import numpy as np
import pandas as pd
import pytest

from core import InputError, read_study
from core.reading import AmbiguousInput, ReadOptions, text

CLEAN = "gene,s1,s2,s3\nTP53,7.25,1008.5,3\nMYC,1.5,,-2.25\nCafé,2,4,6.125\n"
VALUES = np.array([[7.25, 1008.5, 3], [1.5, np.nan, -2.25], [2, 4, 6.125]]).T
SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")
SAME = {
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "spaces": CLEAN.replace(",,", ",NA,").replace(",", " "),
    "aligned": CLEAN.replace(",,", ",NA,").replace(",", "    "),
    "write.table": '"s1" "s2" "s3"\n"TP53" 7.25 1008.5 3\n"MYC" 1.5 NA -2.25\n"Café" 2 4 6.125\n',
    "decimal commas": SEMICOLONS,
    "quoted decimal commas": "\n".join(
        ",".join(f'"{c}"' for c in r.split(";")) for r in SEMICOLONS.split()
    ),
    "thousands points": SEMICOLONS.replace("1008", "1.008"),
    "thousands spaces": SEMICOLONS.replace("1008", "1\u00a0008"),
    "thousands commas": CLEAN.replace("1008.5", '"1,008.5"'),
    "typographic minus": CLEAN.replace("-", "−"),
    "padded cells": CLEAN.replace(",", " , "),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.strip(),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.encode("utf-16"),
    "Windows-1252": CLEAN.encode("cp1252"),
    "title": "Liver study,,,\n,,,\n" + CLEAN,
    "titles": "Liver study, all of it\nExported:,2024\n\n" + CLEAN,
    "comments": "# made by a pipeline\n# on a Monday, at noon\n" + CLEAN,
    "commented header": "#" + CLEAN,
    "sep line": "sep=;\n" + SEMICOLONS,
    "blank rows": CLEAN.replace("\n", "\n\n,,,\n  \n"),
    "empty last column": CLEAN.replace("\n", ",\n"),
    "separator after data rows only": CLEAN.replace("\n", ",\n").replace("s3,", "s3"),
    "total row": CLEAN + "Total,10.75,1012.5,6.875\n",
    "footnote": CLEAN + "Values are log2 of counts\n",
    "units row": CLEAN.replace("s3\n", "s3\n,TPM,TPM,TPM\n"),
    "row of dashes": CLEAN.replace("s3\n", "s3\n,-,-,-\n"),
    "group row": ",treated,,control\n" + CLEAN,
    "row numbers": ",gene,s1,s2,s3\n"
    + "\n".join(f"{i},{r}" for i, r in enumerate(CLEAN.split()[1:])),
    "names last": "\n".join("{2},{0}".format(*r.partition(",")) for r in CLEAN.split()),
    "second identifier": CLEAN.replace("gene", "gene,Entrez ID")
    .replace("53,", "53,7157,")
    .replace("C,", "C,4609,")
    .replace("é,", "é,,"),
    "transposed": "sample,TP53,MYC,Café\ns1,7.25,1.5,2\ns2,1008.5,,4\ns3,3,-2.25,6.125\n",
    **{
        f"missing as {word}": CLEAN.replace(",,", f",{word},")
        for word in ("NA", "nan", "#N/A", "NULL", "-", "?", "#DIV/0!", "Filtered")
    },
}


@pytest.mark.parametrize("form", SAME)
def test_every_form_gives_the_same_study(write, form):
    study = read_study(write(SAME[form]))
    assert study.obs_names.tolist() == ["s1", "s2", "s3"]
    assert study.var_names.tolist() == ["TP53", "MYC", "Café"]
    np.testing.assert_array_equal(study.X, VALUES)


@pytest.mark.parametrize(
    "names", [["2day", "007", "7", "A-1"], ["1", "2", "3", "10"], ["NA", "null", "1e5", "TRUE"]]
)
@pytest.mark.parametrize("corner", ["gene", ""])
def test_sample_names_stay_text(write, names, corner):
    study = read_study(write(f"{corner},{','.join(names)}\nTP53,1,2,3,4\nMYC,5,6,7,8\n"))
    assert study.obs_names.tolist() == names
    assert study.X[:, 0].tolist() == [1, 2, 3, 4]


def test_repeated_names_are_kept_and_reported(write):
    study = read_study(write("gene,a,a,b\nX,1,2,3\nX,4,5,6\n2-Mar,7,8,9\n"))
    assert study.obs_names.tolist() == ["a", "a (2)", "b"]
    assert study.var_names.tolist() == ["X", "X", "2-Mar"]
    notes = " ".join(study.uns["reading"]["notes"])
    assert all(word in notes for word in ("Repeated sample", "repeat an earlier", "dates"))


def test_an_unnamed_kind_of_identifier_is_not_a_sample(write):
    rows = [f"G{i},{7000 + 13 * i},{i}.5,{i}.25,1.5" for i in range(10)]
    assert read_study(write("\n".join(["gene,LL,a,b,c", *rows]))).obs_names.tolist() == list("abc")
    counts = [f"G{i},{7000 + 13 * i},{i},{i},1" for i in range(10)]
    assert read_study(write("\n".join(["gene,LL,a,b,c", *counts]))).n_obs == 4


@pytest.mark.parametrize("label", ["class", "kind of mouse"])
@pytest.mark.parametrize("named", [True, False])
def test_a_text_column_last_is_labels(write, label, named):
    table = pd.DataFrame(
        np.arange(24.0).reshape(8, 3) / 7, [f"S{i}" for i in range(8)], ["G1", "G2", "G3"]
    )
    study = read_study(write(table.assign(**{label: list("ABABABAB")}).to_csv(index=named)))
    assert study.obs[label].tolist() == list("ABABABAB")
    np.testing.assert_array_equal(study.X, table)


def test_rows_of_labels_describe_the_samples(write):
    study = read_study(
        write("gene,a,b,c\nstrain,x,x,y\nbatch,1,2,1\nTP53,1,2,3\nMYC,4,5,6\nclass,T,N,T\n")
    )
    assert study.obs.to_dict("list") == {
        "strain": list("xxy"),
        "batch": [1, 2, 1],
        "class": list("TNT"),
    }
    assert study.var_names.tolist() == ["TP53", "MYC"]


@pytest.mark.parametrize("gap", ["NA", "", "null"])
@pytest.mark.parametrize("corner", ["gene,", ",", ""])
def test_a_first_gene_without_values_is_still_a_gene(write, corner, gap):
    study = read_study(write(f"{corner}s1,s2,s3\nXYZ,{gap},{gap},{gap}\nMYC,4,5,6\nKRAS,7,8,9\n"))
    assert study.var_names.tolist() == ["XYZ", "MYC", "KRAS"]


def test_detection_columns_are_not_samples(write):
    content = "ID_REF,a,Detection Pval,b,b.Detection.Pval\nILMN_1,9,0.1,8,0.2\nILMN_2,7,0,6,0\n"
    assert read_study(write(content)).X.tolist() == [[9, 7], [8, 6]]


def test_a_table_without_a_header_loses_no_row(write):
    study = read_study(write("TP53,1.5,2,3\nMYC,4,5,6\nKRAS,7,8,9\n"))
    assert study.X.tolist() == [[1.5, 4, 7], [2, 5, 8], [3, 6, 9]]


@pytest.mark.parametrize(
    ("content", "words", "choice", "first_gene"),
    [
        ("gene\ta\tb\nX\t1,234\t5\nY\t7\t8\n", "decimal mark", 0, [1234, 5]),
        ("gene\ta\tb\nX\t1,234\t5\nY\t7\t8\n", "decimal mark", 1, [1.234, 5]),
        ("gene;a;b\nX;1.234;5\nY;7;8\n", "decimal mark", 1, [1234, 5]),
        ("gene,a,b\nX,low,5\nY,7,8\nZ,1,2\n", r"Row 2 \(X\), column a .*'low'", 0, [np.nan, 5]),
        ("gene,a,b,c\nX,low,5,6\nY,7,8,9\nZ,1,2,3\n", "text, not a number", 1, [5, 6]),
        ("gene,a,b\nX,4,-Inf\nY,7,8\n", r"Row 2 \(X\), column b .*infinite", 0, [4, np.nan]),
        ("gene,a,b\nX,4,1e999\nY,7,8\n", "infinite", 0, [4, np.nan]),
        ("gene,a,b\nX,4\nY,7,8\nZ,1,2\n", r"Row 2 \(X\).* truncated", 0, [4, np.nan]),
        ("foo,1,2\nbar,4,5\nbaz,7,8\n", "Is it the header", 0, [4, 5]),
        ("foo,1,2\nbar,4,5\nbaz,7,8\n", "Is it the header", 1, [1, 2]),
        ("sample,ka,kb\nqa,1,2\nqb,3,4\n", "genes or samples", 1, [1, 3]),
    ],
)
def test_a_question_carries_options_that_answer_it(write, content, words, choice, first_gene):
    with pytest.raises(AmbiguousInput, match=words) as asked:
        read_study(write(content))
    options = pickle.loads(pickle.dumps(asked.value)).choices[choice].options
    np.testing.assert_array_equal(read_study(write(content), **options).X[:, 0], first_gene)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("", "empty"),
        ("\n \n,,\n", "empty"),
        ("gene,a,b\n", "no expression values"),
        ("gene,a,b\nX,,\nY,NA,\n", "every cell is missing"),
        ("Dear all,\nthe data will follow.\nBest wishes\n", "not an expression matrix"),
        ("sample,class\ns1,A\ns2,B\n", "sample sheet"),
        ("gene,a,b\nX,1,2\nY,3,4,5\nZ,6,7\nW,8,9\n", r"Row 3 \(Y\).* 4 cells"),
        ("gene,a,b\nX,1,2\nY,3,4\nZ", r"Row 4 \(Z\)"),
        ("gene,a,b\nX,1,2\nY,3,4\ngene,a,b\nZ,1,2\n", "Row 4"),
        ("gene;a;b\nX;1,5;2,5\nY;3,5;4.25\n", "decimal mark is a comma"),
        (
            "gene,logFC,AveExpr,t,P.Value,adj.P.Val,B\nX,1,2,3,.1,.2,4\nY,1,2,3,.1,.2,4\n",
            "differential",
        ),
        ("gene,a,b\nX,low,low\nY,3,4\nZ,1,2\n", r"Row 2 \(X\)"),
        ("gene,a,b,c\nX,1,low,1\nY,3,low,4\nZ,1,2,3\n", "column b"),
        ("<!DOCTYPE html><html>Not found</html>", "web page"),
        (bytes(range(256)), "binary"),
        (pickle.dumps(VALUES), "pickle"),
    ],
)
def test_refusals_name_the_cause(write, content, words):
    with pytest.raises(InputError, match=words):
        read_study(write(content))


def test_options_correct_a_reading(write):
    path = write("gene,alias,Length,a,b\nX,x,10,1,-999\nY,y,20,3,4\n")
    options = ReadOptions(
        identifier="alias", value_columns=["Length"], annotation_columns="a", missing=["-999"]
    )
    assert ReadOptions(**json.loads(json.dumps(asdict(options)))) == options
    study = read_study(path, **asdict(options))
    assert (study.obs_names.tolist(), study.var_names.tolist()) == (["Length", "b"], ["x", "y"])
    np.testing.assert_array_equal(study.X, [[10, 20], [np.nan, 4]])
    assert read_study(write(CLEAN), orientation="samples_in_rows").obs_names[0] == "TP53"
    assert (
        read_study(
            write(CLEAN.replace("Café", "Ген").encode("cp1251")), encoding="cp1251"
        ).var_names[2]
        == "Ген"
    )
    for wrong in (
        {"identifier": "absent"},
        {"decimal": "x"},
        {"encoding": "zip"},
        {"header_row": 9},
    ):
        with pytest.raises(InputError):
            read_study(path, **wrong)


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_blocks_join_up_and_faults_keep_their_row(write, monkeypatch, line_end):
    monkeypatch.setattr(text, "CHUNK_BYTES", 97)
    rows = [f'G{i},{i}.5,{i},"a{line_end}b, c",' for i in range(400)]
    rows[390] += "é late note"
    content = line_end.join(["gene,a,b,description,remark", *rows])
    study = read_study(write(content.encode("cp1252")))
    assert study.X[1].tolist() == list(range(400))
    assert study.var["remark"].iloc[390] == "é late note"
    assert set(study.var["description"]) == {"a\nb, c"}
    with pytest.raises(InputError, match=r"Row 702 \(G350\), column a"):
        read_study(write(content.replace("350.5", "350.5x")))
