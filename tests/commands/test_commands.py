import io
import json
import os
import pty
import re
import subprocess
import sys
from dataclasses import fields

import anndata
import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.decomposition import PCA

from core.embeddings import METHODS
from core.preparation import Recipe
from core.ranking import RANKINGS
from dashboard.cli import COMMANDS, main
from dashboard.cli.options import RECIPE_FLAGS
from tests.running import ROOT
from tests.small_study import small_study, write_files

STUDY = "expression.csv --samples samples.csv"
APP = [sys.executable, str(ROOT / "app.py")]


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    write_files(tmp_path)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def run(capsys):
    def run(line, *more):
        main([*line.split(), *more])
        return capsys.readouterr().out

    return run


def table(text):
    return pd.read_csv(io.StringIO(text), index_col=0)


def assert_is_pca(coordinates, X):
    expected = PCA(coordinates.shape[1], svd_solver="full").fit_transform(X)
    np.testing.assert_allclose(abs(coordinates), abs(expected), atol=1e-6)


def test_embed_gives_scikit_learns_pca_under_the_flags(run, tmp_path):
    run("embed expression.csv --out coords.csv")
    plain, X = table((tmp_path / "coords.csv").read_text()), small_study().to_df()
    assert list(plain.index) == list(X.index)
    assert_is_pca(plain, X)
    flagged = table(run("embed expression.csv --as-is --log --offset 5 --exclude S02 --dims 2"))
    assert_is_pca(flagged, np.log2(X.drop("S02") + 5))


def test_what_was_adjusted_is_in_the_json(run):
    answer = json.loads(run(f"embed {STUDY} --method LEM --kappa 99 --json"))
    assert (answer["kappa"], len(answer["coordinates"])) == (39, 40)
    assert any("lowered" in note for note in answer["notes"])


def test_a_method_may_be_spelt_as_on_the_page(run):
    assert json.loads(run("embed expression.csv --method t-SNE --json"))["method"] == "tsne"


def test_a_reading_can_be_corrected(run):
    assert len(table(run("embed expression.csv --orientation samples_in_rows"))) == 600
    assert len(table(run("embed expression.csv --annotation-columns S01"))) == 39


def test_rank_puts_scipys_best_t_first(run):
    study = small_study()
    early = (study.obs["batch"] == "early").to_numpy()
    t = abs(stats.ttest_ind(study.X[early], study.X[~early], equal_var=False).statistic)
    ranks = table(run(f"rank {STUDY} --label batch --method t"))
    assert ranks["rank"].tolist() == list(range(1, 601))
    assert ranks.index[0] == study.var_names[t.argmax()]
    by_class = table(run(f"rank {STUDY} --top 20"))
    assert len(by_class) == 20 and (by_class.index <= "G0090").all()


def test_group_tells_a_real_group_from_a_random_one(run, tmp_path):
    real = json.loads(run(f"group {STUDY} --members members.txt --json --out markers.xlsx"))
    assert real["distinct"] and "class" in real["explained_by"] and "fdr" not in real["markers"][0]
    assert (pd.read_excel("markers.xlsx", engine="calamine")["gene"][:30] <= "G0030").all()
    names = "\r\n".join(f"S{number:02}" for number in range(1, 13))
    (tmp_path / "members.txt").write_text(names, "utf-16")
    assert not json.loads(run(f"group {STUDY} --members members.txt --json"))["distinct"]
    assert "fdr" in json.loads(run(f"group {STUDY} --class B --json"))["markers"][0]
    assert "12 samples" in run("group expression.csv --members members.txt")


def test_an_exported_analysis_brings_its_settings(run):
    settings = "--method isomap --kappa 6 --metric correlation --standardise --exclude S05"
    run(f"report {STUDY} {settings} --out analysis.h5ad")
    assert run("embed analysis.h5ad") == run(f"embed {STUDY} {settings}") != run(f"embed {STUDY}")


def test_an_exported_analysis_outlasts_the_loss_of_its_label_column(run):
    run(f"report {STUDY} --label batch --out analysis.h5ad")
    study = anndata.read_h5ad("analysis.h5ad")
    del study.obs["batch"]
    study.write_h5ad("analysis.h5ad")
    assert json.loads(run("rank analysis.h5ad --top 1 --json"))["study"]["label"] == "class"


