"""Uploaded collections in the workspace, the command and the exports."""

import json
from contextlib import closing
from dataclasses import replace

import anndata
import pandas as pd
import pytest

from core.analysis.gene_sets import OWN, collection_titles
from core.analysis.record import Record
from dashboard import cli
from dashboard.address import View
from dashboard.export import h5ad
from dashboard.services import Services
from dashboard.storage import collections
from dashboard.storage.opening import read_record
from dashboard.storage.store import Store
from dashboard.web.app import create_app
from tests.pathways.simulated import AS_GIVEN, MODULES, modular


@pytest.fixture
def services(tmp_path):
    with closing(Services(tmp_path / "home")) as opened:
        yield opened


def stored(services, **decisions):
    record = replace(Record.of(modular(shift=2), "Study"), recipe=AS_GIVEN, **decisions)
    return {"study": services.store.add(record), "label": "class"}


def test_a_collection_serves_every_study_until_it_is_removed(services):
    first, shared = stored(services), services.store.collections
    assert services.analysis(first).pathway_line("a") == ""
    assert Store(services.store.home).collections.add("Mine", MODULES) == "Mine"
    later = stored(services)
    for scope in (first, later):
        assert services.analysis(scope).pathway_line("a") == "higher: module 0"
    services.store.delete(first["study"])
    token = shared.remove("Mine")
    assert services.analysis(later).pathway_line("a") == ""
    shared.restore(token)
    assert dict(shared["Mine"]) == MODULES


def test_an_upload_replaces_nothing_and_a_removed_one_is_erased_in_time(services, monkeypatch):
    shared = services.store.collections
    sets = [{"one": [f"g{n}"]} for n in range(3)]
    titles = [shared.add(*each) for each in zip(["A", "A", "Hallmark"], sets, strict=True)]
    assert titles == ["A", "A (2)", "Hallmark (2)"] and shared.add("B", sets[0]) is None
    recent, old = shared.remove("A"), shared.remove("A (2)")
    services.store.sweep()
    shared.restore(recent)
    monkeypatch.setattr(collections, "UNDO_MILLISECONDS", -1000)
    services.store.sweep()
    shared.restore(old)
    assert list(shared) == ["A", "Hallmark (2)"]


def test_a_studys_own_sets_work_and_can_be_shared(services):
    own, other = stored(services, gene_sets=MODULES), stored(services)
    client = create_app(services, "/").server.test_client()

    def edit(name, details):
        return client.post(f"/edits/{name}", json={"scope": own, "details": details}).json["undo"]

    def lines():
        return [services.analysis(scope).pathway_line("a") for scope in (own, other)]

    assert lines() == ["higher: module 0", ""]
    undo = edit("share-gene-sets", {})
    assert lines() == ["higher: module 0"] * 2
    assert OWN not in collection_titles(services.analysis(own))
    edit(undo["name"], undo["details"])
    assert lines() == ["higher: module 0", ""]
    assert services.store.load(own["study"]).gene_sets == MODULES


def test_the_file_holds_the_pathways_and_opens_again(services, tmp_path):
    analysis, path = services.analysis(stored(services, gene_sets=MODULES)), tmp_path / "out.h5ad"
    *_, last = h5ad.steps(analysis, {}, None)
    h5ad.write(analysis, View({}), last.result, path)
    tables = anndata.read_h5ad(path).uns["pathways"]
    classes = tables["groups"].query("column == 'class'")[["group", "set", "direction"]]
    assert classes.values.tolist() == [["a", "module 0", "higher"], ["b", "module 0", "lower"]]
    assert tables["differences"]["fdr"].tolist() == analysis.pathways("b").table["fdr"].tolist()
    assert read_record([path])[0].gene_sets == MODULES


def test_the_command(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    modular(shift=2).write_h5ad("study.h5ad")
    lines = ("\t".join([name, "na", *genes]) for name, genes in MODULES.items())
    (tmp_path / "My sets.gmt").write_text("\n".join(lines))
    start = ["differences", "study.h5ad", "--label", "class", "--class", "a", "--out", "genes.csv"]
    own = ["--gene-sets", "My sets.gmt"]
    cli.main([*start, *own, "--pathways", "sets.csv", "--collection", "my SETS", "--json"])
    assert json.loads(capsys.readouterr().out)["pathways"]["line"] == "higher: module 0"
    assert pd.read_csv("sets.csv").loc[0, ["collection", "set"]].tolist() == ["My sets", "module 0"]
    for words, reason in [
        (own, "only with --pathways"),
        (["--pathways", "genes.csv"], "the same file"),
        ([*own, "--pathways", "My sets.gmt"], "Give --pathways another name"),
        (["--pathways", "other.csv"], "None of this study’s genes"),
    ]:
        with pytest.raises(SystemExit) as stop:
            cli.main([*start, *words])
        assert reason in f"{stop.value} {capsys.readouterr().err}"
