import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.reading.sample_lists import match_names

NAMES = pd.Index(["007", "7", "Patient 1", "Smith, J", "a-1", "A-1", "GSM1", "GSM2", "Hôte"])


@pytest.mark.parametrize(
    ("text", "found", "unknown"),
    [
        ("007", ["007"], ()),
        ("Patient 1\r\nSmith, J\n\n", ["Patient 1", "Smith, J"], ()),
        ('"GSM1", "gsm2"; Patient 1', ["Patient 1", "GSM1", "GSM2"], ()),
        ("GSM1 GSM2 GSM9", ["GSM1", "GSM2"], ("GSM9",)),
        ("A-1\t7", ["7", "A-1"], ()),
        ("Patient 7", [], ("Patient 7",)),
        ("Patient\u00a01\nHo\u0302te", ["Patient 1", "Hôte"], ()),
        ("  ", [], ()),
    ],
)
def test_names_are_matched_as_people_paste_them(text, found, unknown):
    named = match_names(text, NAMES)
    assert (list(NAMES[named.members]), named.unknown) == (found, unknown)


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.lists(st.text("aA1 ,;'", min_size=1, max_size=4), min_size=2, max_size=8, unique=True))
def test_names_on_lines_of_their_own_always_come_back(names):
    named = match_names("\n".join(names[::2]), pd.Index(names))
    assert named.members.tolist() == [position % 2 == 0 for position in range(len(names))]
