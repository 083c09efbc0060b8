"""How often our C4.5 tree agrees with Weka's J48, on real embeddings. Needs Java and Weka."""

from collections.abc import Iterator
from itertools import product
from pathlib import Path

import numpy as np

import core
from benchmarks.common import argument_parser, load_study, print_table, study_folders
from benchmarks.weka import WEKA_JAR, Problem, j48_answers
from core.classifiers.c45 import CONFIDENCES
from core.classifiers.tree import TrainingSet, predict_tree
from core.evaluation.curves import STANDARD_METHODS
from core.evaluation.protocol import make_protocol
from core.evaluation.scoring import Scorer
from core.stats.scaling import standardised

METHODS = [name for name in STANDARD_METHODS if name != "mds"]
DIMS = (2, 3, 5, 10)


def problems(folder: Path) -> Iterator[Problem]:
    """One split per confidence, on the very axes that the evaluation hands to C4.5."""
    study = load_study(folder)
    prepared = core.prepare(study)
    labels = study.obs["class"].iloc[prepared.samples]
    protocol = make_protocol(core.Geometry(prepared.embedding_input), labels, repeats=3)
    scorer = Scorer(protocol, DIMS)
    for method, (repeat, confidence), d in product(METHODS, enumerate(CONFIDENCES), DIMS):
        split = protocol.splits[repeat]
        axes = standardised(scorer.embedding(method, 10, repeat, max(DIMS)).coords, split.train)
        codes = protocol.classes.codes[split.train]
        yield Problem(axes[split.train, :d], codes, axes[split.test, :d], confidence)


def our_answer(problem: Problem) -> np.ndarray:
    data = TrainingSet(problem.train, problem.codes, int(problem.codes.max()) + 1)
    tree = data.prune(data.grow(problem.train.shape[1]), problem.confidence)
    return predict_tree(tree, problem.test)


def cart_answer(problem: Problem) -> np.ndarray:
    from sklearn.tree import DecisionTreeClassifier

    cart = DecisionTreeClassifier(criterion="entropy", min_samples_leaf=2, random_state=0)
    return cart.fit(problem.train, problem.codes).predict(problem.test)


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--weka", default=WEKA_JAR, metavar="JAR")
    arguments = parser.parse_args()
    folders = study_folders(arguments.data)
    asked = [problem for folder in folders for problem in problems(folder)]
    weka = [predicted for _, predicted in j48_answers(asked, arguments.weka)]
    print(f"{len(asked):,} trees on {len(folders)} studies, {sum(map(len, weka)):,} predictions.\n")
    rows = []
    for name, answer in (("Eigenscope's C4.5", our_answer), ("scikit-learn's CART", cart_answer)):
        same = [answer(problem) == theirs for problem, theirs in zip(asked, weka, strict=True)]
        alike = sum(each.all() for each in same)
        rows.append((name, f"{np.concatenate(same).mean():.3%}", f"{alike:,}"))
    print_table(["Tree", "Test predictions equal to J48's", "Trees equal on all of them"], rows)


if __name__ == "__main__":
    main()
