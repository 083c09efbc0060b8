"""Containers, sets of files and per-program formats, on small studies made here."""

import bz2
import gzip
import io
import lzma
import tarfile
import zipfile

import anndata as ad
import h5py
import numpy as np
import pandas as pd
import pytest
from scipy import io as sio
from scipy import sparse

from core import InputError, read_study
from core.reading import AmbiguousInput

GENES, SAMPLES = ["TP53", "MYC", "KRAS", "EGFR"], ["s1", "s2", "s3"]
TABLE = pd.DataFrame(np.array([[1, 0, 3], [0, 5, 6], [7, 8, 0], [0, 0, 2.0]]), GENES, SAMPLES)
TEXT = TABLE.to_csv().encode()
SHEET = "sample,class\ns3,B\ns1,A\ns2,A\n"


def check(study, labelled=False):
    assert (study.obs_names.tolist(), study.var_names.tolist()) == (SAMPLES, GENES)
    np.testing.assert_array_equal(
        study.X.toarray() if sparse.issparse(study.X) else study.X, TABLE.T
    )
    assert not labelled or study.obs["class"].tolist() == list("AAB")


def zipped(members):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


@pytest.mark.parametrize(
    "pack", [gzip.compress, bz2.compress, lzma.compress, lambda b: zipped({"m": b})]
)
def test_compression_is_seen_without_a_telling_name(write, pack):
    check(read_study(write(pack(TEXT))))
    with pytest.raises(InputError, match="truncated"):
        read_study(write(pack(TEXT)[:-12]))


def test_a_dropped_set_is_told_apart(write):
    members = {
        "study/a.txt.gz": gzip.compress(TEXT),
        "study/b.txt": SHEET,
        "study/c.txt": "id,symbol,description\nTP53,p53,guardian\nMYC,c-myc,driver\n",
        "study/d.gmt": "growth\t\tMYC\tEGFR\n",
        "study/README": "These are the data of our study.\nWrite if anything is unclear.\n",
        "study/figure.png": b"\x89PNG\0\0\0",
        "__MACOSX/study/._a.txt": b"\0\5\x16\7",
    }
    study = read_study(write(zipped(members), "all.zip"))
    check(study, labelled=True)
    assert study.var["description"].iloc[0] == "guardian"
    assert study.uns["gene_sets"] == {"growth": ["MYC", "EGFR"]}
    check(read_study([write(TEXT), write("3 2 1\n# A B\n0 0 1\n", "x")]), labelled=True)


def test_two_matrices_raise_a_question(write):
    paths = [
        write(TEXT, "counts.csv"),
        write((TABLE * 2).to_csv(), "tpm.csv"),
        write(SHEET, "s.csv"),
    ]
    with pytest.raises(AmbiguousInput) as asked:
        read_study(paths)
    assert [choice.label for choice in asked.value.choices] == ["counts.csv", "tpm.csv"]
    study = read_study(paths, **asked.value.choices[0].options)
    check(study, labelled=True)
    assert list(study.obs) == ["class"]


def test_a_workbook_with_several_sheets(tmp_path):
    def save(**more):
        with pd.ExcelWriter(path := tmp_path / "book.xlsx", engine="xlsxwriter") as book:
            pd.DataFrame({"About": ["Liver study"]}).to_excel(
                book, sheet_name="Read me", index=False
            )
            pd.read_csv(io.StringIO(SHEET)).to_excel(book, sheet_name="Samples", index=False)
            for name, table in ({"Counts": TABLE} | more).items():
                table.rename_axis("gene").to_excel(book, sheet_name=name, startrow=2, startcol=1)
        return path

    check(read_study(save()), labelled=True)
    with pytest.raises(AmbiguousInput, match="Which of these"):
        read_study(save(TPM=TABLE * 2))
    check(read_study(save(TPM=TABLE * 2), table="Counts"), labelled=True)


def test_parquet_either_way_round(tmp_path):
    TABLE.to_parquet(path := tmp_path / "m.parquet")
    check(read_study(path))
    TABLE.T.assign(**{"class": list("AAB")}).to_parquet(path)
    check(read_study(path), labelled=True)


@pytest.mark.parametrize("store", [np.asarray, sparse.csr_matrix, sparse.csc_matrix])
def test_h5ad(tmp_path, write, store):
    source = ad.AnnData(
        store(TABLE.T.to_numpy(int)),
        pd.DataFrame({"class": list("AAB")}, SAMPLES),
        pd.DataFrame(index=GENES),
    )
    source.layers["doubled"] = source.X * 2
    source.write_h5ad(path := tmp_path / "a.h5ad")
    study = read_study(write(gzip.compress(path.read_bytes())))
    check(study, labelled=True)
    assert sparse.issparse(study.X) == (store is not np.asarray)
    assert read_study(path, layer="doubled").X.sum() == 2 * TABLE.sum().sum()
    study.write_h5ad(tmp_path / "again.h5ad")


