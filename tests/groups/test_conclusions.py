"""A verdict's conclusion follows from its numbers, and its sentences agree with it."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from core.common.wording import class_title
from core.groups import Conclusion, Evidence, Verdict
from core.groups.cohesion import Cohesion
from core.groups.results import ColumnMatch
from core.groups.sentences import separation_evidence
from core.groups.separation import Separation
from dashboard.results.wording import badge

DISTINCT = Verdict("distinct", "shape", "", p_value=0.01, p_alone=0.01)
PLAIN = Verdict("not_separated", "shape", "")
BATCH = ColumnMatch("lab", "technical", 0.6, 0.001, False, "")
DEPTH = replace(BATCH, column="depth", measured=True)
TISSUE = replace(BATCH, column="tissue", role="biological")
CASES = [
    (DISTINCT, "distinct"),
    (replace(DISTINCT, columns=(BATCH,)), "distinct"),
    (replace(DISTINCT, columns=(replace(DEPTH, strength=0.3),)), "distinct"),
    (replace(DISTINCT, columns=(DEPTH,)), "distinct_maybe_technical"),
    (replace(DISTINCT, columns=(replace(BATCH, confounded=True),)), "distinct_maybe_batch"),
    (
        replace(DISTINCT, columns=(TISSUE, replace(BATCH, twins=("tissue",)))),
        "distinct_maybe_batch",
    ),
    (replace(DISTINCT, columns=(replace(BATCH, confined="Kiel"),)), "distinct_in_one_batch"),
    (replace(DISTINCT, tentative=True), "distinct_but_tentative"),
    (replace(DISTINCT, lead="quality"), "poor_quality"),
    (replace(DISTINCT, lead="batch"), "batch"),
    (replace(DISTINCT, lead="measure"), "technical"),
    (replace(DISTINCT, lead="class"), "distinct_class"),
    (replace(DISTINCT, lead="column"), "distinct_in_sheet"),
    (replace(PLAIN, lead="column"), "in_sheet"),
    (replace(PLAIN, lead="class", auc_p_value=0.01), "recognised_class"),
    (replace(PLAIN, lead="class", auc_p_value=0.4), "unrecognised_class"),
    (replace(PLAIN, p_alone=0.02, p_value=0.2), "possibly_distinct"),
    (replace(PLAIN, unsettled=True), "unsettled"),
    (replace(PLAIN, evidence=(Evidence("Search", "", ""),)), "not_separated"),
    *((replace(PLAIN, kind=kind), kind) for kind in ("gradient", "too_few", "empty")),
]


@pytest.mark.parametrize(("verdict", "expected"), CASES)
def test_the_conclusion_needs_no_sentence(verdict, expected):
    assert verdict.conclusion is Conclusion(expected)


def test_every_conclusion_has_a_badge_of_its_own():
    assert len({badge(verdict)[0] for verdict, _ in CASES}) == len(Conclusion)


def test_a_gap_is_claimed_only_where_every_test_passes():
    members = np.arange(20) < 8
    passing = Separation(members, agrees=True, cloud=0.01, gap=0.02)
    assert "Few samples lie between" in separation_evidence(passing, members)[0].sentence
    for failure in ({"cloud": 1.0}, {"cloud": 0.1}, {"gap": 0.6}, {"bend": 0.3}, {"agrees": False}):
        (gap,) = separation_evidence(replace(passing, **failure), members)
        assert "Few samples" not in gap.sentence and "p = 1" not in gap.sentence


@pytest.mark.parametrize(
    ("verdict", "cohesion", "start", "end"),
    [
        (DISTINCT, 0.9, "As counted.", "As counted."),
        (PLAIN, 0.1, "As counted.", "As counted."),
        (DISTINCT, 0.1, "Do not expect", "10 of the 10 kinds tried hide this difference."),
        (PLAIN, 0.9, "As counted.", "to make a distinct group."),
    ],
)
def test_cohesion_explains_itself_where_it_seems_to_contradict(verdict, cohesion, start, end):
    pictures = pd.DataFrame({"cohesion": [cohesion] * 10})
    found = Cohesion(pictures, np.zeros(10), Evidence("", "As counted.", "")).beside(verdict)
    assert found.sentence.startswith(start) and found.sentence.endswith(end)


def test_a_class_is_named_with_its_column_only_where_it_needs_it():
    titles = [class_title("relapse", value) for value in ("1", "Yes", "24h", "EWS")]
    assert titles == ["relapse = 1", "relapse = Yes", "relapse = 24h", "EWS"]
