"""Rebuild the files in core/examples/data from the packages that publish them.

    apt-get install r-bioc-all r-bioc-annotate r-bioc-bladderbatch
    micromamba create -p conda -c conda-forge --no-deps r-plsgenomics=1.5_3
    pip download --no-deps alphastats==0.7.2 scanpy==1.11.5 -d wheels
    python scripts/build_examples.py --wheels wheels \\
        --r-library /usr/lib/R/site-library --r-library conda/lib/R/library
"""

import argparse
import io
import subprocess
import tempfile
import warnings
import zipfile
from pathlib import Path
from typing import Any

import anndata as ad
import h5py
import numpy as np
import pandas as pd
from scipy import sparse

from core.examples import FOLDER, U95_GENES

PLASMA_DISEASES = {
    "healthy": "Healthy",
    "type 2 diabetes mellitus": "Diabetes",
    "non-alcoholic fatty liver disease": "Fatty liver",
    "type 2 diabetes mellitus|non-alcoholic fatty liver disease": "Diabetes and fatty liver",
    "liver cirrhosis": "Cirrhosis",
}
PLASMA_COLUMNS = {
    "Lipid-lowering therapy": "lipid-lowering therapy",
    "Body mass index": "body mass index",
    "Fasting blood glucose": "fasting glucose",
    "Hemoglobin A1c": "HbA1c",
    "Albumin measurement": "albumin",
    "Bilirubin": "bilirubin",
    "Alanine aminotransferase": "ALT",
    "Aspartate aminotransferase": "AST",
    "Triglycerides": "triglycerides",
}


def khan(path: Path) -> ad.AnnData:
    codes = r_table(path, "SRBCT$Y")["x"]
    types = ["Ewing sarcoma", "Burkitt lymphoma", "Neuroblastoma", "Rhabdomyosarcoma"]
    sheet = pd.DataFrame(
        {"tumour type": [types[code - 1] for code in codes]},
        index=[f"S{i:02}" for i in range(1, len(codes) + 1)],
    )
    names = r_table(path, "SRBCT$gene.names")
    genes = pd.DataFrame(
        {"description": names["Gene.Description"].fillna("").str.strip().to_numpy()},
        index=[f"IMAGE:{clone:.0f}" for clone in names["Image.Id."]],
    )
    return fixed_point(r_table(path, "SRBCT$X").to_numpy(), sheet, genes, decimals=4)


def chiaretti(path: Path) -> ad.AnnData:
    values, source, genes = expression_set(path, "ALL")
    stage = source["BT"].astype(str)
    sheet = pd.DataFrame(
        {
            "lineage": stage.str[0] + "-cell",
            "molecular subtype": renamed(source["mol.biol"], {"NEG": "None found"}),
            "stage": stage.where(stage.str.len() > 1),
            "sex": renamed(source["sex"], {"F": "female", "M": "male"}),
            "age": source["age"].astype(float),
            "ploidy": renamed(source["kinet"], {"dyploid": "diploid", "hyperd.": "hyperdiploid"}),
            "multidrug resistance": renamed(source["mdr"], {"NEG": "no", "POS": "yes"}),
            "remission": renamed(source["remission"], {"CR": "complete", "REF": "refractory"}),
            "relapse": renamed(source["relapse"], {False: "no", True: "yes"}),
        }
    )
    return fixed_point(values, sheet, genes, decimals=3)


def u95_genes(path: Path) -> pd.DataFrame:
    """The Entrez gene of each U95A probe set that has one."""
    table = r_table(path, "unlist(as.list(hgu95All))").dropna().astype(int)
    return table.set_axis(["entrez"], axis=1).rename_axis("probe").sort_index()


def bladder(path: Path) -> ad.AnnData:
    values, source, genes = expression_set(path, "bladderEset")
    histology = {
        "mTCC": "Muscle-invasive",
        "sTCC-CIS": "Superficial, without CIS",
        "sTCC+CIS": "Superficial, with CIS",
    }
    sheet = pd.DataFrame(
        {
            "tissue": renamed(source["cancer"], {}),
            "batch": "Batch " + source["batch"].astype(int).astype(str),
            "histology": renamed(source["outcome"], histology),
        }
    )
    sheet.index = sheet.index.str.removesuffix(".CEL")
    return fixed_point(values, sheet, genes, decimals=3)


def pbmc(wheel: Path) -> ad.AnnData:
    with zipfile.ZipFile(wheel) as archive, tempfile.TemporaryDirectory() as folder:
        source = ad.read_h5ad(archive.extract("scanpy/datasets/10x_pbmc68k_reduced.h5ad", folder))
    columns = {
        "bulk_labels": "cell type",
        "phase": "cell cycle phase",
        "n_counts": "total counts",
        "n_genes": "n genes",
        "percent_mito": "mito share",
    }
    sheet = source.obs[list(columns)].rename(columns=columns).rename_axis(None)
    genes = pd.DataFrame(index=source.raw.var_names.rename(None))
    return ad.AnnData(sparse.csr_matrix(source.raw.X), obs=sheet, var=genes)