def test_large_counts_stay_exact_and_infinities_are_placed(tmp_path):
    ad.AnnData(sparse.csr_matrix([[2**24 + 1, 0], [0, 1]])).write_h5ad(path := tmp_path / "a.h5ad")
    assert int(read_study(path).X[0, 0]) == 2**24 + 1
    ad.AnnData(sparse.csr_matrix([[1, 0, 0], [0, 0, np.inf]])).write_h5ad(path)
    with pytest.raises(InputError, match="infinite value for gene 2 in sample 1"):
        read_study(path)


def test_loom_and_matlab(tmp_path):
    with h5py.File(path := tmp_path / "a.loom", "w") as loom:
        loom["matrix"], loom["row_attrs/Gene"] = TABLE.to_numpy(), GENES
        loom["col_attrs/CellID"], loom["col_attrs/class"] = SAMPLES, list("AAB")
    check(read_study(path), labelled=True)
    names = {"genes": np.array(GENES, object), "ids": np.array(SAMPLES, object)}
    sio.savemat(path := tmp_path / "a.mat", {"fea": TABLE.T.to_numpy(), "gnd": [1, 1, 2], **names})
    check(study := read_study(path))
    assert study.obs["gnd"].tolist() == [1, 1, 2]


def tenx(write, prefix, matrix=TABLE):
    sio.mmwrite(buffer := io.BytesIO(), sparse.coo_matrix(matrix))
    write("\n".join(SAMPLES), f"{prefix}barcodes.tsv")
    write("\n".join(f"{gene}\t{gene.lower()}" for gene in GENES), f"{prefix}features.tsv")
    return write(buffer.getvalue(), f"{prefix}matrix.mtx")


def test_matrix_market(write):
    check(read_study(tenx(write, "one/").parent))
    check(read_study(tenx(write, "one/")))
    check(read_study(tenx(write, "turned/", TABLE.T).parent))
    tenx(write, "two/GSM1_")
    both = read_study(tenx(write, "two/GSM2_", TABLE * 2).parent)
    assert both.obs["run"].tolist() == ["GSM1"] * 3 + ["GSM2"] * 3
    assert both.X[3:].sum() == 2 * both.X[:3].sum()
    with pytest.raises(InputError, match="2 names where"):
        read_study(write("a\nb\n", "one/barcodes.tsv").parent)


PER_SAMPLE = {
    "{s}.counts.txt": ("", "{g}\t{v}\n", "__no_feature\t9\n"),
    "{s}.txt": ("gene\tcount\n", "{g}\t{v}\n", ""),
    "{s}/quant.sf": ("Name\tLength\tEffectiveLength\tTPM\tNumReads\n", "{g}\t9\t8\t7\t{v}\n", ""),
    "{s}/abundance.tsv": (
        "target_id\tlength\teff_length\test_counts\ttpm\n",
        "{g}\t9\t8\t{v}\t7\n",
        "",
    ),
    "{s}_ReadsPerGene.out.tab": ("N_unmapped\t5\t5\t5\n", "{g}\t{v}\t11\t12\n", ""),
}


@pytest.mark.parametrize("name", PER_SAMPLE)
def test_one_file_per_sample(write, name):
    head, row, foot = PER_SAMPLE[name]
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w:gz") as archive:
        for sample in SAMPLES:
            genes = GENES if sample == "s1" else GENES[::-1]
            rows = "".join(row.format(g=gene, v=TABLE.loc[gene, sample]) for gene in genes)
            archive.add(
                write(head + rows + foot, "in/" + name.format(s=sample)), name.format(s=sample)
            )
    check(
        read_study([write(buffer.getvalue(), "raw.tgz"), write(SHEET, "sheet.csv")]), labelled=True
    )
    short = write(
        head + row.format(g="MYC", v=1) + row.format(g="TP53", v=1), "in/" + name.format(s="s4")
    )
    with pytest.raises(InputError, match="different genes"):
        read_study(next(folder for folder in short.parents if folder.name == "in"))


