"""What a design does with subjects, blanks and confounding, and who gets a p-value."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

import core
from core.analysis.difference_advice import suggested_covariates
from core.analysis.record import Group
from core.differential.linear_model import Model, fit_model
from tests.differences.simulated import KINDS, simulate, study_of

differ = core.differential_expression


def small(**columns):
    """Twelve samples, of which those of B are higher in the first ten genes."""
    X = np.random.default_rng(0).normal(8, 0.5, (12, 60))
    X[6:, :10] += 2
    return study_of(X, **{"class": list("AAAAAABBBBBB")} | columns)


def notes_of(table):
    return " ".join(table.attrs["notes"])


@pytest.mark.parametrize("kind", KINDS)
def test_null_genes_keep_their_level_where_a_naive_test_does_not(kind):
    def false_and_true(per_side, changes):
        runs = [simulate(kind, per_side, seed, genes=600, changed=30) for seed in range(3)]
        p = np.array(
            [differ(study, **question | changes)["p_value"] for study, question, _ in runs]
        )
        return [np.mean(part[~np.isnan(part)] < 0.05) for part in (p[:, 30:], p[:, :30])]

    false, true = false_and_true(3, {})
    assert 0.025 < false < 0.075 and true > 0.4
    if kind in ("confounder", "repeats", "slopes", "cells"):
        assert false_and_true(15, simulate(kind, 3, 0)[2])[0] > 0.1


@pytest.mark.parametrize("seed", range(6))
def test_the_fit_is_weighted_least_squares_on_the_measured_values(seed):
    rng = np.random.default_rng(seed)
    blocks, columns = np.arange(24) % (seed + 1), rng.normal(size=(24, 3)) * [1, 1e4, 1e-3]
    X, weights = rng.normal(100, 1, (24, 20)), rng.uniform(0.1, 5, (24, 20))
    X[rng.random(X.shape) < 0.2] = np.nan
    fits = fit_model(X, Model(blocks, columns, 2), weights)
    for gene, seen in enumerate(~np.isnan(X.T)):
        root = np.sqrt(weights[seen, gene])
        design = np.c_[np.eye(seed + 1)[blocks], columns][seen] * root[:, None]
        solved, _, rank, _ = np.linalg.lstsq(design, X[seen, gene] * root)
        squares = np.square(design @ solved - X[seen, gene] * root).sum()
        assert_allclose(fits.coefficients[:, gene], solved[-2:], rtol=1e-5)
        assert fits.variance[gene] == pytest.approx(squares / (seen.sum() - rank))


def test_cells_are_summed_per_donor_whether_sparse_or_logged():
    cells, question, _ = simulate("cells", 4, 0)
    found = differ(cells, **question)
    sums = cells.to_df().groupby(cells.obs["donor"].to_numpy()).sum()
    sides = cells.obs.groupby("donor")["class"].first().to_numpy()
    bulk = differ(study_of(sums.to_numpy(), **{"class": sides}), **question, method="voom")
    assert_allclose(found["t"], bulk["t"], rtol=1e-9)
    assert "400 cells count as 8" in notes_of(found)
    cells.X = sparse.csr_matrix(cells.X)
    assert_allclose(differ(cells, **question)["t"], bulk["t"], rtol=1e-9)
    cells.X = cells.X.multiply(1e4 / cells.X.sum(axis=1)).log1p().tocsr()
    logged = differ(cells, **question)
    assert logged.attrs["method"] == "voom" and logged["t"].corr(bulk["t"]) > 0.9
    assert "not of donors" in notes_of(differ(cells, **question, subjects=""))


def test_subjects_in_any_form_and_samples_in_any_order():
    study, question, _ = simulate("pairs", 6, 0, genes=200)
    expected = differ(study, **question)
    study.obs = study.obs.rename(columns={"donor": "who"})
    assert not np.allclose(differ(study, **question)["t"], expected["t"])
    for given in ("who", study.obs["who"].tolist(), study.obs["who"][::-1]):
        assert_allclose(differ(study, **question, subjects=given)["t"], expected["t"])
    shuffled = study[np.random.default_rng(0).permutation(study.n_obs)]
    assert_allclose(differ(shuffled, **question, covariates="who")["t"], expected["t"])


def test_one_class_against_the_rest_of_each_subject():
    study = small(patient=list("abcd") * 3)
    study.obs["class"] = study.obs["visit"] = np.repeat(list("ACB"), 4)
    study.X[4:6, :10] += 2
    found = core.Analysis(study, label="class").differences(level="B")
    assert (found.paired, found.sizes, found.warnings) == (True, (4, 4), ())
    assert_allclose(found.table["difference"], study.X[8:].mean(axis=0) - study.X[:8].mean(axis=0))


@pytest.mark.parametrize("per_class, classes", [(2, 2), (3, 2), (3, 8), (2, 10)])
def test_tight_replicates_are_no_duplicates(per_class, classes):
    rng, codes = np.random.default_rng(0), np.repeat(np.arange(classes), per_class)
    X = rng.normal(8, 2, (classes, 500))[codes] + rng.normal(0, 0.03, (len(codes), 500))
    analysis = core.Analysis(study_of(X, line=[f"L{code}" for code in codes]), label="line")
    for found in (analysis.differences(level="L1", reference="L0"), analysis.markers("L1", "L0")):
        assert (found.table["fdr"] < 0.05).mean() > 0.9


def test_a_sample_given_twice_counts_once():
    study = small()
    study.X[1] = study.X[0]
    assert core.Analysis(study).differences().sizes == (5, 6)


def test_a_few_pairs_count_on_one_side_only():
    found = core.Analysis(small(patient=list("abcdefaghijk"))).differences()
    assert (found.paired, sum(found.sizes)) == (False, 11)


@pytest.mark.parametrize(
    "columns, question, reason",
    [
        ({"site": list("ppqqqqrrrsss")}, {"covariates": ["site"]}, "“class” and “site” are confou"),
        (
            {"a": np.arange(12) ** 2 / 7, "b": np.arange(12) ** 2 / 7 + np.repeat([0, 3], 6)},
            {"covariates": ["a", "b"]},
            "“class” and “a” and “b” are confounded",
        ),
        ({"size": [1.5] * 6 + [None] * 6}, {"covariates": ["size"]}, "of “B” has a “size”"),
        ({"id": [f"n{i}" for i in range(12)]}, {"covariates": ["id"]}, "of its own"),
        ({"donor": list("aaaaaabbbccc")}, {}, "“A” has 1 subject"),
        ({"sex": list("ffffmmffffff")}, {"interaction": "sex"}, "both “B” and “m”"),
        ({"sex": list("ffffmmffffff")}, {"within": ("sex", "m")}, "No sample of “B”"),
        ({}, {"covariates": ["Age"]}, "no column “Age”"),
        ({}, {"covariates": ["class"]}, "cannot also be adjusted"),
        ({}, {"reference": "B"}, "another class"),
        (
            {f"x{i}": np.random.default_rng(i).normal(size=12) for i in range(10)},
            {"covariates": [f"x{i}" for i in range(10)]},
            "too few for this design",
        ),
    ],
)
def test_what_cannot_be_tested_says_why(columns, question, reason):
    with pytest.raises(core.InputError, match=reason):
        differ(small(**columns), "class", "B", **question)


def test_redundant_and_blank_covariates():
    age = np.array([31, 45, 52, 38, 66, 59, 41, 73, 35, 62, 48, 57.0])
    study = small(age=age, months=12 * age, site=["x"] * 12)
    expected = differ(study, "class", "B", covariates=["age"])
    found = differ(study, "class", "B", covariates=["age", "months", "site"])
    assert_allclose(found["t"], expected["t"])
    assert "“months” adds nothing to “age”" in notes_of(found)
    without = differ(study[1:], "class", "B", covariates=["age"])
    for blank in (None, "unknown"):
        found = differ(small(age=[blank, *age[1:]]), "class", "B", covariates=["age"])
        assert_allclose(found["t"], without["t"])
        assert "Left out 1 sample" in notes_of(found)


def test_covariates_as_people_type_them_give_the_clean_result():
    age = [61, 45, 89, 52, 70, 38, 66, 49, 73, 58, 41, np.nan]
    sex = [*list("FMFMMFFMMF"), None, "M"]
    typed_age = [*map(str, age[:2]), ">89", "52 years", *map(str, age[4:11]), "Not Reported"]
    typed_sex = [*list("FMfmMFfMmF"), "[Not Available]", "M"]
    clean, typed, other = (
        differ(small(age=years, sex=sexes), "class", "B", covariates=["age", "sex"])["p_value"]
        for years, sexes in ((age, sex), (typed_age, typed_sex), (age[::-1], sex))
    )
    assert_allclose(typed, clean)
    assert not np.allclose(other, clean)


def test_a_corrected_batch_is_a_covariate_and_a_confounded_one_a_warning():
    study = small(batch=list("ppppqqppqqqq"), run=list("rrrrrrssssss"))
    recipe = replace(core.default_recipe(study), batch="batch")
    found = core.Analysis(study, recipe=recipe).differences()
    assert_allclose(found.table["t"], differ(study, "class", "B", covariates=["batch"])["t"])
    assert ["“run”" in warning for warning in found.warnings] == [True]


def test_what_was_drawn_from_the_data_gets_no_p_values():
    study = small(leiden=list("001100110011"), pseudotime=np.linspace(0, 1, 12))
    analysis = core.Analysis(study, groups={"mine": ["S0", "S1", "S7"]})
    score = pd.Series(study.X[:, 20], study.obs_names)
    analysis = analysis.with_column("mix", score, core.Derivation("score"))
    drawn = [{"column": name} for name in ("leiden", "pseudotime", "Group: mine", "mix")]
    for question in (*drawn, {"covariates": ["mix"]}, {"interaction": "leiden"}):
        table = analysis.differences(**question).table
        assert table["t"].notna().all() and table.filter(regex="p_value|fdr|ci_").empty
    assert "fdr" in analysis.differences(within=("leiden", "0")).table


def test_a_replaced_column_is_tested_afresh():
    analysis, t = core.Analysis(small()), []
    for gene in (20, 21):
        score = pd.Series(analysis.prepared.values[:, gene], analysis.names)
        analysis = analysis.with_column("mix", score, core.Derivation("score"))
        t.append(analysis.differences(column="mix").table["rank"].idxmin())
    assert t == [20, 21]


def test_fold_changes_on_every_scale():
    study = small()
    logs = differ(study, "class", "B")["log2_fold_change"][:10]
    study.X = 100 * 2**study.X
    linear = core.Analysis(study, recipe=core.Recipe(unit="linear")).differences()
    assert_allclose(linear.table["log2_fold_change"][:10], logs, atol=0.25)
    assert logs.mean() == pytest.approx(2, abs=0.2)
    scores = core.Analysis(small(), recipe=core.Recipe(unit="z")).differences()
    assert scores.table["log2_fold_change"].isna().all() and scores.passing().sum() >= 10


def test_a_protein_that_one_side_lacks_is_named():
    study, question, _ = simulate("logs", 15, 0, genes=200)
    study.X[study.obs["class"] == "A", 150] = np.nan
    found = differ(study, **question)
    assert np.isnan(found["p_value"]["G150"]) and found["detection_fdr"]["G150"] < 1e-6
    assert "1 gene: G150" in notes_of(found)


@pytest.mark.parametrize("kind", ["logs", "counts", "pairs", "repeats", "tissues", "cells"])
def test_markers_of_a_class_have_the_same_tests(kind):
    analysis = core.Analysis(simulate(kind, 4, 0, genes=300)[0])
    expected = analysis.differences(level="B").table
    for against in (None, "A"):
        assert_allclose(analysis.markers("B", against).table["fdr"], expected["fdr"], rtol=1e-6)


def test_a_batch_is_suggested_but_no_consequence_or_confounded_column():
    study, *_ = simulate("logs", 20, 0, genes=300)
    rng, sick = np.random.default_rng(0), (study.obs["class"] == "B").to_numpy()
    batch = np.arange(40) // 20
    study.X += np.outer(batch, rng.normal(0, 0.5, 300))
    study.obs = study.obs.assign(
        batch=batch, fever=sick + rng.normal(0, 0.3, 40), run=sick * 1, age=rng.normal(50, 9, 40)
    )
    analysis = core.Analysis(study)
    assert list(suggested_covariates(analysis, analysis.differences())) == ["batch"]
    assert not suggested_covariates(analysis, analysis.differences(covariates=["batch"]))


def test_a_column_that_makes_an_axis_is_suggested_though_the_classes_differ_in_it():
    analysis = core.Analysis(core.load_example("chiaretti"), label="molecular subtype")
    found = analysis.differences(level="BCR/ABL", reference="None found")
    assert "lineage" in suggested_covariates(analysis, found)


@pytest.mark.parametrize(("in_first", "uneven"), [(16, True), (10, False)])
def test_a_batch_that_partly_follows_the_classes_is_a_warning(in_first, uneven):
    rng, second = np.random.default_rng(0), np.arange(20) >= in_first
    batch = np.where(np.r_[second, ~second], "b2", "b1")
    X = rng.normal(8, 0.4, (40, 300)) + np.outer(batch == "b2", rng.normal(0, 0.6, 300))
    analysis = core.Analysis(study_of(X, group=["A"] * 20 + ["B"] * 20, batch=batch), label="group")
    plain, adjusted = analysis.differences(), analysis.differences(covariates=["batch"])
    assert (plain.passing().sum() > 50) == uneven and adjusted.passing().sum() < 3
    assert ("unevenly spread over “batch”" in str(plain.warnings)) == uneven
    assert ("spread over “batch”" in str(analysis.predictions().notes)) == uneven
    assert not adjusted.warnings


def test_a_gene_that_one_side_lacks_is_named_though_it_has_no_test():
    study = small()[3:9].copy()
    study.X[3:, 20], study.X[4:, 21] = np.nan, np.nan
    assert "G20 is found in every sample of one side" in notes_of(differ(study, "class"))
    study.X[0, 20] = np.nan
    assert "every sample of one side" not in notes_of(differ(study, "class"))


def test_logs_that_may_be_of_base_ten_are_pointed_out():
    study = small()
    study.X += np.linspace(10, 22, study.n_vars)
    assert "base-10" not in notes_of(differ(study, "class"))
    study.X *= np.log10(2)
    assert "base-10" in notes_of(differ(study, "class"))


def test_a_difference_that_rests_on_one_value_is_a_warning():
    study = small()
    study.X[8:, 0] = np.nan
    assert "single measured value" not in notes_of(differ(study, "class"))
    study.X[7, 0], study.X[6, 0] = np.nan, 14
    assert "in G0 rests on a single measured value" in notes_of(differ(study, "class"))


def test_a_saved_group_is_compared_with_the_rest_and_not_the_reverse():
    for name in ("Mes", "normal-like", "upper"):
        analysis = core.Analysis(small(), groups=[Group(name, [f"S{n}" for n in range(6, 12)])])
        found = analysis.differences(column=f"Group: {name}")
        assert found.options.level == name and found.table["difference"][:10].min() > 1