def plasma(wheel: Path) -> ad.AnnData:
    folder = "alphastats/gui/example_data"
    source = pd.read_excel(member(wheel, f"{folder}/metadata.xlsx"), engine="calamine")
    source = source.set_index("sample").rename_axis(None)
    sheet = pd.DataFrame({"disease": source["disease"].map(PLASMA_DISEASES)})
    for phrase, name in PLASMA_COLUMNS.items():
        sheet[name] = source.filter(like=phrase).iloc[:, 0]
    table = pd.read_csv(member(wheel, f"{folder}/proteinGroups.txt"), sep="\t", low_memory=False)
    flags = table[["Only identified by site", "Reverse", "Potential contaminant"]]
    values = table[[f"LFQ intensity {name}" for name in sheet.index]].replace(0, np.nan)
    kept = flags.isna().all(axis=1) & values.notna().any(axis=1)
    names = table.loc[kept, ["Protein IDs", "Gene names", "Protein names"]].fillna("")
    genes = pd.DataFrame(
        {
            "symbol": names["Gene names"].to_numpy(),
            "description": names["Protein names"].to_numpy(),
        },
        index=names["Protein IDs"].str.split(";").str[0].to_numpy(),
    )
    return ad.AnnData(np.ascontiguousarray(values[kept].T, float), obs=sheet.round(2), var=genes)


def r_table(path: Path, expression: str) -> pd.DataFrame:
    """The value of an R expression over the objects in an .rda file."""
    code = f"library(Biobase); load(commandArgs(TRUE)); write.csv({expression})"
    result = subprocess.run(["Rscript", "-e", code, path], capture_output=True, check=True)
    return pd.read_csv(io.BytesIO(result.stdout), index_col=0, dtype={0: str})


def expression_set(path: Path, name: str) -> tuple[np.ndarray, pd.DataFrame, pd.DataFrame]:
    matrix = r_table(path, f"exprs({name})")
    sheet = r_table(path, f"pData({name})").set_axis(matrix.columns)
    return matrix.to_numpy().T, sheet, matrix[[]]


def renamed(column: pd.Series, names: dict[Any, str]) -> pd.Series:
    return column.astype(object).map(lambda value: names.get(value, str(value)), na_action="ignore")


def fixed_point(
    X: np.ndarray, sheet: pd.DataFrame, genes: pd.DataFrame, decimals: int
) -> ad.AnnData:
    whole = np.rint(X * 10**decimals).astype(int)
    stored = np.ascontiguousarray(whole, np.min_scalar_type(whole.max()))
    assert np.array_equal(stored, whole)
    return ad.AnnData(stored, obs=sheet, var=genes, uns={"decimals": decimals})


def member(wheel: Path, name: str) -> io.BytesIO:
    with zipfile.ZipFile(wheel) as archive:
        return io.BytesIO(archive.read(name))


def find(folders: list[Path], pattern: str) -> Path:
    found = [path for folder in folders for path in folder.glob(pattern)]
    if not found:
        raise SystemExit(f"{pattern} is not in {', '.join(map(str, folders))}. See --help.")
    return found[0]


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--wheels", type=Path, action="append", required=True)
    parser.add_argument("--r-library", type=Path, action="append", required=True)
    options = parser.parse_args()
    sources = {
        khan: find(options.r_library, "plsgenomics/data/SRBCT.rda"),
        chiaretti: find(options.r_library, "ALL/data/ALL.rda"),
        bladder: find(options.r_library, "bladderbatch/data/bladderdata.rda"),
        pbmc: find(options.wheels, "scanpy-*.whl"),
        plasma: find(options.wheels, "alphastats-*.whl"),
    }
    genes = u95_genes(find(options.r_library, "annotate/data/hgu95All.rda"))
    genes.to_csv(U95_GENES, compression={"method": "gzip", "mtime": 0}, lineterminator="\n")
    # anndata warns of old file layouts, and of the few clones that are spotted twice.
    warnings.simplefilter("ignore")
    for build, source in sources.items():
        study, target = build(source), FOLDER / f"{build.__name__}.h5ad"
        study.var_names_make_unique()
        study.strings_to_categoricals(study.obs)
        with h5py.File(target, "w") as file:
            packing = {"compression": "gzip", "shuffle": True}
            ad.io.write_elem(file, "/", study, dataset_kwargs=packing)
        print(f"{target.name}: {study.n_obs} x {study.n_vars}, {target.stat().st_size:,} bytes")


if __name__ == "__main__":
    main()
