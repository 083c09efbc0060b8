import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from core.annotation import annotate_genes
from core.common.errors import InputError
from core.examples import DISCOVERY, EXAMPLES, FEW_LABELS, FOLDER, HELD_OUT, load_example
from core.geometry import Geometry
from core.preparation import prepare
from core.preparation.batches import axis_drivers
from core.quality import assess_quality
from tests.shared_data import shared_path

SHAPES = {
    "khan": (83, 2308),
    "chiaretti": (128, 12625),
    "chiaretti-discovery": (64, 12625),
    "chiaretti-held-out": (64, 12625),
    "bladder": (57, 22283),
    "pbmc": (700, 765),
    "plasma": (48, 956),
    "swiss-roll": (800, 3),
}


def neighbour_accuracy(geometry, labels):
    labels = np.asarray(labels)
    return np.mean(labels[geometry.neighbours(1)[0][:, 0]] == labels)


@pytest.mark.parametrize("key", EXAMPLES)
def test_each_example_is_sound_and_its_labels_belong_to_it(key):
    study = load_example(key)
    assert study.shape == SHAPES[key]
    prepared = prepare(study)
    geometry = Geometry(prepared.embedding_input)
    labels = study.obs[EXAMPLES[key].label]
    axes = geometry.principal(3)[0]
    if key == "plasma":  # Disease changes few of its proteins; the study singles out this one.
        axes = prepared.values[:, study.var["symbol"].to_numpy()[prepared.genes] == "PIGR"]
    assert axis_drivers(axes, labels.to_frame())["p_value"].min() < 0.01
    assert not assess_quality(geometry).failed.any()


def test_examples_show_what_they_promise():
    assert sparse.issparse(load_example("pbmc").X)
    assert np.isnan(load_example("plasma").X).any()
    roll = load_example("swiss-roll")
    np.testing.assert_array_equal(prepare(roll).embedding_input, roll.X)
    leukaemia = load_example("chiaretti")
    b_cells = leukaemia[leukaemia.obs["lineage"] == "B-cell"].copy()
    geometry = Geometry(prepare(b_cells).embedding_input)
    assert neighbour_accuracy(geometry, b_cells.obs["molecular subtype"] == "ALL1/AF4") > 0.97
    bladder = load_example("bladder")
    axes = Geometry(prepare(bladder).embedding_input).principal(3)[0]
    assert axis_drivers(axes, bladder.obs[["batch"]])["p_value"].min() < 1e-4


def test_the_halves_share_no_sample_and_make_up_the_cohort():
    whole, found, held_out = map(load_example, ("chiaretti", DISCOVERY, HELD_OUT))
    assert sorted([*found.obs_names, *held_out.obs_names]) == sorted(whole.obs_names)
    for half in (found, held_out):
        np.testing.assert_array_equal(half.X, whole[half.obs_names].X)
    few = found.obs[FEW_LABELS].dropna()
    assert few.value_counts().to_dict() == {"B-cell": 3, "T-cell": 3}
    assert few.equals(found.obs["lineage"][few.index])


def test_leukaemia_genes_are_named_as_another_table_of_the_chip_names_them():
    theirs = pd.read_csv(shared_path("platforms", "u95.csv"), index_col=0)["symbol"]
    ours = annotate_genes(load_example("chiaretti"))["symbol"]
    both = pd.DataFrame({"ours": ours, "theirs": theirs}).dropna()
    assert len(both) > 10_000
    assert (both["ours"] == both["theirs"]).mean() > 0.94


def test_examples_are_small_and_credited():
    files = list(FOLDER.iterdir())
    notice = (FOLDER.parents[2] / "NOTICE.md").read_text(encoding="utf-8")
    assert sum(file.stat().st_size for file in files) < 15e6
    assert all(file.name in notice for file in files)


def test_an_unknown_example_lists_the_known():
    with pytest.raises(InputError, match="khan, chiaretti"):
        load_example("../khan")
