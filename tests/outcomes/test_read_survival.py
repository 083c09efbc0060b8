import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from core import InputError, read_survival
from core.samples.columns import guess_label
from core.samples.outcome_columns import follow_up_columns, outcome_columns

TIME = np.array([310.0, 45, 1200, 87, 640, 15, 990, 402])
DEAD = np.array([1, 0, 0, 1, 0, 1, 0, 0])
OTHER = np.array([0, 1, 0, 1, 1, 1, 0, 0])


def coded(event, censored, happened=DEAD):
    return [event if each else censored for each in happened]


def assert_reads(columns, time=TIME, event=DEAD, **given):
    sheet = pd.DataFrame(columns, index=list("abcdefgh"))
    for order in (sheet, sheet.iloc[:, ::-1], sheet.astype("category")):
        table = read_survival(order, **given)
        assert table.index.equals(sheet.index)
        assert_allclose(table["time"], time)
        assert_allclose(table["event"], event)


@pytest.mark.parametrize(
    ("time", "event", "happened", "censored"),
    [
        ("time", "status", 1, 0),
        ("time", "status", 2, 1),
        ("time", "event", True, False),
        ("futime", "fustat", 1, 0),
        ("OS.time", "OS", 1.0, 0.0),
        ("OS", "OS.event", "1", "0"),
        ("OStime", "vitalstatus", "Dead", "alive "),
        ("_OS", "_OS_IND", 1, 0),
        ("OS_MONTHS", "OS_STATUS", "1:DECEASED", "0:LIVING"),
        ("DSS_MONTHS", "DSS_STATUS", "1:DEAD WITH TUMOR", "0:ALIVE OR DEAD TUMOR FREE"),
        ("Disease Free (Months)", "Disease Free Status", "1:Recurred/Progressed", "0:DiseaseFree"),
        ("PFS_MONTHS", "PFS_STATUS", "1:PROGRESSION", "0:CENSORED"),
        ("Overall Survival (Months)", "Patient's Vital Status", "Died of Other Causes", "Living"),
        ("AVAL", "CNSR", 0, 1),
        ("AVAL", "CNSR", 0, 2),
        ("os_days", "censored", "no", "yes"),
        ("os_days", "os_censored", 0, 1),
        ("os_days", "alive", "N", "Y"),
        ("os_days", "is_alive", False, True),
        ("follow-up (years)", "survived", 0, 1),
        ("survival_months", "dead", "yes", "no"),
        ("survival_months", "status", "Dead tumor free", "Alive with tumor"),
        ("survival_months", "status", "DOD", "AWD"),
        ("survival_months", "disease status", "DOC", "NED"),
        ("survival_months", "outcome", "non-survivor", "survivor"),
        ("survival_months", "status", "uncensored", "censored"),
        ("survival_months", "status", "dead", "not dead"),
        ("survival_months", "status", "death", "lost to follow-up"),
        ("dss_months", "dss_status", "DOD", "DOC"),
        ("dss_months", "status", "Dead with tumor", "Dead tumor free"),
        ("os_days", "death_from_any_cause", 1, 0),
        ("dfs_months", "dfs_status", "AWD", "NED"),
        ("dfs_months", "recurrence", "yes", "no"),
        ("rfs_days", "rfs_status", "relapse", "non-relapse"),
        ("rfs_days", "status", "Recurrence", "No evidence of recurrence"),
        ("rfs_days", "relapse_free", "no", "yes"),
        ("time", "status", "relapse", "relapse-free"),
        ("time", "status", "event", "no event"),
        ("t.dmfs", "e.dmfs", 1, 0),
        ("survival time in months:ch1", "status (0=dead, 1=alive):ch1", 0, 1),
        ("overall survival follow-up time", "overall_event (death)", "death", "no death"),
        ("time to relapse or last follow-up (months)", "relapse (1=True)", 1, 0),
        ("os (months)", "death (yes=1 no=2)", 1, 2),
    ],
)
def test_certain_codings_are_read(time, event, happened, censored):
    assert_reads(
        {"age": TIME / 20, time: TIME, "er_status": OTHER, event: coded(happened, censored)}
    )


