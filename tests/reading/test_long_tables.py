"""Tables with a row for each gene in each sample."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core import InputError, read_study
from core.reading import AmbiguousInput, text
from tests.reading.simulated import SAMPLES, assert_reads, table

LOGS, INTENSITIES, COUNTS = table("logs"), table("intensities"), table("counts")


def long(wide, gene="gene", sample="sample", value="value"):
    rows = wide.rename_axis(gene).reset_index()
    return rows.melt(gene, var_name=sample, value_name=value)


def noise(rows):
    return np.random.default_rng(1).random(len(rows)).round(5)


@pytest.mark.parametrize(
    "names",
    [
        ("gene", "sample", "value"),
        ("Var1", "Var2", "value"),
        ("symbol", "name", "expr"),
        ("variable", "mouse", "y"),
        ("Gen", "Probenname", "Messwert"),
        ("analyte", "Patient ID", "pg/ml"),
        ("Protein", "originalRUN", "LogIntensities"),
    ],
)
@settings(max_examples=4, derandomize=True, deadline=None, database=None)
@given(order=st.permutations(range(5)), shuffled=st.booleans(), numbered=st.booleans())
def test_any_names_in_any_order(tmp_path_factory, names, order, shuffled, numbered):
    rows = long(LOGS, *names)
    rows["diet"] = rows[names[1]].str[:3]
    rows["age"] = rows[names[1]].str[-1].astype(int) + 40.5
    rows = rows.sample(frac=1, random_state=0).reset_index(drop=True) if shuffled else rows
    path = tmp_path_factory.mktemp("long") / "t.csv"
    rows.iloc[:, order].to_csv(path, index=numbered)
    assert_reads(study := read_study(path), LOGS)
    assert study.obs.loc[SAMPLES, "diet"].tolist() == ["ctl"] * 3 + ["trt"] * 3
    assert study.obs.loc["trt_2", "age"] == 42.5


@pytest.mark.parametrize(
    "style", [{"sep": ";", "decimal": ","}, {"header": False, "sep": "\t"}, {"quoting": 1}]
)
def test_saved_in_other_ways_and_read_in_many_blocks(write, monkeypatch, style):
    monkeypatch.setattr(text, "CHUNK_BYTES", 997)
    assert_reads(read_study(write(long(LOGS).to_csv(index=False, **style))), LOGS)


def diann():
    rows = long(INTENSITIES, "Protein.Group", "Run", "PG.MaxLFQ")
    rows = pd.concat([rows.assign(**{"Precursor.Charge": z}) for z in (2, 3)])
    rows["Precursor.Id"] = rows["Protein.Group"] + "K" + rows["Precursor.Charge"].astype(str)
    rows["File.Name"] = "D:\\raw\\" + rows["Run"] + ".raw"
    rows["Genes"] = rows["Protein.Group"].str.lower()
    rows["PG.Quantity"] = 3 * rows["PG.MaxLFQ"]
    rows["Precursor.Quantity"] = rows["PG.MaxLFQ"] * rows["Precursor.Charge"]
    return rows.assign(**{f"Score.{i}": noise(rows) for i in range(30)})


@pytest.mark.parametrize("save", ["to_csv", "to_parquet"])
def test_diann_counts_each_protein_once(tmp_path, save):
    rows, expected = diann(), INTENSITIES.copy()
    rows.loc[0, "PG.MaxLFQ"], expected.iloc[:2, 0] = 0, np.nan
    getattr(rows.drop(index=1), save)(path := tmp_path / "report", index=False)
    assert_reads(study := read_study(path), expected)
    assert study.var.loc["GENE5", "symbol"] == "gene5"
    assert read_study(path, layer="PG.Quantity").to_df().loc["trt_1", "GENE5"] == pytest.approx(
        3 * expected.loc["GENE5", "trt_1"]
    )


def test_rows_that_disagree_are_asked_about(write):
    path = write(diann().drop(columns=["PG.MaxLFQ", "PG.Quantity"]).to_csv(index=False))
    with pytest.raises(AmbiguousInput, match="several different values") as asked:
        read_study(path)
    added, averaged, apart = (read_study(path, **c.options) for c in asked.value.choices)
    assert_reads(added, 5 * INTENSITIES)
    assert_reads(averaged, 2.5 * INTENSITIES)
    assert apart.shape == (6, 240)


def test_olink_without_its_controls(write):
    rows = long(LOGS.assign(NEG=0.1), "OlinkID", "SampleID", "NPX")
    rows["Sample_Type"] = np.where(rows["SampleID"] == "NEG", "NEGATIVE_CONTROL", "SAMPLE")
    rows["Assay"] = rows["OlinkID"].str.lower().replace("gene1", "gene0")
    rows["PlateID"] = "plate" + rows["SampleID"].str[-1]
    rows = rows.assign(LOD=noise(rows), Count=7, QC_Warning=np.where(noise(rows) > 0.9, "W", "P"))
    assert_reads(study := read_study(write(rows.to_csv(index=False, sep=";"))), LOGS)
    assert list(study.obs) == ["PlateID"]
    assert study.var["symbol"].tolist()[:3] == ["gene0", "gene0", "gene2"]


@pytest.mark.parametrize("names", [("condition", "replicate"), ("patient", "visit"), ("u", "v")])
def test_a_sample_may_be_named_by_two_columns(write, names):
    rows = long(COUNTS, value="count")
    rows[list(names)] = rows.pop("sample").str.split("_", expand=True)
    study = read_study(write(rows.to_csv(index=False)))
    assert_reads(study, COUNTS)
    assert study.obs.loc[SAMPLES, names[0]].tolist() == ["ctl"] * 3 + ["trt"] * 3


def test_replicates_side_by_side_in_a_table_of_groups(write):
    groups = {g: LOGS.filter(like=g).set_axis(["r1", "r2", "r3"], axis=1) for g in ("ctl", "trt")}
    study = read_study(write(pd.concat(groups, names=["condition"]).to_csv()))
    assert_reads(study, LOGS.rename(columns=lambda name: name.replace("_", "_r")))
    assert study.obs.loc["trt_r1"].to_dict() == {"condition": "trt", "replicate": "r1"}


def test_numbered_samples_and_genes(write):
    wide = COUNTS.set_axis([*"123456"], axis=1).set_axis([str(7000 + i) for i in range(120)])
    assert_reads(read_study(write(long(wide, "entrez", "mouse", "n").to_csv(index=False))), wide)


def test_sparse_counts_have_zeros_where_rows_are_absent(write):
    counts = COUNTS // 100
    rows = long(counts[counts.any(axis=1)], sample="cell", value="count").query("count > 0")
    assert_reads(read_study(write(rows.to_csv(index=False))), counts[counts.any(axis=1)])


def test_stacked_salmon_files(write):
    rows = long(COUNTS, "Name", value="NumReads").assign(Length=900, EffectiveLength=700)
    assert_reads(read_study(write(rows.assign(TPM=noise(rows)).to_csv(index=False))), COUNTS)


def test_unknown_quantities_and_roles_are_asked_about(write):
    rows = long(LOGS, value="green")
    path = write(rows.assign(red=noise(rows)).to_csv(index=False))
    with pytest.raises(AmbiguousInput, match="Which column holds") as asked:
        read_study(path)
    assert_reads(read_study(path, **asked.value.choices[0].options), LOGS)
    path = write("u,v,w\nka,qa,1.5\nka,qb,2\nkb,qa,3\nkb,qb,4\n")
    with pytest.raises(AmbiguousInput, match="names the samples") as asked:
        read_study(path)
    firsts = {read_study(path, **choice.options).obs_names[0] for choice in asked.value.choices}
    assert firsts == {"ka", "qa"}


def test_faults_name_their_cause(write):
    rows = long(LOGS).astype(str)
    with pytest.raises(InputError, match="single sample"):
        read_study(write(rows[:120].assign(q=noise(rows[:120])).to_csv(index=False)))
    rows.loc[300, "value"] = "<LOD"
    with pytest.raises(AmbiguousInput, match=r"Row 302, column value .*<LOD") as asked:
        read_study(path := write(rows.to_csv(index=False)))
    assert np.isnan(read_study(path, **asked.value.choices[0].options).X).sum() == 1


def test_one_row_spelled_otherwise_splits_no_sample_and_loses_no_label(write):
    wide = LOGS.rename(columns={"ctl_1": "caf\u00e9"})
    rows = long(wide).assign(diet=np.repeat(["lean", "fat"], 360))
    rows.loc[5, ["sample", "diet"]] = "cafe\u0301", "LEAN"
    assert_reads(study := read_study(write(rows.to_csv(index=False))), wide)
    assert study.obs["diet"].tolist() == ["lean"] * 3 + ["fat"] * 3


def test_joined_files_and_totals_add_nothing_and_a_cut_is_noticed(write):
    rows = long(LOGS)
    content = rows[:360].to_csv(index=False) + rows[360:].to_csv(index=False)
    assert_reads(read_study(write(content + "Total,,99\n")), LOGS)
    with pytest.raises(AmbiguousInput, match="truncated"):
        read_study(write(content + "GENE1,tr"))


def test_matrices_with_crossing_labels_are_not_long(write):
    sites = LOGS.reset_index(drop=True)
    sites.insert(0, "residue", list("STY") * 40)
    sites.insert(0, "protein", np.repeat(LOGS.index[:40], 3))
    assert read_study(write(sites.to_csv(index=False))).shape == (6, 120)
    visits = LOGS[:8].T.reset_index(drop=True).assign(patient=[*"aabbcc"], visit=[*"xy"] * 3)
    assert read_study(write(visits.to_csv(index=False))).shape == (6, 8)
