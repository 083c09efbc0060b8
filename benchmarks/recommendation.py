"""What the recommendation claims when the labels of real studies are shuffled, and mean nothing."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.common import argument_parser, load_study, print_table
from core.analysis.analysis import Analysis, Scope
from core.analysis.assessment import assessment_steps
from core.analysis.record import Record
from core.comparison.tasks import Plan
from core.evaluation.recommendation import Recommendation
from dashboard.storage.cache import Cache

TWO_CLASS_STUDIES = ("proteomics-ovarian-coscia", "dlbcl-alizadeh", "colon-alon", "lung-beer")


def shuffled_advice(folder: Path, shuffles: int) -> Iterator[Recommendation]:
    study, rng = load_study(folder), np.random.default_rng(0)
    for shuffle in range(shuffles):
        study.obs[str(shuffle)] = rng.permutation(study.obs["class"])
    record, cache = Record.of(study, folder.name), Cache()
    for shuffle in range(shuffles):
        steps = assessment_steps(Analysis(record, Scope(label=str(shuffle)), cache), Plan())
        yield next(step.result.recommendation for step in steps if step.result.recommendation)


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--shuffles", type=int, default=25, metavar="N", help="per study")
    arguments = parser.parse_args()

    def row(name: str) -> list[str]:
        found = list(shuffled_advice(arguments.data / name, arguments.shuffles))
        means = np.mean([(advice.best_seen, advice.score) for advice in found], axis=0)
        rows = np.mean([score for advice in found for score in advice.standings.values()])
        claims = sum(advice.kind != "chance" for advice in found)
        return [name, *(f"{mean:.1%}" for mean in (*means, rows)), f"{claims} of {len(found)}"]

    scores = ["The best setting's own score", "The score quoted", "The scorecard's mean"]
    header = ["Study", *scores, "Called better than chance"]
    print_table(header, map(row, TWO_CLASS_STUDIES))


if __name__ == "__main__":
    main()
