"""A saved group is judged as it was found, and keeps its members and its name."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from anndata import AnnData

from core.analysis import sample_groups
from core.analysis.analysis import Scope
from core.analysis.columns import ALL_GROUPS, group_column
from core.analysis.suggestions import suggestions_job
from dashboard.address import View
from dashboard.export import h5ad
from dashboard.export.script import python_script
from dashboard.figures.class_styles import class_styles
from dashboard.results.selection import verdict_picture
from dashboard.results.wording import badge
from dashboard.services import Services
from dashboard.storage.opening import add_files, read_record
from dashboard.tabs.explore.selection.group_actions import HANDLERS
from dashboard.tabs.explore.selection.parts import Question
from tests.small_study import write_files

ROWS = np.arange(70)
INSIDE = {"subset": ["class", "A"]}


class Page:
    """Sends the panel's requests, as the browser would."""

    def __init__(self, folder):
        rng = np.random.default_rng(0)
        X = rng.normal(8, 1, (70, 300))
        X[:7, :30] += 2
        X[40:, 100:160] += 3
        sheet = pd.DataFrame({"class": np.where(ROWS < 40, "A", "B")}, [f"s{i}" for i in ROWS])
        write_files(folder, AnnData(X, sheet, pd.DataFrame(index=[f"g{i}" for i in range(300)])))
        self.services = Services(folder / "home")
        self.store = self.services.store
        self.id = add_files(self.store, folder / "expression.csv", folder / "samples.csv")

    def scope(self, **scope):
        return vars(Scope(self.id, "class")) | scope

    def analysis(self, **scope):
        return self.services.analysis(self.scope(**scope))

    def selection(self, members, **more):
        return {"mask": self.analysis().mask_text(members), **more}

    def press(self, action, *details, selection=None, **scope):
        question = Question.of(self.services, self.scope(**scope), selection)
        return HANDLERS[action](self.services, question, *details)

    @property
    def groups(self):
        return {group.name: group.samples for group in self.store.load(self.id).groups}


@pytest.fixture
def page(tmp_path):
    return Page(tmp_path)


def judged(analysis, side):
    verdict = analysis.verdict(side)
    return badge(verdict)[0], pytest.approx(verdict.p_value)


@pytest.mark.parametrize("scope", [INSIDE, {}])
def test_a_suggestion_keeps_its_verdict_everywhere(page, tmp_path, scope):
    search = page.analysis(**scope)
    found = next(
        each
        for each in suggestions_job(search).result()
        if np.flatnonzero(each.members).tolist() == list(range(7)) and (scope or each.within)
    )
    promised = badge(found.verdict)[0], found.verdict.p_value
    clicked = page.selection(ROWS < 7, origin=sample_groups.suggestion_origin(search))
    whole = page.analysis(label=None)
    assert found.verdict.p_value > 3 * found.verdict.p_alone
    assert judged(whole, sample_groups.SampleGroup(ROWS < 7)) != promised
    assert judged(whole, sample_groups.selected_group(whole, clicked)) == promised

    page.press("save", "first", selection=clicked, **scope)
    page.press("rename", "first", "second")
    undo = page.press("delete", "second")
    assert page.groups == {}
    page.press(*find_call(undo))
    whole = page.analysis(label=None)
    *_, last = h5ad.steps(whole, {}, None)
    h5ad.write(whole, View({}), last.result, tmp_path / "out.h5ad")
    imported = page.store.add(read_record([tmp_path / "out.h5ad"])[0])
    for analysis in (whole, page.analysis(**INSIDE), page.analysis(study=imported)):
        side = sample_groups.class_group(analysis, group_column("second"), "second")
        assert judged(analysis, side) == promised
        assert judged(analysis, sample_groups.picked_group(analysis, side.members)) == promised
        assert sample_groups.other_samples(analysis, side).sum() == 33
        assert verdict_picture(analysis, side)
    exec(python_script(page.store, whole, View({}), page.selection(ROWS < 7)), names := {})
    assert names["verdict"].p_value == pytest.approx(promised[1])


def find_call(props):
    """The request that an offer of Undo holds."""
    if isinstance(props, dict):
        return props.get("call") or next(filter(None, map(find_call, props.values())), None)
    return None


def test_a_group_drawn_in_a_subset_is_compared_with_that_subset(page):
    half = (ROWS >= 40) & (ROWS < 66)
    inside = {"subset": ["class", "B"]}
    before = page.analysis(**inside)
    drawn = judged(before, sample_groups.SampleGroup(half[40:]))
    page.press("save", "most of B", selection=page.selection(half), **inside)
    whole = page.analysis()
    side = sample_groups.class_group(whole, group_column("most of B"), "most of B")
    assert side.within == "B" and judged(whole, side) == (drawn[0], drawn[1].expected)
    assert judged(whole, replace(side, source=None))[0] != drawn[0]


def test_set_to_selection_keeps_the_members_of_a_hidden_class(page):
    page.press("save", "mixed", selection=page.selection((ROWS >= 38) & (ROWS < 42)))
    hidden = page.selection(ROWS >= 40)["mask"]
    page.press("replace", "mixed", selection=page.selection(ROWS == 0, hidden=hidden))
    assert page.groups == {"mixed": ["s0", "s40", "s41"]}
    page.press("replace", "mixed", selection=page.selection(ROWS == 0))
    assert page.groups == {"mixed": ["s0"]}


def test_re_embedding_takes_the_typed_name_and_a_remainder_does_not_take_its_parents(page):
    for typed, members in (("parent", ROWS < 20), (" child ", ROWS < 9), ("", ROWS < 9)):
        props = page.press("embed selection", typed, selection=page.selection(members))
        assert props["subset"]["data"][1] == (typed.strip() or "child")
    both = page.analysis(label=ALL_GROUPS)
    assert both.labels.value_counts().to_dict() == {"rest": 50, "rest of parent": 11, "child": 9}
    assert set(both.classes.names) <= set(class_styles(both, ALL_GROUPS))
    props = page.press("rename", "parent", "wide", subset=[ALL_GROUPS, "rest of parent"])
    assert props["subset"]["data"] == [ALL_GROUPS, "rest of wide"]
