"""How well a frozen classifier carries over to other cohorts and platforms, and how fast.

    python -m benchmarks.transfer [pairs] [platforms] [familiar] [speed]

The peer is a linear SVM on ranks within each sample. Times are CPU seconds.
"""

import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from anndata import AnnData
from scipy import sparse
from scipy.stats import rankdata
from sklearn.metrics import balanced_accuracy_score
from sklearn.svm import SVC

import core
from benchmarks.cohort_pairs import SEQUENCED, TISSUES, TUNED, UNSEEN, both_ways, cohort
from benchmarks.common import argument_parser, print_table

HALVED = (
    "dlbcl-shipp",
    "prostate-singh",
    "lung-gordon",
    "srbct-gems",
    "colon-alon",
    "rnaseq-mouse-influenza",
    "singlecell-pbmc68k",
)
HIDDEN_FROM = ("srbct-gems", "lung-bhattacharjee", "leukemia-armstrong")


def by_symbol(study: AnnData) -> pd.DataFrame:
    symbols = core.annotate_genes(study)["human_symbol"]
    return study.to_df().T.groupby(symbols.to_numpy()).mean().T


def svm(first: pd.DataFrame, labels: pd.Series, second: pd.DataFrame) -> np.ndarray:
    genes = first.columns.intersection(second.columns)
    train, test = (rankdata(each[genes], axis=1) / len(genes) for each in (first, second))
    return SVC(kernel="linear", class_weight="balanced").fit(train, labels).predict(test)


def calls(table: pd.DataFrame, truth: pd.Series) -> pd.DataFrame:
    return table.assign(right=table["label"] == truth.astype(object))


def print_confidence(tables: list[pd.DataFrame]) -> None:
    every = pd.concat(tables)
    bands = every.groupby(pd.cut(every["confidence"], [0, 0.6, 0.7, 0.8, 0.9, 1]), observed=True)
    rows = ((band, len(t), t["confidence"].mean(), t["right"].mean()) for band, t in bands)
    print_table(["Confidence", "Calls", "Mean confidence", "Right"], rows)


def pairs(data: Path) -> None:
    for chosen in (TUNED, UNSEEN, SEQUENCED):
        rows, tables = {}, []
        for title, first, second in both_ways(data, chosen):
            model, truth = core.train_classifier(first, "class"), second.obs["class"]
            tables.append(table := calls(model.predict(second), truth))
            alone = [
                (model.predict(second[(truth == name).to_numpy()])["label"] == name).mean()
                for name in model.classes
            ]
            peer = svm(by_symbol(first), first.obs["class"], by_symbol(second))
            scores = [balanced_accuracy_score(truth, each) for each in (table["label"], peer)]
            rows[title] = *scores, np.mean(alone), table["familiar"].mean()
        rows["Mean"] = tuple(np.mean(list(rows.values()), axis=0))
        header = ["Direction", "Balanced accuracy", "SVM", "A class at a time", "Familiar"]
        print_table(header, ((title, *row) for title, row in rows.items()))
        print_confidence(tables)


def changes(values: pd.DataFrame, rng: np.random.Generator) -> Iterator[tuple[str, pd.DataFrame]]:
    """`values` are logs. Every gene gets its own offset and gain, as a new probe would give it."""
    n_genes, centre = values.shape[1], values.mean()
    offsets = rng.standard_t(4, n_genes) * 0.6 * centre.std()
    moved = centre + offsets + (values - centre) * rng.uniform(0.3, 1.3, n_genes)
    amounts = np.exp2(moved.clip(upper=np.quantile(moved, 0.999)))
    depths = rng.uniform(20, 200, (len(values), 1)) * n_genes
    counts = rng.poisson(amounts.div(amounts.sum(axis=1), axis=0) * depths)
    yield "None", values
    yield "Offsets and gains", moved
    yield "The same, and 70% of genes lost", moved.loc[:, rng.random(n_genes) < 0.3]
    yield "The same, sequenced", pd.DataFrame(counts, values.index, values.columns)
    yield "Centred gene by gene", values - centre


