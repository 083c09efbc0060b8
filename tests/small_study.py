"""A small study with three classes, as an AnnData, as a record and as files."""

import numpy as np
import pandas as pd
from anndata import AnnData

from core.analysis.record import Record


def small_study(n_samples=40, n_genes=600, seed=0):
    """Each class raises its own 30 genes, from the first on. Every eighth sample has no class."""
    rng = np.random.default_rng(seed)
    number = np.arange(n_samples)
    codes = number // 2 % 3
    values = rng.normal(rng.uniform(5, 10, n_genes), 0.7, (n_samples, n_genes))
    values += 2.5 * (np.arange(n_genes) // 30 == codes[:, None])
    sheet = {
        "class": pd.Categorical(np.where(number % 8 == 7, None, np.array(list("ABC"))[codes])),
        "batch": pd.Categorical(np.where(number // 6 % 2, "late", "early")),
        "subject": [f"P{pair + 1:02}" for pair in number // 2],
        "age": rng.integers(30, 80, n_samples)[number // 2],
    }
    samples = pd.DataFrame(sheet, index=[f"S{i + 1:02}" for i in number])
    genes = pd.DataFrame(index=[f"G{i + 1:04}" for i in range(n_genes)])
    return AnnData(values.round(3), samples, genes)


def small_record(name="Small", **shape):
    return Record.of(small_study(**shape), name)


def write_files(folder, study=None):
    """expression.csv, samples.csv, members.txt (the first class) and gene_sets.gmt."""
    study = small_study() if study is None else study
    study.to_df().T.to_csv(folder / "expression.csv", index_label="gene")
    study.obs.to_csv(folder / "samples.csv", index_label="sample")
    members = study.obs_names[np.arange(study.n_obs) // 2 % 3 == 0]
    (folder / "members.txt").write_text("\n".join(members) + "\n")
    sets = [[f"set {n}", "", *study.var_names[30 * n : 30 * n + 30]] for n in range(6)]
    (folder / "gene_sets.gmt").write_text("".join("\t".join(row) + "\n" for row in sets))
