"""Speed of the rankings against scikit-feature, of the accuracy curve, and by number of classes."""

from functools import partial

from skfeature.function.similarity_based.fisher_score import fisher_score
from skfeature.function.similarity_based.lap_score import lap_score

import core
from benchmarks.common import best_time, format_seconds, print_table
from benchmarks.synthetic import planted_classes
from core.ranking import RANKINGS, Evidence, RankSettings, StandardGenes, ranking_table

PUBLISHED = ("t", "fisher", "laplacian", "lsdf", "semimm")


def main() -> None:
    header = ["Fisher + Laplacian", "Ours", "scikit-feature", "Ratio", 'With mode="index"', "Ratio"]
    print_table(header, (_against_peer(*shape) for shape in [(60, 7000), (1000, 20000)]))
    classes = (2, 5, 20)
    print_table(
        ["200 x 20,000", *(f"{count} classes" for count in classes)],
        ([method, *(_ranking_time(method, count) for count in classes)] for method in RANKINGS),
    )
    print_table(["Task", "Time"], [_moving_lambda(), _curve(2), _curve(5)])


def _against_peer(n: int, genes: int) -> list[str]:
    """The peer's default output takes time quadratic in the genes, so its other mode is shown."""
    X, labels = planted_classes(n, genes)

    def peer(mode: str) -> None:
        fisher_score(X, labels, mode=mode)
        lap_score(X.copy(), mode=mode)

    ours = best_time(lambda: [core.rank_genes(X, m, labels) for m in ("fisher", "laplacian")])
    row = [f"{n:,} x {genes:,}", format_seconds(ours)]
    for mode in ("rank", "index"):
        theirs = best_time(partial(peer, mode), repeats=2 if n < 100 else 1)
        row += [format_seconds(theirs), f"{theirs / ours:.1f}x"]
    return row


def _ranking_time(method: str, classes: int) -> str:
    X, labels = planted_classes(200, 20000, classes)
    return format_seconds(best_time(lambda: core.rank_genes(X, method, labels)))


def _moving_lambda() -> list[str]:
    X, labels = planted_classes(200, 20000)
    evidence = Evidence(StandardGenes(X), labels)
    seconds = best_time(lambda: ranking_table(evidence, "semimm", RankSettings(lam=0.3)))
    return ["Re-rank for a new λ, 200 x 20,000", format_seconds(seconds)]


def _curve(classes: int) -> list[str]:
    X, labels = planted_classes(100, 10000, classes)
    work = partial(core.accuracy_by_gene_count, X, labels, PUBLISHED, labelled_per_class=4)
    task = f"Curve: 5 methods, 60 sizes, 10 repeats, 100 x 10,000, {classes} classes"
    return [task, format_seconds(best_time(work, repeats=1))]


if __name__ == "__main__":
    main()
