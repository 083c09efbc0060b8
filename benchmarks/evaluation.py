"""κ sweeps and tuned accuracy curves against scikit-learn loops, and the Compare tab's work."""

import time
import warnings
from functools import partial
from itertools import product
from typing import Any

import numpy as np
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.manifold import ClassicalMDS, Isomap, LocallyLinearEmbedding, SpectralEmbedding
from sklearn.model_selection import GridSearchCV, StratifiedKFold, StratifiedShuffleSplit
from sklearn.preprocessing import StandardScaler, minmax_scale
from sklearn.svm import SVC

import core
from benchmarks.common import (
    argument_parser,
    best_time,
    format_seconds,
    load_study,
    print_table,
    timed,
)
from core.analysis.analysis import Analysis, Scope
from core.analysis.assessment import assessment_steps
from core.analysis.record import Record
from core.classifiers.svm import C_GRID
from core.comparison.tasks import Plan
from core.evaluation.curves import DIMS
from dashboard.storage.cache import Cache

STUDIES = ("lung-gordon", "prostate-singh", "srbct-gems")
TAB_STUDIES = ("lung-gordon", "proteomics-alzheimer-csf", "lung-bhattacharjee", "all-yeoh")
KAPPAS = range(5, 25)
NONLINEAR = {"isomap": Isomap, "lle": LocallyLinearEmbedding, "lem": SpectralEmbedding}


def our_sweep(X: np.ndarray, labels: np.ndarray) -> None:
    geometry = core.Geometry(X)
    for method in NONLINEAR:
        core.kappa_sweep(geometry, method, KAPPAS, labels=labels)


def peer_sweep(X: np.ndarray, labels: np.ndarray) -> None:
    """It finds only the class centres, where ours also computes every other measure."""
    for model, kappa in product(NONLINEAR.values(), KAPPAS):
        coords = minmax_scale(model(n_components=3, n_neighbors=kappa).fit_transform(X))
        np.array([coords[labels == name].mean(axis=0) for name in np.unique(labels)])


def peer_curve(X: np.ndarray, labels: np.ndarray) -> None:
    """Each label-free method embeds once, and LDA is fitted once per split."""
    most = max(DIMS)
    models = [PCA(most), ClassicalMDS(most)]
    models += [model(n_components=most, n_neighbors=10) for model in NONLINEAR.values()]
    pictures = [model.fit_transform(X) for model in models]
    for train, test in StratifiedShuffleSplit(10, train_size=1 / 3, random_state=0).split(
        X, labels
    ):
        lda = LinearDiscriminantAnalysis().fit(X[train], labels[train]).transform(X)
        for coords, d in product([*pictures, np.hstack([lda, pictures[0]])], DIMS):
            axes = StandardScaler().fit(coords[train, :d]).transform(coords[:, :d])
            search = GridSearchCV(SVC(kernel="linear"), {"C": C_GRID}, cv=StratifiedKFold(3))
            search.fit(axes[train], labels[train]).score(axes[test], labels[test])


def ratios(name: str, study: Any) -> list[list[str]]:
    X, labels = np.asarray(study.X), study.obs["class"].to_numpy(str)
    pairs = {
        "κ sweep, 3 methods x 20 values": (our_sweep, peer_sweep),
        "SVM curve, 6 methods x 9 dimensions x 10 splits": (core.accuracy_by_dimension, peer_curve),
    }
    rows = []
    for work, (ours, peer) in pairs.items():
        own = best_time(partial(ours, X, labels))
        with warnings.catch_warnings(action="ignore"):
            theirs, _ = timed(partial(peer, X, labels))
        rows.append(
            [name, work, format_seconds(own), format_seconds(theirs), f"{theirs / own:.1f}x"]
        )
    return rows


def tab_times(name: str, study: Any) -> list[object]:
    """The worker's time from a cold cache, preparation included and painting not."""
    analysis = Analysis(Record.of(study, name), Scope(label="class"), Cache())
    start, reached = time.perf_counter(), {}
    for step in assessment_steps(analysis, Plan()):
        reached[step.message] = time.perf_counter() - start
    scored, advised, pruned, *_, done = map(format_seconds, reached.values())
    return [name, study.n_obs, study.obs["class"].nunique(), scored, advised, pruned, done]


def main() -> None:
    data = argument_parser(__doc__).parse_args().data
    rows = (row for name in STUDIES for row in ratios(name, load_study(data / name)))
    print_table(["Study", "Work", "Eigenscope", "scikit-learn", "Ratio"], rows)
    stages = ["Scorecard and curves", "κ curves and advice", "Pruned", "C4.5"]
    times = (tab_times(name, load_study(data / name)) for name in TAB_STUDIES)
    print_table(["Compare tab", "Samples", "Classes", *stages], times)


if __name__ == "__main__":
    main()