def test_arff_with_quotes_and_sparse_rows(write):
    head = "% note\n@relation r\n@attribute 'gene a' numeric\n@attribute b real\n"
    head += "@attribute class {'x, y',z}\n@data\n"
    study = read_study(write(head + "1, ?, 'x, y'\n{1 4, 2 z}\n% end\n{0 7}\n"))
    np.testing.assert_array_equal(study.X, [[1, np.nan], [0, 4], [7, 0]])
    assert (study.var_names[0], study.obs["class"].tolist()) == ("gene a", ["x, y", "z", "x, y"])


def test_orange_with_flags_in_its_header(write):
    study = read_study(write("mS#name\tC#a\tb\tcD#kind\nx\t1\t2\t0\ny\t3\t4\t1\n"))
    assert study.to_df().to_dict("index") == {"x": {"a": 1, "b": 2}, "y": {"a": 3, "b": 4}}
    assert study.obs["kind"].tolist() == [0, 1]


def test_an_empty_series_matrix_labels_its_supplementary_counts(write):
    series = (
        '!Series_title\t"t"\n!Sample_title\t"s1"\t"s2"\t"s3"\n!Sample_geo_accession\t"GSM1"\t"GSM2"\t"GSM3"\n'
        '!Sample_characteristics_ch1\t"class: A"\t"age: 3"\t"class: B"\n'
        '!Sample_characteristics_ch1\t"age: 1"\t"class: A"\t""\n'
        '!series_matrix_table_begin\n"ID_REF"\t"GSM1"\t"GSM2"\t"GSM3"\n!series_matrix_table_end\n'
    )
    check(read_study([write(series, "series.txt"), write(TEXT)]), labelled=True)


def test_a_gct_that_lacks_rows_is_truncated(write):
    with pytest.raises(InputError, match="declares 3 rows of values but holds 2"):
        read_study(write("#1.2\n3\t2\nName\tDescription\ta\tb\nX\tna\t1\t2\nY\tna\t3\t4\n"))


def test_a_series_matrix_keeps_a_last_sample_without_characteristics(write):
    series = (
        "!Sample_title\ts1\ts2\ts3\n!Sample_geo_accession\tGSM1\tGSM2\tGSM3\n"
        "!Sample_characteristics_ch1\tclass: A\tclass: B\t\n"
    )
    study = read_study([write(series, "series.txt"), write(TEXT)])
    assert study.obs["geo_accession"].tolist() == ["GSM1", "GSM2", "GSM3"]


def test_an_h5ad_layer_may_be_called_raw(tmp_path):
    source = ad.AnnData(TABLE.T * 2, layers={"raw": TABLE.T.to_numpy()})
    source.write_h5ad(path := tmp_path / "a.h5ad")
    check(read_study(path, layer="raw"))
    source.raw = ad.AnnData(TABLE.T.iloc[:, :2])
    source.write_h5ad(path)
    check(read_study(path, layer="layers/raw"))
    assert read_study(path, layer="raw").var_names.tolist() == GENES[:2]


def test_a_loom_written_by_anndata_keeps_its_names(tmp_path):
    with h5py.File(path := tmp_path / "a.loom", "w") as loom:
        loom["matrix"] = TABLE.to_numpy()
        loom["row_attrs/var_names"], loom["col_attrs/obs_names"] = GENES, SAMPLES
    check(read_study(path))


def test_matlab_labels_may_be_sparse(tmp_path):
    labels = sparse.csc_matrix([[0.0], [0.0], [1.0]])
    sio.savemat(path := tmp_path / "a.mat", {"X": TABLE.T.to_numpy(), "Y": labels})
    assert read_study(path).obs["Y"].tolist() == [0, 0, 1]


@pytest.mark.parametrize("matrix", [TABLE, TABLE.T])
@pytest.mark.parametrize(
    "barcodes", ["barcode\ns1\ns2\ns3\n", '"x"\n"1"\t"s1"\n"2"\t"s2"\n"3"\t"s3"\n']
)
def test_matrix_market_lists_may_have_headers(write, matrix, barcodes):
    path = tenx(write, "", matrix)
    write(barcodes, "barcodes.tsv")
    check(read_study(path))


def test_a_feature_without_a_symbol_costs_no_other_its_own(write):
    path = tenx(write, "")
    write("TP53\tp53\nMYC\nKRAS\tras\nEGFR\tegfr\n", "features.tsv")
    assert read_study(path).var["symbol"].tolist()[2:] == ["ras", "egfr"]


def test_proteome_discoverer_ratios_are_not_samples_after_a_pass_through_r(write):
    header = "Accession,Abundance.Ratio...B.....A.,Abundance..s1,Abundance..s2,Abundance..s3\n"
    check(read_study(write(header + TABLE.assign(r=0.5)[["r", *SAMPLES]].to_csv(header=False))))
