"""Files that hold several matrices, of which one is the right one to start from."""

import anndata as ad
import h5py
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from core import read_study
from tests.reading.simulated import GENES, SAMPLES, assert_reads, table

COUNTS, INTENSITIES = table("counts"), table("intensities")
LOGS = np.log1p(COUNTS)
SCALED = ((LOGS.T - LOGS.T.mean()) / LOGS.T.std()).T
KINDS = ["Gene Expression"] * 110 + ["Antibody Capture"] * 10


@pytest.mark.parametrize(
    ("X", "layers", "raw", "expected"),
    [
        (SCALED, {"counts": COUNTS}, None, COUNTS),
        (SCALED, {"lognorm": LOGS, "raw_counts": COUNTS}, LOGS, COUNTS),
        (SCALED, {}, LOGS, LOGS),
        (SCALED[:50], {"counts": COUNTS[:50]}, LOGS, LOGS),
        (SCALED, {"velocity": COUNTS, "counts": SCALED}, SCALED * 2, SCALED),
        (LOGS, {"counts": COUNTS}, COUNTS, LOGS),
    ],
)
def test_scaled_values_give_way(tmp_path, X, layers, raw, expected):
    stored = {name: sparse.csr_matrix(layer.T) for name, layer in layers.items()}
    source = ad.AnnData(X.T, layers=stored, raw=None if raw is None else ad.AnnData(raw.T))
    source.write_h5ad(path := tmp_path / "a.h5ad")
    assert_reads(study := read_study(path), expected)
    assert ("scaled" in " ".join(study.uns["reading"]["notes"])) == (expected is not X)
    assert_reads(read_study(path, layer="X"), X)


def test_an_exported_analysis_keeps_its_own_matrix(tmp_path):
    source = ad.AnnData(SCALED.T, layers={"counts": COUNTS.T}, uns={"eigenscope": {"version": "1"}})
    source.var["feature_type"] = KINDS
    source.write_h5ad(path := tmp_path / "a.h5ad")
    assert_reads(read_study(path), SCALED)


def as_h5ad(path):
    source = ad.AnnData(COUNTS.T, layers={"more": COUNTS.T * 2})
    source.var["feature_types"] = KINDS
    source.write_h5ad(path)


def as_tenx(path):
    X = sparse.csr_matrix(COUNTS.T)
    parts = {"data": X.data, "indices": X.indices, "indptr": X.indptr, "shape": COUNTS.shape}
    features = {"features/id": GENES, "features/name": GENES, "features/feature_type": KINDS}
    with h5py.File(path, "w") as root:
        for name, values in (parts | features | {"barcodes": SAMPLES}).items():
            root[f"matrix/{name}"] = values


def as_loom(path):
    with h5py.File(path, "w") as root:
        root["matrix"], root["col_attrs/CellID"] = COUNTS.to_numpy(), SAMPLES
        root["row_attrs/Gene"], root["row_attrs/feature_types"] = GENES, KINDS


@pytest.mark.parametrize(
    "save", [as_h5ad, as_tenx, as_loom, COUNTS.assign(feature_type=KINDS).to_csv]
)
def test_antibodies_stay_apart_from_rna(tmp_path, save):
    save(path := tmp_path / "cells.h5ad")
    assert_reads(rna := read_study(path), COUNTS[:110])
    assert_reads(antibodies := read_study(path, layer="Antibody Capture"), COUNTS[110:])
    assert antibodies.uns["reading"]["layer"] in rna.uns["reading"]["layers"]
    assert_reads(read_study(path, layer=rna.uns["reading"]["layer"]), COUNTS[:110])


@pytest.mark.parametrize(
    ("identifier", "right", "wrong"),
    [
        ("Accession", "Abundances (Normalized): {}: Sample", ["Abundance: {}: Sample"]),
        ("Accession", "Abundances..Normalized...{}", ["Abundance..{}", "Abundances.Count..{}"]),
        ("Accession", "Abundances (Grouped): {}", ["Abundances (Grouped) CV [%]: {}"]),
        ("Protein IDs", "Ratio.H.L.normalized.{}", ["Ratio.H.L.{}", "Intensity.L.{}"]),
        ("Protein IDs", "Ratio H/L {}", ["Ratio H/L count {}", "Ratio H/L variability [%] {}"]),
        ("Protein IDs", "Intensity {}", ["Intensity {}___1", "Peptides {}"]),
        ("Protein ID", "{} Razor Intensity", ["{} Total Intensity", "{} Unique Intensity"]),
        ("Protein ID", "{} Intensity", ["{} Unique Intensity", "{} MaxLFQ Total Intensity"]),
        ("PG.ProteinGroups", "X.1..{}.raw.PG.Quantity", ["X.1..{}.raw.PG.Cscore"]),
        ("gene", "{}_count", ["{}_FPKM", "{}_TPM"]),
        ("gene", "{}", ["TPM.{}"]),
        ("protein", "Normalized {}", ["Raw {}", "{} Spectral Count"]),
        ("protein", "{} Area", ["{} Peptides"]),
    ],
)
def test_one_quantity_of_several_is_the_samples(write, identifier, right, wrong):
    parts = [(3 * INTENSITIES).rename(columns=name.format) for name in wrong]
    wide = pd.concat([*parts, INTENSITIES.rename(columns=right.format)], axis=1)
    assert_reads(read_study(write(wide.rename_axis(identifier).to_csv())), INTENSITIES)


def test_another_quantity_can_be_chosen(write):
    path = write(COUNTS.add_suffix("_count").join(LOGS.add_suffix("_TPM")).to_csv())
    assert read_study(path).uns["reading"]["layers"] == ["count", "TPM"]
    assert_reads(read_study(path, layer="TPM"), LOGS)


def test_genes_come_before_transcripts(write):
    for sample in SAMPLES:
        for name, counts in (("quant.genes.sf", COUNTS), ("quant.sf", COUNTS.T.add_suffix(".1").T)):
            columns = {"Length": 9, "EffectiveLength": 8, "TPM": 1, "NumReads": counts[sample]}
            content = pd.DataFrame(columns).rename_axis("Name").to_csv(sep="\t")
            folder = write(content, f"salmon/{sample}/{name}").parents[1]
    assert_reads(study := read_study(folder), COUNTS)
    (other,) = set(study.uns["reading"]["tables"]) - {study.uns["reading"]["file"]}
    assert read_study(folder, table=other).var_names[0] == "GENE0.1"


@pytest.mark.parametrize("header", [False, True])
def test_attributes_may_stand_before_each_samples_counts(write, header):
    for sample in SAMPLES:
        columns = {"symbol": COUNTS.index.str.lower(), "length": 900, "count": COUNTS[sample]}
        content = pd.DataFrame(columns).to_csv(sep="\t", header=header)
        folder = write(content + "__no_feature\t\t\t7\n", f"counts/{sample}.tsv").parent
    assert_reads(study := read_study(folder), COUNTS)
    assert study.var["symbol"].iloc[0] == "gene0"
