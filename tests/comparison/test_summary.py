import numpy as np
import pandas as pd
import pytest
from scipy import stats

import core
from core.comparison.summary import PAPER_MEASURES, summarise
from core.comparison.tasks import Plan, run_task, study_tasks
from core.evaluation.classifiers import BASELINES
from core.evaluation.curves import STANDARD_METHODS
from core.evaluation.protocol import make_protocol
from tests.evaluation.studies import planted


def made_up_rows(studies, lead=0.0):
    """Scores that differ by study, with LEM raised by `lead` on every measure."""
    rng = np.random.default_rng(0)
    levels = [range(studies), [False, True], STANDARD_METHODS, [2, 3], range(4)]
    names = ["study", "pruned", "method", "dims", "repeat"]
    rows = pd.MultiIndex.from_product(levels, names=names).to_frame(index=False)
    level = 0.5 + 0.03 * rows["study"] + lead * (rows["method"] == "lem")
    measures = (*PAPER_MEASURES, *BASELINES, "balanced_accuracy")
    scores = {m: level + rng.normal(0, 0.02, len(rows)) for m in measures}
    return rows.assign(**scores, train=10, test=20)


def test_the_nine_by_seven_tests_pair_one_value_per_study():
    rows = made_up_rows(9, lead=0.1)
    tests = summarise(rows).tests.set_index(["pruned", "measure", "linear", "nonlinear"])
    assert len(tests) == 2 * 9 * 7
    means = rows[rows["pruned"]].groupby(["method", "study"])["icd"].mean()
    ours = tests.loc[True, "icd", "lda", "lle"]
    assert ours["p_t"] == pytest.approx(stats.ttest_rel(means["lle"], means["lda"]).pvalue)
    assert ours["p_wilcoxon"] == pytest.approx(stats.wilcoxon(means["lle"], means["lda"]).pvalue)
    clear = tests[tests["p_t_holm"] < 0.05].reset_index()
    assert len(clear) == 2 * 3 * 7
    assert set(clear["nonlinear"]) == {"lem"}
    assert clear.groupby("measure")["favours"].first()[["icd", PAPER_MEASURES[-1]]].tolist() == [
        "nonlinear",
        "linear",
    ]


def test_equal_methods_show_no_difference_once_the_tests_are_counted():
    summary = summarise(made_up_rows(9))
    assert (summary.tests["p_t"] < 0.05).any()
    assert "none of the 126" in summary.sentence


def test_the_conclusion_names_the_most_accurate_method():
    assert "accuracy is 72%, with LEM." in summarise(made_up_rows(9, lead=0.1)).conclusion
    assert "LEM" not in summarise(made_up_rows(9, lead=-0.1)).conclusion


def test_a_single_study_gets_the_corrected_test():
    rows = made_up_rows(1, lead=0.03)
    ours = summarise(rows).tests.iloc[2]
    means = rows[~rows["pruned"]].groupby(["method", "repeat"])["accuracy"].mean()
    plain = stats.ttest_rel(means[ours["nonlinear"]], means[ours["linear"]])
    assert ours["p_t"] == pytest.approx(2 * stats.t.sf(abs(plain.statistic) / np.sqrt(9), 3))
    assert ours[["p_wilcoxon", "p_wilcoxon_holm"]].isna().all()


def test_best_and_worst_follow_each_measures_direction():
    extremes = summarise(made_up_rows(4, lead=0.1)).extremes.set_index(["pruned", "measure"])
    assert extremes.loc[(False, "icd"), ["best", "best_in_studies"]].tolist() == ["LEM", 4]
    assert extremes.loc[(False, "radius:largest class"), "worst"] == "LEM"


@pytest.mark.parametrize("methods", [("pca", "lle"), ("lda",)])
def test_tasks_give_the_numbers_of_the_public_function(methods):
    X, labels = planted(45, classes=3, shift=1)
    protocol = make_protocol(core.Geometry(X), labels, repeats=2)
    tasks = study_tasks("study", protocol, Plan(methods, (2, 4), prune=0.2))
    rows = pd.concat(map(run_task, tasks))
    ours = rows[rows["pruned"]].set_index(["method", "dims", "repeat"]).sort_index()
    for classifier, column in (("svm", "accuracy"), ("c45", "c45_accuracy")):
        public = core.accuracy_by_dimension(X, labels, methods, [2, 4], classifier, 2, prune=0.2)
        expected = public.set_index(["method", "dims", "repeat"]).sort_index()["accuracy"]
        assert ours[column].tolist() == expected.tolist()
    assert len(summarise(rows).tests) == 14 * (len(methods) - 1)
