"""What several studies say together: mean curves, paired tests, and the best and worst methods."""

from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd

from core.common.wording import counted, listed
from core.comparison.tasks import LARGEST, OTHERS
from core.embeddings import METHODS
from core.evaluation.classifiers import BASELINES
from core.evaluation.curves import STANDARD_METHODS
from core.evaluation.measures import measure_columns, measure_of
from core.evaluation.scorecard import marks, mean_curves
from core.stats.inference import ALPHA, holm, paired_t, signed_rank

PAPER_MEASURES = (
    "accuracy",
    "c45_accuracy",
    "icd",
    *(f"{name}:{group}" for group in (LARGEST, OTHERS) for name in ("radius", "spread")),
)
NONLINEAR = tuple(name for name in STANDARD_METHODS if METHODS[name].uses_kappa)
LINEAR = tuple(name for name in STANDARD_METHODS if name not in NONLINEAR)
_TEST_COLUMNS = ["pruned", "measure", "linear", "nonlinear", "difference", "p_t", "p_wilcoxon"]


@dataclass(frozen=True)
class Summary:
    """Each table has a `pruned` column.

    `curves`: mean and deviation over studies, by method, dimension and measure.
    `by_study`: each study's and method's means over dimensions and repeats.
    `tests`: each linear against each nonlinear method; `difference` is nonlinear minus linear.
    `extremes`: per measure the best and worst method, and in how many studies each is so.
    `conclusion` names the most accurate method, and `sentence` sums up `tests`.
    """

    curves: pd.DataFrame
    by_study: pd.DataFrame
    tests: pd.DataFrame
    extremes: pd.DataFrame
    conclusion: str
    sentence: str


def summarise(rows: pd.DataFrame) -> Summary:
    """Studies weigh equally, and each gives a test one value: its repeats are not independent."""
    measures = measure_columns(rows)
    by_dims = _means(rows, ["pruned", "study", "method", "dims"], [*measures, *BASELINES])
    by_study = _means(by_dims, ["pruned", "study", "method"], [*measures, *BASELINES])
    curves = pd.concat(
        mean_curves(half, measure).assign(pruned=pruned, measure=measure)
        for pruned, half in by_dims.groupby("pruned")
        for measure in measures
    )[["pruned", "measure", "method", "dims", "mean", "sd"]].reset_index(drop=True)
    tests = paired_tests(rows)
    where = f"Over {count} studies" if (count := rows["study"].nunique()) > 1 else "In this study"
    said = f"{where}, {_most_accurate(by_study)}", f"{where}, {_test_results(tests)}"
    return Summary(curves, by_study, tests, extremes(by_study), *said)


def paired_tests(rows: pd.DataFrame) -> pd.DataFrame:
    """Paired over studies; for one study, over its splits by the corrected resampled t-test.

    Holm's correction takes the tests with pruning as one family, and those without as another.
    """
    alone = rows["study"].nunique() == 1
    overlap = (rows["test"] / rows["train"]).mean() if alone else 0.0
    pairs = [pair for pair in product(LINEAR, NONLINEAR) if set(pair) <= set(rows["method"])]
    found = []
    for pruned, half in rows.groupby("pruned"):
        values = half.pivot_table(list(PAPER_MEASURES), "repeat" if alone else "study", "method")
        for measure, (linear, nonlinear) in product(PAPER_MEASURES, pairs):
            gains = (values[measure, nonlinear] - values[measure, linear]).dropna().to_numpy()
            p_values = paired_t(gains, overlap), np.nan if alone else signed_rank(gains)
            found.append((pruned, measure, linear, nonlinear, gains.mean(), *p_values))
    tests = pd.DataFrame(found, columns=_TEST_COLUMNS).astype({"p_t": float, "p_wilcoxon": float})
    for column in ("p_t", "p_wilcoxon"):
        by_family = tests.groupby("pruned")[column]
        tests[f"{column}_holm"] = by_family.transform(lambda p: holm(p.to_numpy()))
    larger = np.array([measure_of(name).larger_is_better for name in tests["measure"]], dtype=bool)
    return tests.assign(
        favours=np.where((tests["difference"] > 0) == larger, "nonlinear", "linear")
    )


def extremes(by_study: pd.DataFrame) -> pd.DataFrame:
    """Methods with equal means, such as PCA and MDS, are named together."""
    found = []
    long = by_study.melt(["pruned", "study", "method"], measure_columns(by_study), "measure")
    for (pruned, measure), values in long.groupby(["pruned", "measure"], sort=False):
        table = values.pivot_table("value", "study", "method", sort=False)
        same = pd.Series(measure, index=table.columns)
        means = table.mean()
        overall = marks(means, same)
        in_studies = np.array([marks(study, same) for _, study in table.iterrows()])
        row = {"pruned": pruned, "measure": measure}
        for mark in ("best", "worst"):
            holders = overall == mark
            row[mark] = " = ".join(METHODS[name].short_title for name in table.columns[holders])
            row[f"{mark}_value"] = means[holders].mean()
            row[f"{mark}_in_studies"] = int((in_studies[:, holders] == mark).any(axis=1).sum())
        found.append(row)
    return pd.DataFrame(found)


def _means(rows: pd.DataFrame, keys: list[str], columns: list[str]) -> pd.DataFrame:
    return rows.groupby(keys, sort=False)[columns].mean().reset_index()


def _most_accurate(by_study: pd.DataFrame) -> str:
    means = by_study[~by_study["pruned"]].groupby("method", sort=False)["balanced_accuracy"].mean()
    best = means.index[means.round(2) == means.round(2).max()]
    names = listed((METHODS[name].short_title for name in best), most=len(METHODS))
    return (
        f"the highest average accuracy is {means.max():.0%}, with {names}. Guessing gives "
        f"{by_study['chance'].mean():.0%}."
    )


def _test_results(tests: pd.DataFrame) -> str:
    if tests.empty:
        return "no linear method was compared with a nonlinear one."
    clear = tests.loc[tests["p_t_holm"] < ALPHA, "favours"]
    comparisons = counted(len(tests), "comparison")
    if clear.empty:
        return (
            "neither linear nor nonlinear methods are clearly better: none of the "
            f"{comparisons} shows more of a difference than chance could give."
        )
    nonlinear = int((clear == "nonlinear").sum())
    return (
        f"a nonlinear method is clearly better in {nonlinear or 'none'} of the {comparisons}, "
        f"and a linear one in {len(clear) - nonlinear or 'none'}."
    )
