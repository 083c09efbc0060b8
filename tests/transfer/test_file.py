"""The classifier's file comes back whole, or is refused with a reason."""

import json
import pickle
from contextlib import suppress
from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

import core
from core.prediction.transfer.document import MOST_BYTES
from tests.transfer.cohorts import cohort, model

NEW = cohort(2, n=12)[:, :60].copy()
QUICK = settings(max_examples=80, derandomize=True, deadline=None)
ANYTHING = st.sampled_from([None, True, -1, 0, 2, 10**30, 1e308, 1e-300, "", "A", [], {}, [[1]]])


@cache
def small_text():
    return core.train_classifier(cohort(1, n=12, risk=3)[:, :60], "class").to_json()


def test_a_saved_classifier_gives_the_same_answers(tmp_path):
    saved, new = model(risk=3), cohort(2)
    saved.save(path := tmp_path / "model.json")
    loaded = core.load_classifier(path)
    assert_frame_equal(loaded.predict(new), saved.predict(new), check_exact=True)
    assert_frame_equal(loaded.place(new), saved.place(new))
    assert loaded.groups == saved.groups and loaded.to_json() == path.read_text("utf-8")
    assert json.loads(path.read_bytes())["version"] == 1


def test_an_editor_may_lay_the_file_out_again():
    text = "\ufeff" + json.dumps(json.loads(small_text()), indent=4, sort_keys=True)
    assert core.FrozenClassifier.from_json(text.replace("\n", "\r\n")).to_json() == small_text()


@pytest.mark.parametrize(
    "change, reason",
    [
        (lambda text: text[: len(text) // 2], "damaged or incomplete"),
        (lambda text: text.replace(b'"version": 1', b'"version": 2'), "newer Eigenscope"),
        (lambda text: text.replace(b'"version": 1', b'"version": true'), "“version”"),
        (lambda text: text.replace(b'"name":"B"', b'"name":"A"'), "“classes” do not fit"),
        (lambda text: text.replace(b'"genes": [\n[', b'"genes": [\n[1,'), "“genes” cannot"),
        (lambda text: text + b" " * MOST_BYTES, "too large"),
        (lambda _: b"", "not an Eigenscope classifier"),
        (lambda _: b'{"format": "other"}', "not an Eigenscope classifier"),
        (lambda _: b"[" * 100_000, "not an Eigenscope classifier"),
        (lambda _: pickle.dumps({"a": 1}), "not an Eigenscope classifier"),
    ],
)
def test_a_wrong_file_is_refused_by_name(tmp_path, change, reason):
    (path := tmp_path / "model.json").write_bytes(change(small_text().encode()))
    with pytest.raises(core.InputError, match=f"“model.json”.*{reason}"):
        core.load_classifier(path)


def test_a_missing_file_or_a_folder_is_refused(tmp_path):
    for path in (tmp_path / "none.json", tmp_path):
        with pytest.raises(core.InputError, match="cannot be opened"):
            core.load_classifier(path)


@QUICK
@given(st.data())
def test_any_changed_part_is_refused_or_still_gives_sound_answers(data):
    part = document = json.loads(small_text())
    while True:
        key = data.draw(st.sampled_from(list(part) if isinstance(part, dict) else range(len(part))))
        if (
            not isinstance(part[key], list | dict)
            or not part[key]
            or not data.draw(st.integers(0, 5))
        ):
            break
        part = part[key]
    if data.draw(st.booleans()):
        part[key] = data.draw(ANYTHING)
    else:
        del part[key]
    with suppress(core.InputError):
        changed = core.FrozenClassifier.from_json(json.dumps(document))
        assert changed.predict(NEW)["confidence"].between(0, 1).all()
        assert changed.place(NEW).notna().all(axis=None) and len(changed.eigenplot)
        assert core.Analysis(NEW).replication(changed).headline


@pytest.mark.parametrize("values", [(True, False), (0, 1), (2.5, 10.0)])
def test_labels_come_back_as_they_were_given(values):
    trained = core.train_classifier(cohort(1, n=20), [*values] * 9 + [None, None])
    labels = core.FrozenClassifier.from_json(trained.to_json()).predict(cohort(2))["label"].tolist()
    assert labels == [*values] * 30 and type(labels[0]) is type(values[0])
