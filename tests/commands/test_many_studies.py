"""A command on many studies gives each the answer that it gets alone."""

import json
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pandas as pd
import pytest

import core
from dashboard.cli import main
from tests.comparison.test_running import dask_command, wait_until
from tests.planted_study import planted_study
from tests.small_study import write_files

APP = Path(__file__).parents[2] / "app.py"


@pytest.fixture(autouse=True)
def studies(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    noise = planted_study(subtype_effect=0)
    noise.obs["lineage"] = ["myeloid", "myeloid", "other", "other"] * 18
    for name, study in {"planted": planted_study(), "noise": noise}.items():
        Path(name).mkdir()
        write_files(Path(name), study)


@pytest.fixture(scope="module")
def scheduler():
    """The worker is a thread, to start at once. Tasks still reach it as bytes, through a socket."""
    distributed = pytest.importorskip("distributed")
    local = {"protocol": "tcp", "host": "127.0.0.1", "dashboard_address": None}
    local["scheduler_kwargs"] = {"dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(
        n_workers=1, threads_per_worker=2, processes=False, **local
    ) as cluster:
        yield cluster.scheduler_address


def test_subtypes_of_many_studies_are_those_of_each_alone(capsys):
    main(["subtypes", "planted", "noise", "--jobs", "1", "--out", "results"])
    printed = capsys.readouterr().out
    assert "planted: These 72 samples fall into 3 subtypes" in printed
    assert "noise: No subtypes here." in printed
    assert pd.read_csv("results/studies.csv")["table"].tolist() == ["planted.csv", "noise.csv"]

    main(["subtypes", "planted", "noise", "--out", "results", "--json"])
    resumed = capsys.readouterr()
    assert "2 of the 2 studies were already done" in resumed.err
    for said in json.loads(resumed.out)["studies"]:
        main(["subtypes", said["name"], "--out", "alone.csv", "--json"])
        alone = json.loads(capsys.readouterr().out)
        assert said == alone | {"name": said["name"], "out": said["out"]}
        assert Path(said["out"]).read_bytes() == Path("alone.csv").read_bytes()

    # Other settings are worked out anew, and a study that they do not fit stops no other.
    within = ["--label", "lineage", "--within", "lymphoid"]
    main(["subtypes", "planted", "noise", "--jobs", "1", "--out", "results", *within])
    printed = capsys.readouterr()
    assert "noise is left out." in printed.out and "Resumed" not in printed.err
    assert len(pd.read_csv("results/planted.csv")) == 42


def test_one_classifier_is_applied_to_many_studies(capsys):
    main(["predict", "planted", "--label", "lineage", "--save", "model.json"])
    applying = ["--model", "model.json", "--label", "lineage"]
    main(["predict", "planted", "noise", *applying, "--jobs", "1", "--out", "results"])
    for name in ("planted", "noise"):
        main(["predict", name, *applying, "--out", "alone.csv"])
        assert Path(f"results/{name}.csv").read_bytes() == Path("alone.csv").read_bytes()
    assert Path("results/planted.csv").read_bytes() != Path("results/noise.csv").read_bytes()
    with pytest.raises(SystemExit, match="from one study"):
        main(["predict", "planted", "noise", "--save", "model.json", "--out", "results"])


@pytest.mark.parametrize(
    "words, reason",
    [
        ("planted noise", "Give --out a folder"),
        ("planted noise --out subtypes.csv", "Give --out a folder"),
        ("planted ./planted --out results", "given twice"),
        ("planted --samples a.csv --samples b.csv", "Give --samples once"),
        ("planted/expression.csv noise --out planted", "one of the inputs"),
    ],
)
def test_mistakes_are_named_before_any_work(words, reason):
    with pytest.raises(SystemExit, match=reason):
        main(["subtypes", *words.split()])
    assert not list(Path().rglob("parts"))


def test_a_sheet_of_500_columns_raises_no_warning():
    study = planted_study()
    columns = {f"fact {n}": study.X[:, n % 400].round(n % 2) for n in range(500)}
    study.obs = pd.DataFrame(columns, study.obs_names)
    write_files(Path("planted"), study)
    # Warnings are errors in these tests.
    read = core.read_study("planted/expression.csv", "planted/samples.csv")
    assert read.obs.columns.tolist() == list(columns)
    assert read.obs["fact 499"].tolist() == columns["fact 499"].tolist()


@pytest.mark.parametrize(
    "command", ["subtypes", "predict --label lineage", "predict --model model.json"]
)
def test_dask_gives_the_tables_of_local_work(command, scheduler):
    main(["predict", "planted", "--label", "lineage", "--save", "model.json"])
    main([*command.split(), "planted", "noise", "--scheduler", scheduler, "--out", "results"])
    tables = [Path(f"results/{name}.csv").read_bytes() for name in ("planted", "noise")]
    assert tables[0] != tables[1]
    for name, table in zip(("planted", "noise"), tables, strict=True):
        main([*command.split(), name, "--out", "alone.csv"])
        assert table == Path("alone.csv").read_bytes()


@pytest.mark.slow
def test_a_lost_scheduler_gets_one_line(tmp_path):
    distributed = pytest.importorskip("distributed")
    with ExitStack() as stack:
        file = tmp_path / "scheduler.json"
        options = "scheduler", "--port", "0", "--scheduler-file", str(file)
        scheduler = stack.enter_context(dask_command(tmp_path / "scheduler", *options))
        wait_until(lambda: file.exists() and file.read_text().endswith("}"))
        address = json.loads(file.read_text())["address"]
        worker = "worker", address, "--nthreads=1", "--no-nanny"
        stack.enter_context(dask_command(tmp_path / "worker", *worker))
        words = ["subtypes", "planted", "noise", "--scheduler", address, "--out", "results"]
        with distributed.Client(address, set_as_default=False) as watcher:
            watcher.wait_for_workers(1, timeout=90)
            command = [sys.executable, APP, *words]
            run = stack.enter_context(subprocess.Popen(command, stderr=subprocess.PIPE, text=True))
            stack.callback(run.kill)
            wait_until(lambda: any(watcher.processing().values()))
        scheduler.kill()
        said = run.communicate(timeout=90)[1]
    assert run.returncode == 1 and f"scheduler at {address} was lost" in said
    assert said.count("\n") == 1, said