@pytest.mark.parametrize(
    "line, reason",
    [
        ("embed missing.csv", "missing.csv"),
        ("embed members.txt", "not an expression matrix"),
        ("embed expression.csv --method nope", "pca, lda"),
        ("embed expression.csv --method lda", "two classes"),
        ("embed expression.csv --label class", "--samples"),
        (f"embed {STUDY} --label kind", "class, batch"),
        (f"embed {STUDY} --batch site", "--batch"),
        (f"embed {STUDY} --batch subject --label batch", "told apart"),
        ("embed expression.csv --exclude S99", "S99"),
        ("embed expression.csv --normalise much", "quantile"),
        ("embed expression.csv --kappa 0", "at least 1"),
        ("embed expression.csv --dims 9999999999", "dimensions|memory"),
        ("embed expression.csv --out nowhere/coords.csv", "no folder"),
        ("embed expression.csv --out .", "is a folder"),
        ("embed missing.csv --out /proc/coords.csv", "coords.csv cannot be written"),
        ("embed expression.csv --out kept.csv", "read-only"),
        ("embed expression.csv --out coords.csv.gz", "ends in .csv or"),
        ("embed expression.csv --out -", "ends in .csv or"),
        ("report expression.csv --out report.pdf", "ends in .html or"),
        ("embd expression.csv", "nearest command is embed"),
        ("group expression.csv --members .", r"\.: Is a directory"),
        ("embed expression.csv --out /dev/full", "No space"),
        ("embed expression.csv --out ./expression.csv", "one of the inputs"),
        ("embed . --out samples.csv", "one of the inputs"),
        (f"report {STUDY} --out link.csv", "one of the inputs"),
        (f"report {STUDY} --method nope --out report.html", "pca, lda"),
        (f"rank {STUDY} --method nope", "semimm"),
        (f"rank {STUDY} --method semimm --lambda 3", "λ"),
        ("rank expression.csv --method t", "two classes"),
        ("group expression.csv", "--members"),
        ("group expression.csv --members absent.txt", "absent.txt"),
        ("group expression.csv --members gene_sets.gmt", "the study lacks"),
        ("group expression.csv --members empty.txt", "no sample"),
        ("group expression.csv --members members.txt --out members.txt", "one of the inputs"),
        (f"group {STUDY} --class Z", "A, B and C"),
        ("--samples samples.csv --port 0 --home home", "FILE"),
        ("--port 70000", "65535"),
    ],
)
def test_a_fault_is_one_line_and_changes_no_file(tmp_path, capsys, monkeypatch, line, reason):
    monkeypatch.setattr("signal.signal", lambda *_: None)
    (tmp_path / "link.csv").symlink_to("samples.csv")
    (tmp_path / "empty.txt").touch()
    (tmp_path / "kept.csv").touch(0o444)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    with pytest.raises(SystemExit) as stop:
        main(line.split())
    printed = capsys.readouterr()
    said = printed.err if stop.value.code == 2 else f"{printed.err}{stop.value.code}\n"
    assert re.fullmatch(f"eigenscope: .*({reason}).*\n", said) and printed.out == ""
    assert {path: path.read_bytes() for path in tmp_path.iterdir() if path.is_file()} == before


def test_an_ambiguous_file_is_answered_with_the_flags_that_settle_it(run, tmp_path):
    with pd.ExcelWriter("two.xlsx", "xlsxwriter") as book:
        for name, seed in [("first run", 0), ("second run", 1)]:
            small_study(seed=seed).to_df().T.to_excel(book, sheet_name=name)
    with pytest.raises(SystemExit) as stop:
        run("embed two.xlsx")
    (_, second) = re.findall("--table '(.*?)'", stop.value.code)
    assert len(table(run("embed two.xlsx --table", second))) == 40


@pytest.mark.parametrize("command", ["", *COMMANDS])
def test_help_loads_no_heavy_library(command):
    words = [sys.executable, "-X", "importtime", *APP[1:], *command.split(), "--help"]
    done = subprocess.run(words, capture_output=True, text=True, check=True)
    assert "usage: eigenscope" in done.stdout and "argparse" in done.stderr
    assert not re.search(r"\| +(numpy|pandas|dash|flask|rich)\n", done.stderr)


def test_the_flags_and_help_match_the_tables(capsys):
    assert list(RECIPE_FLAGS) == [field.name for field in fields(Recipe)]
    for command, known in {"embed": METHODS, "rank": RANKINGS}.items():
        with pytest.raises(SystemExit):
            main([command, "--help"])
        text = re.search(r"\n  --method M(.*?)\n  -", capsys.readouterr().out, re.S).group(1)
        assert set(re.findall(r"\w+", text)) - {"default", "or"} <= set(known)


def test_progress_shows_on_a_terminal_and_not_in_a_pipe():
    words = [*APP, "embed", "expression.csv"]
    piped = subprocess.run(words, capture_output=True, check=True)
    assert all(line.startswith(b"note: ") for line in piped.stderr.splitlines())
    ours, theirs = pty.openpty()
    environment = os.environ | {"TERM": "xterm"}
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=theirs, env=environment) as process:
        os.close(theirs)
        shown = b""
        while b"note: " not in shown:
            shown += os.read(ours, 4096)
        assert b"Embedding" in shown and process.stdout.read() == piped.stdout
    os.close(ours)
