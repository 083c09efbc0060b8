import json

import pandas as pd
import pytest

from dashboard.cli import main
from tests.small_study import small_study, write_files


@pytest.fixture
def folders(tmp_path):
    for seed, name in enumerate(("first", "second")):
        (tmp_path / name).mkdir()
        write_files(tmp_path / name, small_study(seed=seed))
    return tmp_path / "first", tmp_path / "second"


def compare(out, *words):
    main(["compare", *map(str, words), "--out", str(out), "--repeats", "2", "--jobs", "1"])


def test_the_command_writes_every_table_and_resumes(folders, tmp_path, capsys):
    files, out = [folder / "expression.csv" for folder in folders], tmp_path / "new" / "results"
    compare(out, *files, "--dims", 2, 3)
    printed = capsys.readouterr()
    assert "Over 2 studies" in printed.out
    assert "by subject" in printed.err
    scores = pd.read_csv(out / "scores.csv")
    assert scores["study"].unique().tolist() == ["first", "second"]
    assert len(scores) == 2 * 2 * 6 * 2 * 2
    assert scores["accuracy"].mean() > 0.9
    assert len(pd.read_csv(out / "paired_tests.csv")) == 2 * 9 * 7
    assert {"curves.csv", "by_study.csv", "best_and_worst.csv"} < {f.name for f in out.iterdir()}

    before = (out / "scores.csv").read_bytes()
    compare(out, *files, "--dims", 2, 3, "--json")
    printed = capsys.readouterr()
    assert "4 of the 4 splits were already done" in printed.err
    assert len(json.loads(printed.out)["by_study"]) == 2 * 2 * 6
    assert (out / "scores.csv").read_bytes() == before


@pytest.mark.parametrize(
    ("words", "reason"),
    [
        (["--label", "colour"], "no column “colour”"),
        (["--label", "subject"], "two independent samples"),
        (["--methods", "pac"], "no method 'pac'"),
        (["--prune", "10"], "share of genes"),
        (["--samples", "a.csv", "--samples", "b.csv"], "once for each"),
    ],
)
def test_mistakes_are_named_before_any_work(folders, tmp_path, words, reason):
    with pytest.raises(SystemExit, match=reason):
        compare(tmp_path / "results", folders[0] / "expression.csv", *words)
    assert not (tmp_path / "results").exists()


def test_a_study_given_twice_is_refused(folders, tmp_path):
    with pytest.raises(SystemExit, match="twice"):
        compare(tmp_path / "results", folders[0], folders[0])