@pytest.mark.parametrize(
    ("event", "happened", "censored"),
    [
        ("status", "a", "b"),
        ("status", "dead", "withdrawn"),
        ("status", 2, 0),
        ("status", "yes", "no"),
        ("vital_status", "yes", "no"),
        ("dead", 1, 2),
        ("alive", 2, 1),
        ("censor", 1, 0),
        ("overall_survival", 0, 1),
        ("dead_or_alive", 1, 0),
        ("os_status", "relapse", "no relapse"),
        ("relapse", 1, 0),
        ("er_status", 1, 0),
        ("mother", "dead", "alive"),
    ],
)
def test_anything_else_is_asked_and_the_answer_is_used(event, happened, censored):
    columns = {"os_months": TIME, event: coded(happened, censored)}
    with pytest.raises(InputError, match="not clear"):
        read_survival(pd.DataFrame(columns))
    answer = {happened: "event", censored: "censored"}
    table = read_survival(pd.DataFrame(columns), "os_months", event, answer)
    assert_allclose(table["event"], DEAD)


@pytest.mark.parametrize("gap", [None, "'--", "[Not Available]", "Not Reported", "unknown", "N/A"])
def test_a_placeholder_is_unknown(gap):
    status = [gap, *coded("Dead", "Alive")[1:]]
    assert_reads({"os_days": TIME, "vital_status": status}, event=[np.nan, *DEAD[1:]])


