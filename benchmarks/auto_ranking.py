"""Errors of `auto` against semiMM's under the paper's protocol, on each half of the studies."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import core
from benchmarks.auto_halves import DEVELOPMENT, HELD_OUT
from benchmarks.common import argument_parser, load_study, print_table
from core.samples.columns import guess_subject

HALVES = {"development": DEVELOPMENT, "held-out": HELD_OUT}
COUNTS = (20, 150)
LABELS_PER_CLASS = (2, 4, 6)


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--half", choices=HALVES, help="run one half alone")
    parser.add_argument("--repeats", type=int, default=20)
    parser.add_argument("--prepared", action="store_true", help="use the default preparation")
    parser.add_argument("--protocol", choices=("paper", "revealed"), default="paper")
    options = parser.parse_args()
    for half in [options.half] if options.half else HALVES:
        rows = {name: _errors(options.data / name, options) for name in HALVES[half]}
        errors = pd.DataFrame(rows).T
        errors.loc["Mean"] = errors.mean()
        print_table([f"Error, {half}", *errors.columns], errors.itertuples())
        for count in COUNTS:
            saved = 1 - errors[f"auto, {count}"] / errors[f"semimm, {count}"]
            studies = saved.drop("Mean")
            print(
                f"At {count} genes auto saves {saved['Mean']:.1%} of the mean error "
                f"(median study {studies.median():.1%}; fewer errors in "
                f"{(studies > 0).sum()} of {len(studies)}).\n"
            )


def _errors(folder: Path, options: Any) -> dict[str, float]:
    study = load_study(folder)
    X, sheet = study.X, study.obs
    if options.prepared:
        prepared = core.prepare(study)
        X, sheet = prepared.values, sheet.iloc[prepared.samples]
    subject = guess_subject(sheet)
    shared = {
        "labels": sheet["class"],
        "subjects": sheet[subject] if subject else None,
        "repeats": options.repeats,
        "protocol": options.protocol,
    }
    curves = pd.concat(
        core.accuracy_by_gene_count(
            X, methods=["semimm", "auto"], counts=COUNTS, labelled_per_class=few, **shared
        )
        for few in LABELS_PER_CLASS
    )
    accuracy = curves.groupby(["genes", "method"])["accuracy"].mean()
    errors = {f"{method}, {genes}": 1 - value for (genes, method), value in accuracy.items()}
    return errors | {
        f"{m}, 20, no labels": _label_free(X, m, shared) for m in ("auto", "laplacian")
    }


def _label_free(X: np.ndarray, method: str, shared: dict[str, Any]) -> float:
    """No label picks these genes, so picking them before the split leaks nothing."""
    panel = X[:, core.rank_genes(X, method)["rank"].to_numpy() <= 20]
    curve = core.accuracy_by_gene_count(panel, methods=["random"], counts=[20], **shared)
    return 1 - curve["accuracy"].mean()


if __name__ == "__main__":
    main()
