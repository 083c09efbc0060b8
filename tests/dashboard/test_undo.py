"""Any edit is undone exactly, and what another window has changed since stays."""

from dataclasses import replace

import pandas as pd
import pytest

from core.analysis.record import DECISIONS, Record
from dashboard.services import Services
from dashboard.storage.changes import cells_change
from dashboard.tabs.data.adding import add_annotation
from dashboard.ui.undo import save, save_recipe, undo
from tests.small_study import small_study

FILES = {
    "sheet.csv": "id,class,donor,site\n"
    + "".join(f"S{n:02},Z,D{n // 2},{'ab'[n % 2]}\n" for n in range(1, 13)),
    "genes.csv": "id,symbol,chromosome\nG0001,MYC,8\nG0002,TP53,17\nG0003,,1\n",
    "sets.gmt": "old\t\tG0003\tG0004\nnew\t\tG0005\tG0006\n",
}
CHANGES = {
    "cell": cells_change("class", {0: "Y"}),
    "text in numbers": cells_change("age", {0: "unknown age"}),
    "text in dates": cells_change("scanned", {0: "soon"}),
    "column": cells_change("mine", {0: "x"}),
    "recipe": lambda now: {"recipe": replace(now.recipe, floor=6.0, normalise="median")},
    "correction": lambda now: {"recipe": replace(now.recipe, batch="batch", protected="class")},
    "role": lambda now: {"roles": now.roles | {"age": "technical"}},
    "subject": lambda _: {"subject": "subject"},
    "exclusion": lambda now: {"excluded": ["S01", *now.excluded]},
    "restoring": lambda _: {"excluded": []},
}


class Window:
    def __init__(self, folder):
        study, self.folder = small_study(24, 90), folder
        study.obs["scanned"] = pd.date_range("2020-01-01", periods=24)
        study.var["symbol"] = pd.Categorical(study.var_names.str.lower())
        study.uns["reading"] = {"notes": ["Samples that a.csv does not list stay unlabelled: S08."]}
        decided = {"subject": None, "excluded": ["S24"], "gene_sets": {"old": ["G0001", "G0002"]}}
        self.services = Services(folder / "home")
        study_id = self.services.store.add(replace(Record.of(study, "Small"), **decided))
        self.scope = {"study": study_id, "label": "class"}

    @property
    def record(self):
        return self.services.store.load(self.scope["study"])

    def add(self, name, text=None):
        (batch := self.folder / f"batch of {name}").mkdir(exist_ok=True)
        (batch / name).write_text(text or FILES[name])
        return add_annotation(self.services, self.scope, batch)

    def do(self, name):
        if name in FILES:
            return self.add(name)
        return save(self.services, self.scope, name, CHANGES[name])

    def undo(self, props):
        return undo(self.services, self.scope, **props["how to undo"]["details"])

    def elsewhere(self, change):
        self.services.store.edit(self.scope["study"], change)


@pytest.fixture
def window(tmp_path):
    opened = Window(tmp_path)
    yield opened
    opened.services.close()


def state(record):
    tables = [(t.to_csv(), t.dtypes.tolist()) for t in (record.study.obs, record.study.var)]
    reading = {key: value for key, value in record.study.uns["reading"].items() if value != []}
    return tables, reading, [getattr(record, key) for key in DECISIONS]


def test_every_kind_of_edit_is_undone_exactly(window):
    done = [(state(window.record), window.do(name)) for name in (*FILES, *CHANGES)]
    for before, offer in reversed(done):
        assert state(window.record) != before
        assert window.undo(offer) == {}
        assert state(window.record) == before


def test_an_edit_that_changes_nothing_is_not_offered(window):
    for name in ("cell", "role", "genes.csv"):
        assert "how to undo" in window.do(name)
        assert "how to undo" not in window.do(name)


def test_a_short_gene_table_leaves_the_other_symbols(window):
    window.add("genes.csv")
    assert window.record.study.var["symbol"].tolist() == [
        "MYC",
        "TP53",
        *(f"g{n:04}" for n in range(3, 91)),
    ]


def test_cells_written_since_outlast_the_sheet(window):
    before = window.record.study.obs["class"].tolist()
    offer = window.add("sheet.csv")
    window.elsewhere(cells_change("class", {1: "theirs"}))
    window.elsewhere(cells_change("site", {2: "theirs"}))
    assert "changed since" in window.undo(offer)["toast"]["data"]["text"]
    study = window.record.study
    assert study.obs["class"].tolist() == [before[0], "theirs", *before[2:]]
    assert study.obs["site"].dropna().to_dict() == {"S03": "theirs"}
    assert "donor" not in study.obs and window.record.subject is None
    assert sorted(study.uns["reading"]["own_columns"]) == ["class", "site"]


def test_a_column_that_was_put_to_use_since_stays_whole(window):
    offer = window.add("sheet.csv")
    window.elsewhere(lambda now: {"recipe": replace(now.recipe, batch="site")})
    window.undo(offer)
    assert (window.record.recipe.batch, window.record.study.obs["site"].count()) == ("site", 12)


def test_decisions_made_since_stay(window):
    offers = [window.do(name) for name in ("recipe", "correction", "role", "subject", "exclusion")]
    offers.append(window.add("sets.gmt"))
    theirs = {"subject": "batch", "roles": {"age": "biological", "batch": "biological"}}
    window.elsewhere(
        lambda now: {
            **theirs,
            "recipe": replace(now.recipe, floor=5.0, standardise=True),
            "excluded": [*now.excluded, "S05"],
            "gene_sets": now.gene_sets | {"new": ["G0009"]},
        }
    )
    for offer in reversed(offers):
        window.undo(offer)
    now = window.record
    assert (now.subject, now.roles, now.excluded) == (*theirs.values(), ["S05", "S24"])
    assert (now.recipe.floor, now.recipe.standardise, now.recipe.batch) == (5, True, None)
    assert now.gene_sets == {"old": ["G0001", "G0002"], "new": ["G0009"]}


def test_an_undo_that_would_leave_too_few_samples_changes_nothing(window):
    offer = window.do("restoring")
    most = window.record.study.obs_names[:20].tolist()
    window.elsewhere(lambda _: {"excluded": most})
    assert window.undo(offer)["toast"]["data"]["kind"] == "error"
    assert window.record.excluded == most


def test_a_recipe_comes_back_with_the_same_cache_key(window):
    key = window.services.analysis(window.scope).key
    window.undo(save_recipe(window.services, window.scope, "a depth", depth=10.0))
    assert window.services.analysis(window.scope).key == key


@pytest.mark.parametrize(
    ("label", "column", "expected"),
    [(None, "arm", "arm"), ("batch", "diagnosis", "diagnosis"), ("class", "plate", None)],
)
def test_a_sheet_added_later_gives_the_labels(window, label, column, expected):
    window.scope["label"] = label
    rows = "".join(f"S{n:02},{'xy'[n % 2]}\n" for n in range(1, 25))
    offer = window.add("later.csv", f"id,{column}\n{rows}")
    assert offer.get("label-column", {}).get("data") == expected
    assert window.record.study.uns["reading"]["notes"] == []
    window.scope["label"] = expected or label
    assert window.undo(offer) == ({"label-column": {"data": label}} if expected else {})
