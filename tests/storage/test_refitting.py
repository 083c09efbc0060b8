"""Decisions follow a study whose samples, genes, columns or values have changed."""

from dataclasses import replace

import pytest

from core.analysis.record import DECISIONS, Group, Panel, Provenance, Record
from core.analysis.refitting import Refit, gene_keys
from core.preparation import Recipe, default_recipe
from tests.small_study import small_study

SOURCE = Provenance(["S01", "S02", "S03", "S04"], ["S01", "S02", "S03"], "A", tries=2)


@pytest.fixture
def old():
    return replace(
        Record.of(small_study(12, 100), "old"),
        recipe=Recipe(floor=2.0, batch="batch", protected="class", variable_genes=50),
        subject="batch",
        roles={"age": "technical", "class": "biological"},
        excluded=["S03", "S09"],
        groups=[Group("found", ["S01", "S02"], source=SOURCE), Group("one", ["S03"])],
        panels={"p": Panel("3 pasted genes", [0, 5, 9], ["S03", "S04"], pasted=True)},
        gene_sets={"set": ["G0001"]},
        survival={"time": ["age", "age"], "event": "class"},
    )


@pytest.fixture(params=["read again", "imported"])
def refitted(old, request):
    def onto(study, same_values=True):
        earlier = old.study if request.param == "read again" else None
        genes = dict(enumerate(gene_keys(old.study)))
        new = Record.of(study.copy(), "new")
        return old.refitted(Refit(new, genes, old.study.obs_names, same_values, earlier))

    return onto


def test_the_same_study_keeps_everything(old, refitted):
    new, lost = refitted(old.study)
    assert not lost and all(getattr(new, key) == getattr(old, key) for key in DECISIONS)


def test_a_sample_leaves_groups_their_sources_and_exclusions(old, refitted):
    new, lost = refitted(old.study[old.study.obs_names != "S03"])
    source = replace(SOURCE, samples=["S01", "S02", "S04"], compared=["S01", "S02"])
    assert new.groups == [Group("found", ["S01", "S02"], source=source)]
    assert (new.excluded, new.panels, lost) == (["S09"], old.panels, {"groups", "excluded"})


def test_panels_follow_their_genes(old, refitted):
    new, lost = refitted(old.study[:, ::-1])
    assert (new.panels["p"].genes, lost) == ([99, 94, 90], set())
    new, lost = refitted(old.study[:, 1:])
    assert new.panels["p"] == Panel("2 of 3 pasted genes", [4, 8], ["S03", "S04"], pasted=True)
    assert lost == {"panels"} and refitted(old.study[:, 6:])[0].panels == {}


@pytest.mark.parametrize("renamed", [["S03", "S04"], ["S03"]])
def test_a_panel_goes_if_the_samples_that_chose_it_could_pass_as_held_out(old, refitted, renamed):
    study = old.study.copy()
    study.obs_names = [f"{name}-1" if name in renamed else name for name in study.obs_names]
    assert refitted(study)[0].panels == {}


@pytest.mark.parametrize(
    "column, affected",
    [
        ("age", {"roles": {"class": "biological"}, "survival": {}}),
        (
            "batch",
            {
                "subject": "subject",
                "recipe": Recipe(floor=2.0, protected="class", variable_genes=50),
            },
        ),
    ],
)
def test_a_column_takes_with_it_only_what_named_it(old, refitted, column, affected):
    study = old.study.copy()
    del study.obs[column]
    new, lost = refitted(study)
    assert {key: getattr(new, key) for key in lost} == affected
    assert all(getattr(new, key) == getattr(old, key) for key in DECISIONS.keys() - lost)


def test_other_values_get_their_own_steps_and_keep_the_correction(old, refitted):
    study = old.study.copy()
    study.X = 2 ** (study.X + 2)
    new, lost = refitted(study, same_values=False)
    kept = {"batch": "batch", "protected": "class", "variable_genes": 50}
    assert new.recipe == replace(default_recipe(study), **kept)
    assert new.recipe.log and lost == {"recipe"}
