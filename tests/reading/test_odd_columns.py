"""Numeric columns that describe genes, and samples that only look as if they did."""

import numpy as np
import pandas as pd
import pytest

from core import InputError, read_study
from core.reading import AmbiguousInput
from tests.reading.simulated import SAMPLES, assert_reads, table

ORGANS = ["Heart", "Liver", "Lung", "Brain", "Spleen", "Skin"]
PAIRS = ["T_1", "T_2", "T_3", "N_1", "N_2", "N_3"]
STRAY = [*SAMPLES[:5], "Extra"]
FACTS = {
    "length": lambda rng: rng.integers(500, 9000, 120),
    "probability": lambda rng: rng.uniform(0.3, 1, 120).round(3),
    "position": lambda rng: rng.integers(10**7, 10**9, 120),
    "peptides": lambda rng: rng.integers(1, 12, 120),
}


@pytest.mark.parametrize("last", [False, True])
@pytest.mark.parametrize("fact", FACTS)
@pytest.mark.parametrize("kind", ["counts", "intensities", "logs", "ratios"])
def test_a_fact_is_known_by_its_values_under_any_name(write, kind, fact, last):
    wide = table(kind)
    wide.insert(6 * last, "Wert", FACTS[fact](np.random.default_rng(1)))
    if (kind, fact) == ("ratios", "probability"):
        # Log ratios share no profile and are as small, so only the sign differs.
        with pytest.raises(AmbiguousInput, match="column Wert"):
            read_study(write(wide.to_csv()))
        return
    assert_reads(study := read_study(write(wide.to_csv())), table(kind))
    assert "Wert" in study.var
    assert "Wert" in " ".join(study.uns["reading"]["notes"])
    assert read_study(write(wide.to_csv()), value_columns=["Wert"]).n_obs == 7


@pytest.mark.parametrize("samples", [SAMPLES[:3], ORGANS])
def test_facts_may_outnumber_the_samples(write, samples):
    rng, wide = np.random.default_rng(2), table("intensities", samples=samples)
    facts = {
        "Coverage [%]": rng.uniform(1, 90, 120).round(1),
        "# PSMs": (wide.mean(axis=1) ** 0.3).astype(int),
        "calc. pI": rng.uniform(4, 11, 120).round(2),
        "Sequest": rng.uniform(2, 300, 120).round(2),
        "Mol. weight [kDa]": rng.uniform(8, 300, 120).round(2),
    }
    assert_reads(read_study(write(pd.DataFrame(facts).join(wide).to_csv())), wide)


def test_facts_that_are_named_alike_are_not_taken_for_the_samples(write):
    wide, rng = table("counts", samples=ORGANS), np.random.default_rng(2)
    facts = {name: rng.integers(900, 9000, 120) for name in ("cds_bp", "utr_bp")}
    with pytest.raises(AmbiguousInput, match="column cds_bp") as asked:
        read_study(path := write(wide.assign(**facts).to_csv()))
    assert_reads(read_study(path, **asked.value.choices[0].options), wide)


def test_results_and_summaries_beside_the_samples(write):
    wide, rng = table("counts"), np.random.default_rng(3)
    results = wide.assign(
        baseMean=wide.mean(axis=1),
        trt_vs_ctl_log2FC=rng.normal(size=120),
        trt_pvalue=rng.random(120),
        ctl_mean=wide[SAMPLES[:3]].mean(axis=1),
        Gesamt=wide.sum(axis=1),
    )
    assert_reads(read_study(write(results.to_csv())), wide)


ODD = {
    "shallow": lambda rng, column: rng.poisson(column / 300),
    "failed": lambda rng, column: rng.poisson(0.3, 120),
    "empty": lambda rng, column: 0 * column,
    "deep": lambda rng, column: 40 * column,
    "swapped": lambda rng, column: rng.permutation(column.to_numpy()),
}


@pytest.mark.parametrize("fault", ODD)
@pytest.mark.parametrize("samples", [SAMPLES, PAIRS, [*SAMPLES[:5], "Blank"], ORGANS, STRAY])
def test_an_odd_sample_is_never_dropped_unasked(write, samples, fault):
    wide = table("counts", samples=samples)
    wide[samples[-1]] = ODD[fault](np.random.default_rng(4), wide[samples[-1]])
    path = write(wide.to_csv())
    if samples in (ORGANS, STRAY) and fault in ("failed", "swapped"):
        with pytest.raises(AmbiguousInput, match=f"column {samples[-1]} ") as asked:
            read_study(path)
        no, yes = asked.value.choices
        assert_reads(read_study(path, **no.options), wide[samples[:-1]])
        assert_reads(read_study(path, **yes.options), wide)
        sheet = write("sample,class\n" + "".join(f"{s},x\n" for s in samples), "sheet.csv")
        assert_reads(read_study(path, sheet), wide)
    else:
        assert_reads(read_study(path), wide)


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("kind", ["counts", "intensities", "logs", "ratios"])
def test_samples_with_unrelated_names_all_stay(write, kind, seed):
    wide = table(kind, seed, [*ORGANS, "Total RNA", "pool"])
    assert_reads(read_study(write(wide[: 15 + 25 * seed].to_csv())), wide[: 15 + 25 * seed])


def test_numbers_about_samples_in_rows_are_labels(write):
    rng, wide = np.random.default_rng(5), table("logs", samples=[f"S{i}" for i in range(20)])
    facts = {"SlideId": 2580 + np.arange(20) // 8, "RIN": rng.uniform(6, 9, 20), "Alter": 61}
    rows = pd.DataFrame(facts, wide.columns).join(wide.T).rename_axis("sample")
    assert_reads(study := read_study(write(rows.to_csv())), wide)
    assert list(study.obs) == list(facts)


SHEET = pd.DataFrame(
    {
        "group": [*"aaabbb"],
        "age": [50, 61, 47, 55, 70, 66],
        "RIN": [7.1, 8.2, 9, 6.5, 7.7, 8],
        "tumour_size_mm": [11, 25, 9, 30, 14, 8],
        "os_months": [3.5, 40, 12, 60, 8, 22],
    },
    pd.Index(SAMPLES, name="sample"),
)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (SHEET, "sample sheet"),
        (SHEET.T, "sample sheet"),
        (SHEET[["group", "age"]], "sample sheet"),
        (SHEET.rename_axis("").drop(columns="group"), "sample sheet"),
        (SHEET.set_axis(["group", "age", "foo", "bar", "batch"], axis=1), "sample sheet"),
        (SHEET[["group"]].assign(glucose=5.5, t_tau=range(6)), "sample sheet"),
        (0 * table("counts"), "is zero"),
        (table("counts")[["ctl_1"]], "single sample"),
        (table("counts")[["ctl_1"]].assign(Length=900), "single sample"),
        (table("logs")[["ctl_1"]].T.rename_axis("sample"), "single sample"),
    ],
)
def test_what_is_no_study_is_refused(write, content, cause):
    with pytest.raises(InputError, match=cause) as refusal:
        read_study(write(content.to_csv()))
    assert not isinstance(refusal.value, AmbiguousInput)


def test_one_sample_is_read_on_request_and_a_small_panel_is_no_sheet(write):
    one = table("counts")[["ctl_1"]]
    assert_reads(read_study(write(one.to_csv()), min_samples=1), one)
    panel = table("logs")[:3].set_axis(["IL6", "TNF", "CRP"])
    assert_reads(read_study(write(SHEET[["group", "age"]].join(panel.T).to_csv())), panel)
