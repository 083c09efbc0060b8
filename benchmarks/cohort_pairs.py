"""Public cohorts that share classes, with symbols, for the transfer and replication benchmarks."""

from functools import cache
from pathlib import Path

import pandas as pd
from anndata import AnnData

import core
from benchmarks.common import load_study

LEUKAEMIA = {"ALL": "ALL", "AML": "AML"}
LUNG = {"tumor": "tumour", "adenocarcinoma": "tumour", "normal": "normal"}
GRADE = {"grade IV": "high", "grade III": "low", "CG": "high", "NG": "high"}
GRADE |= {"CO": "low", "NO": "low"}
SUBTYPE = {"Proneural": "Proneural", "Mesenchymal": "Mesenchymal"}
# The method's settings were chosen on the first pairs. The others were first run afterwards.
TUNED = (
    ("leukemia-golub", "leukemia-armstrong", "class", LEUKAEMIA),
    ("lung-beer", "lung-bhattacharjee", "class", LUNG),
    ("glioma-freije", "glioma-phillips", "class", GRADE),
    ("glioma-freije", "glioma-nutt", "class", GRADE),
)
UNSEEN = (
    ("glioma-phillips", "glioma-nutt", "class", GRADE),
    ("glioma-freije", "glioma-phillips", "subtype", SUBTYPE),
)
LINEAGE = {"B-cell": "B", "T-cell": "T", "CD19+ B": "B", "CD4+/CD25 T Reg": "T"}
LINEAGE |= dict.fromkeys(("CD8+ Cytotoxic T", "CD8+/CD45RA+ Naive Cytotoxic"), "T")
LINEAGE |= dict.fromkeys(("CD4+/CD45RO+ Memory", "CD4+/CD45RA+/CD25- Naive T"), "T")
MYELOID = {"ALL": "lymphoid", "CD19+ B": "lymphoid", "AML": "myeloid", "CD14+ Monocyte": "myeloid"}
# Arrays against sequencing. No two of these studies are of the same kind of sample.
SEQUENCED = (
    ("chiaretti", "singlecell-pbmc68k", "class", LINEAGE),
    ("leukemia-armstrong", "singlecell-pbmc68k", "class", MYELOID),
    ("leukemia-golub", "singlecell-pbmc68k", "class", MYELOID),
    ("chiaretti", "rnaseq-hapmap", "sex", {"female": "female", "male": "male"}),
)
TISSUES = {
    "leukemia-golub": "blood",
    "leukemia-armstrong": "blood",
    "dlbcl-shipp": "blood",
    "lung-beer": "lung",
    "lung-bhattacharjee": "lung",
    "lung-gordon": "lung",
    "glioma-freije": "brain",
    "glioma-phillips": "brain",
    "glioma-nutt": "brain",
    "prostate-singh": "prostate",
    "breast-west": "breast",
}


@cache
def cohort(data: Path, name: str) -> AnnData:
    """`data` lies beside `cohorts`, and `platforms`, whose tables name the probes."""
    if name == "chiaretti":
        study = core.load_example(name)
        study.obs["class"] = study.obs["lineage"]
        return study
    study = load_study(data / name if (data / name).is_dir() else data.parent / "cohorts" / name)
    for path in sorted((data.parent / "platforms").glob("*.csv")):
        symbols = pd.read_csv(path, index_col=0)["symbol"].reindex(study.var_names)
        if symbols.count() > max(study.n_vars / 10, study.var.get("symbol", symbols[:0]).count()):
            study.var["symbol"] = symbols
    return study


def with_classes(study: AnnData, column: str, classes: dict[str, str]) -> AnnData:
    """The samples of these classes, under their common names in the column `class`."""
    labels = study.obs[column].astype(object).map(classes)
    study = study[labels.notna().to_numpy()].copy()
    study.obs["class"] = labels.dropna()
    return study


def both_ways(data: Path, pairs: tuple) -> list[tuple[str, AnnData, AnnData]]:
    directions = []
    for first, second, column, classes in pairs:
        a, b = (with_classes(cohort(data, name), column, classes) for name in (first, second))
        directions += [(f"{first} to {second}", a, b), (f"{second} to {first}", b, a)]
    return directions