@pytest.mark.parametrize(
    ("death", "contact", "status", "gap"),
    [
        ("days_to_death", "days_to_last_follow_up", "vital_status", None),
        ("days_to_death", "days_to_last_follow_up", "vital_status", "0"),
        ("days_to_death", "days_to_last_follow_up", None, None),
        ("demographic.days_to_death", "diagnoses.days_to_last_follow_up", "x.vital_status", "'--"),
        ("days_to_death.demographic", "days_to_last_followup", "vital_status.demographic", "NA"),
        ("death_days_to", "last_contact_days_to", "vital_status", "[Not Applicable]"),
    ],
)
def test_the_dead_and_the_living_have_their_own_column(death, contact, status, gap):
    columns = {
        "days_to_birth": -20 * TIME,
        "days_to_diagnosis": TIME // 7,
        "year_of_death": np.where(DEAD, 2000 + TIME // 100, np.nan),
        "age_at_death": np.where(DEAD, TIME / 5, np.nan),
        "days_to_last_known_alive": [3, *[None] * 7],
        death: np.where(DEAD, TIME.astype(str), gap),
        # The dead have a last visit too.
        contact: np.where(DEAD, TIME - 10, TIME),
    } | ({status: coded("Dead", "Alive")} if status else {})
    assert_reads(columns)
    for time in (death, contact, [death, contact]):
        assert_allclose(read_survival(pd.DataFrame(columns), time, status)["time"], TIME)


def test_a_last_visit_is_no_time_of_death_and_units_are_converted():
    death = np.where(DEAD, TIME, np.nan)
    death[0] = np.nan
    columns = {"days_to_death": death, "follow_up_weeks": TIME / 7, "dead": DEAD}
    assert_reads(columns, time=[np.nan, *TIME[1:]])


def test_a_time_for_the_dead_alone_is_refused():
    sheet = pd.DataFrame({"days_to_death": np.where(DEAD, TIME, np.nan), "dead": DEAD})
    with pytest.raises(InputError, match="no time for 5 of the 5 samples without an event"):
        read_survival(sheet)
    with pytest.raises(InputError, match="no time for 3 of the 3 samples with an event"):
        read_survival(pd.DataFrame({"follow_up": np.where(DEAD, np.nan, TIME), "dead": DEAD}))


def test_each_endpoint_keeps_its_own_time_and_overall_survival_comes_first():
    columns = {"PFI": OTHER, "PFI.time": TIME / 2, "DSS": 1 - OTHER, "DSS.time": TIME / 3}
    columns |= {"vital_status": coded("Dead", "Alive", OTHER), "last_contact_days_to": TIME / 4}
    columns |= {"death_days_to": np.where(OTHER, TIME / 5, np.nan), "OS": DEAD, "OS.time": TIME}
    assert_reads(columns)
    sheet = pd.DataFrame(columns)
    for given in ({"time": "PFI.time"}, {"event": "PFI"}):
        assert_allclose(read_survival(sheet, **given), np.c_[TIME / 2, OTHER])
    status = coded("deceased", "living")
    both = pd.DataFrame({"os_days": TIME, "os_months": TIME // 30, "status": status})
    assert_allclose(read_survival(both)["time"], TIME)
    assert_reads({"disease_free_days": TIME / 2, "survival_days": TIME, "status": status})


@pytest.mark.parametrize(
    "columns",
    [
        {"OS_MONTHS": TIME, "PFS_STATUS": DEAD},
        {"os_days": TIME, "pfs_days": TIME / 2, "event": DEAD},
        {"pfs_days": TIME, "vital_status": coded("Dead", "Alive")},
        {"time": TIME, "dead": DEAD, "relapse": OTHER},
        {"time": TIME, "status": DEAD, "event": OTHER},
        {"age": TIME, "dead": DEAD},
        {"year": TIME / 20, "dead": DEAD},
        {"time": TIME, "duration": TIME[::-1], "dead": DEAD},
        {},
    ],
)
def test_columns_that_may_not_belong_together_are_not_paired(columns):
    with pytest.raises(InputError, match="not clear which column"):
        read_survival(pd.DataFrame(columns))


def test_geo_characteristics_name_themselves():
    times, statuses = [f"os (days): {t}" for t in TIME], coded("status: dead", "status: alive")
    assert_reads({"characteristics_ch1.1": times, "characteristics_ch1.2": statuses})


def test_times_as_text_and_negative_times():
    texts = ["310", " 45.0 ", "1,200", "87 days", "640+", "-15", "[Discrepancy]", "0"]
    assert_reads({"os": texts, "dead": DEAD}, time=[*TIME[:5], np.nan, np.nan, 0])
    assert_reads({"os": [f"{t:.0f},5" for t in TIME], "dead": DEAD}, time=TIME + 0.5)
    for bad, cause in ((">60", "not a length"), ("2011-03-04", "not a length"), ("3 y", "mixes")):
        with pytest.raises(InputError, match=cause):
            read_survival(pd.DataFrame({"os_days": [bad, *texts[1:]], "dead": DEAD}))


def test_mistaken_arguments_get_a_reason():
    sheet = pd.DataFrame({"t": np.arange(40.0), "e": np.arange(40) % 2, "sex": "f"})
    assert read_survival(sheet, "t", "e")["event"].sum() == 20
    for given, cause in [
        (("days", "e"), "no column “days”"),
        (("e", "t"), "too many"),
        (("sex", "e"), "no follow-up times"),
        (("t", "e", {1: "dead"}), "not 'dead'"),
    ]:
        with pytest.raises(InputError, match=cause):
            read_survival(sheet, *given)


@pytest.mark.parametrize(
    "outcome",
    [
        {"dead": DEAD},
        {"OS_STATUS": coded("1:DECEASED", "0:LIVING")},
        {"status": coded("DOD", "NED")},
        {"status": DEAD, "time": TIME},
        {"CNSR": DEAD, "AVAL": TIME},
        {"relapse": coded("yes", "no")},
        {"days_to_platinum_resistance": TIME},
        {"cause_of_death": coded("cancer", "other")},
        {"survival_years": DEAD + 2 * OTHER + 1},
    ],
)
def test_an_outcome_is_never_the_default_label(outcome):
    sheet = pd.DataFrame(outcome)
    assert outcome_columns(sheet) == list(outcome)
    assert guess_label(sheet) is None
    assert guess_label(sheet.assign(stage=coded("I", "II", OTHER))) == "stage"


def test_a_design_is_not_taken_for_an_outcome():
    sheet = pd.DataFrame({"time": 24 * DEAD, "status": coded("case", "control", OTHER)})
    sheet = sheet.assign(
        er_status=OTHER, stage=coded("diagnosis", "relapse"), time_to_freezing=TIME
    )
    assert outcome_columns(sheet) == follow_up_columns(sheet) == []
    assert guess_label(sheet) == "status"


@pytest.mark.parametrize("mark", [1, "yes", "Dead"])
def test_a_column_that_marks_only_the_dead_is_asked_about(mark):
    columns = {"survival_days": TIME, "dead": coded(mark, None)}
    with pytest.raises(InputError, match="meant by “blank”"):
        read_survival(pd.DataFrame(columns))
    assert_reads(columns, values={"blank": "censored"})
    assert_reads(columns, event=np.where(DEAD, 1, np.nan), values={"blank": "unknown"})


def test_a_time_of_nines_is_unknown_only_if_it_is_far_beyond_the_others():
    for last, read in ((9999, np.nan), (999, 999)):
        columns = {"survival_days": [*TIME[:-1], last], "dead": DEAD}
        assert_reads(columns, time=[*TIME[:-1], read])
