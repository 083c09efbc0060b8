"""A sheet of patients beside a matrix of their samples."""

import pytest

import core
from core.common.errors import InputError
from core.reading.annotation import column_texts
from core.samples.columns import guess_subject


@pytest.fixture
def joined(tmp_path):
    def read(samples, sheet):
        values = [[f"g{g}", *(f"{g + s}.5" for s in range(len(samples)))] for g in range(12)]
        (tmp_path / "m.csv").write_text("\n".join(map(",".join, [["gene", *samples], *values])))
        (tmp_path / "s.csv").write_text(sheet)
        obs = core.read_study(tmp_path / "m.csv", tmp_path / "s.csv").obs
        assert obs.equals(core.read_study(tmp_path).obs)
        return obs

    return read


@pytest.mark.parametrize("mark", "-.")
def test_barcodes_join_a_clinical_export_with_two_rows_a_patient(joined, mark):
    tails = ["0001-01A-11R-A00Z-07", "0001-11A", "0002-01B", "0003-01", "0004-01A"]
    rows = [
        "0003,Dead,30,x",
        "0003,Dead,'--,y",
        "0001,Alive,'--,x",
        "0001,Alive,'--,x",
        "0002,Dead,7,y",
    ]
    sheet = "case_submitter_id,vital,days,therapy\n" + "".join(f"TCGA-AB-{r}\n" for r in rows)
    obs = joined([f"TCGA-AB-{tail}".replace("-", mark) for tail in tails], sheet)
    assert column_texts(obs["vital"]) == ["Alive", "Alive", "Dead", "Dead", ""]
    assert column_texts(obs["days"]) == ["", "", "7", "30", ""]
    assert column_texts(obs["therapy"]) == ["x", "x", "y", "", ""]
    assert obs[guess_subject(obs)].tolist()[:3] == ["TCGA-AB-0001", "TCGA-AB-0001", "TCGA-AB-0002"]
    assert obs["sample type"].tolist()[:2] == ["Primary tumour", "Normal"]


@pytest.mark.parametrize("title", ["ID", "donor", ""])
def test_a_patient_is_a_whole_beginning_of_the_name(joined, title):
    samples = ["P1_T", "P1_N", "P10_T", "P2-T", "P11_T", "P2_1_T"]
    obs = joined(samples, f"Cohort A\n\n{title},age\nP10,70\nP1,50\nP2,60\nP2_1,65\n")
    assert column_texts(obs["age"]) == ["50", "50", "70", "60", "", "65"]
    assert column_texts(obs[guess_subject(obs)]) == ["P1", "P1", "P10", "P2", "", "P2_1"]


def test_a_sheet_of_samples_lends_no_label_to_an_unlisted_one(joined):
    obs = joined(["P1", "P1_relapse", "P2", "P3"], "id,stage\nP1,early\nP2,early\nP3,late\n")
    assert column_texts(obs["stage"]) == ["early", "", "early", "late"]


def test_conditions_are_no_subjects_and_labels_are_no_keys(joined):
    samples = ["wt_1", "wt_2", "ko_1", "ko_2", "het_1"]
    obs = joined(samples, "line,copies\nwt,2\nko,0\nhet,1\n")
    assert obs["copies"].tolist() == [2, 2, 0, 0, 1] and guess_subject(obs) is None
    with pytest.raises(InputError, match="matches the sample names"):
        joined(samples, "id,line\nA,wt\nB,wt\nC,ko\n")