def platforms(data: Path) -> None:
    rows, tables, rng = [], [], np.random.default_rng(0)
    for name in HALVED:
        study = cohort(data, name)
        prepared = core.prepare(study)
        values = prepared.values.toarray() if sparse.issparse(prepared.values) else prepared.values
        logs = pd.DataFrame(
            values, study.obs_names[prepared.samples], study.var_names[prepared.genes]
        )
        labels = study.obs["class"].astype(object).loc[logs.index]
        half = labels.groupby(labels).cumcount() % 2 == 0
        model, truth = core.train_classifier(AnnData(logs[half]), labels[half]), labels[~half]
        for change, changed in changes(logs[~half], rng):
            tables.append(table := calls(model.predict(changed), truth))
            guesses = table["label"], svm(logs[half], labels[half], changed)
            scores = (balanced_accuracy_score(truth, each) for each in guesses)
            rows.append((change, *scores, table["familiar"].mean()))
    means = pd.DataFrame(rows).groupby(0, sort=False).mean()
    print_table(["Change", "Balanced accuracy", "SVM", "Familiar"], means.itertuples())
    print_confidence(tables)


def familiar(data: Path) -> None:
    strangers, hidden, kept = [], [], []
    for name, tissue in TISSUES.items():
        model = core.train_classifier(cohort(data, name), "class")
        others = (other for other, its in TISSUES.items() if its != tissue)
        strangers += [model.predict(cohort(data, other))["familiar"].mean() for other in others]
    for name in HIDDEN_FROM:
        study = cohort(data, name)
        labels = study.obs["class"].astype(object)
        half = (labels.groupby(labels).cumcount() % 2 == 0).to_numpy()
        for absent in labels.unique():
            known = (labels != absent).to_numpy()
            model = core.train_classifier(study[half & known], "class")
            flags = model.predict(study)["familiar"]
            hidden.append(flags[~known].mean())
            kept.append(flags[known & ~half].mean())
    cases = {"Another tissue": strangers, "A hidden class": hidden, "Known classes": kept}
    rows = ((case, len(shares), float(np.mean(shares))) for case, shares in cases.items())
    print_table(["Samples", "Cases", "Familiar"], rows)


def cpu_seconds(work: Callable[..., Any], *arguments: Any) -> float:
    start = time.process_time()
    work(*arguments)
    return time.process_time() - start


def speed(_: Path) -> None:
    rng, n_genes, n_cells, seen = np.random.default_rng(0), 20_000, 100_000, 1000
    var = pd.DataFrame(index=[f"g{at}" for at in range(n_genes)])
    X = rng.standard_normal((10_000, n_genes), np.float32)
    X += rng.normal(7, 2, n_genes).astype(np.float32)
    X[::2, :200] += 1
    step, labels = n_genes // seen, np.arange(200) % 2
    columns = rng.integers(0, step, (n_cells, seen), np.int32)
    columns += np.arange(0, n_genes, step, dtype=np.int32)
    counts = rng.integers(1, 5, columns.size, np.int8).astype(np.float32)
    cells = sparse.csr_matrix((counts, columns.ravel(), np.arange(n_cells + 1) * seen))
    first = AnnData(X[:200], var=var)
    model = core.train_classifier(first, labels)
    peer = cpu_seconds(svm, first.to_df(), labels, pd.DataFrame(X[:1000], columns=var.index))
    many = cpu_seconds(model.predict, AnnData(X, var=var))
    rows = [
        ("Train on 200 x 20,000", cpu_seconds(core.train_classifier, first, labels)),
        ("Apply to 10,000 x 20,000", many),
        ("The SVM's time a sample, as a multiple of that", 10 * peer / many),
        (
            "Apply to 100,000 cells of 1,000 genes",
            cpu_seconds(model.predict, AnnData(cells, var=var)),
        ),
        ("The file, in kB", len(model.to_json()) // 1000),
    ]
    print_table(["Job", "Seconds"], rows)


def main() -> None:
    parts = {part.__name__: part for part in (pairs, platforms, familiar, speed)}
    parser = argument_parser(__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(parts)}; by default all")
    options = parser.parse_args()
    for name in options.parts or parts:
        parts[name](options.data)


if __name__ == "__main__":
    main()
