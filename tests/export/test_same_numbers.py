"""The page, the commands, the report and a copied script give the same numbers."""

import base64
import io
import json
import re
from contextlib import closing
from dataclasses import replace
from html import escape
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import core
from core.analysis.sample_groups import suggestion_origin
from core.groups.markers import find_markers
from dashboard import cli
from dashboard.export import report
from dashboard.export.report.markup import markup
from dashboard.figures.gene_counts import gene_count_figure
from dashboard.results import wording
from dashboard.results.comparison_advice import standings_table
from dashboard.results.subtype_figures import agreement_sentence
from dashboard.results.survival_wording import conclusion
from dashboard.services import Services
from dashboard.storage.opening import add_files
from dashboard.tabs.genes.answers import saved_table
from dashboard.ui.widgets import graph
from dashboard.web.app import create_app
from tests.small_study import small_study, write_files

VIEW = {"method": "isomap", "kappa": 8, "compare-to": 3, "compare-repeats": 3}
VIEW |= {"differences-covariates": ["os_days"]}


def plasma():
    study = core.load_example("plasma")
    study.obs = core.Analysis(study).labels.rename("class").to_frame()
    return study[:, :200].copy()


@pytest.fixture(
    scope="module", params=[lambda: small_study(36, 200), plasma], ids=["simulated", "plasma"]
)
def case(request, tmp_path_factory):
    study, folder, rng = request.param(), tmp_path_factory.mktemp("files"), np.random.default_rng(0)
    study.obs = study.obs[["class"]].assign(
        os_days=rng.integers(1, 900, study.n_obs),
        dead=rng.integers(0, 2, study.n_obs),
        age=rng.integers(30, 80, study.n_obs),
    )
    write_files(folder, study)
    (folder / "members.txt").unlink()
    with closing(Services(tmp_path_factory.mktemp("home"))) as services:
        id = add_files(services.store, folder, None)
        services.store.edit(id, lambda now: {"recipe": replace(now.recipe, fill="median")})
        scope = {"study": id, "label": "class"}
        analysis, app = services.analysis(scope), create_app(services, "/")
        name, client = analysis.classes.names[0], app.server.test_client()
        mask = analysis.mask_text(analysis.sample_group(name).members)
        asked = {"scope": scope, "view": VIEW, "page": "p"}
        asked["selection"] = {"mask": mask, "origin": ["class", name]}
        out = tmp_path_factory.mktemp("out")

        def script(tab, **changes):
            question = asked | {"view": VIEW | {"tab": tab}} | changes
            text = client.post("/export/python", json=question).json
            exec(text["script"], names := {})
            return names

        def command(verb, *words):
            cli.main([verb, str(folder), "--label", "class", "--fill", "median", *map(str, words)])

        def callback(output, values):
            """The page's answer for `output`, given its controls' values by id."""
            key, about = next((k, v) for k, v in app.callback_map.items() if output in k)
            given = {
                part: [each | {"value": values.get(each["id"])} for each in about[part]]
                for part in ("inputs", "state")
            }
            named = (part.split(".") for part in key.strip(".").split("..."))
            outputs = [{"id": id, "property": prop} for id, prop in named]
            first = "{id}.{property}".format(**about["inputs"][0])
            body = {"output": key, "outputs": outputs if outputs[1:] else outputs[0], **given}
            answer = client.post("/_dash-update-component", json=body | {"changedPropIds": [first]})
            return answer.json["response"]

        controls = {f"{tab}-scope": scope for tab in ("explore", "compare")}
        controls |= {"subtypes-ready": scope, "subtypes-follow-up": {}, "subtypes-against": "class"}
        controls |= {"scope": scope, "subtypes-tracks": ["class"]}
        controls |= {"explore-selection": asked["selection"], "survival-address": {}}
        controls |= {"genes-asked": asked, "genes-protocol": "revealed", "compare-kappa": 8}
        controls |= {"compare-from": 2, "compare-to": 3, "compare-prune": 10, "compare-repeats": 3}

        def download(table, more=None):
            answer = callback(
                f"{table}-download.data", controls | {f"{table}-csv": 1} | (more or {})
            )
            content = base64.b64decode(answer[f"{table}-download"]["data"]["content"])
            return pd.read_csv(io.BytesIO(content))

        *_, last = report.steps(analysis, VIEW, asked["selection"])
        yield SimpleNamespace(
            services=services,
            asked=asked,
            name=name,
            out=out,
            plot=lambda: client.post("/explore/plot", json=asked).json,
            panel=lambda output, more=None: json.dumps(
                callback(output, controls | (more or {})), ensure_ascii=False
            ),
            download=download,
            command=command,
            script=script,
            report=last.result,
        )


def test_the_embedding(case):
    coordinates = case.script("explore")["coordinates"].to_numpy()[:, :3]
    case.command("embed", "--method", "isomap", "--kappa", 8, "--out", case.out / "xyz.csv")
    assert_allclose(pd.read_csv(case.out / "xyz.csv").iloc[:, 1:], coordinates, atol=1e-6)
    traces = [trace for trace in case.plot()["figure"]["data"] if "bdata" in trace.get("x", ())]
    assert all(trace["x"]["bdata"] in case.report for trace in traces)
    x = np.concatenate([np.frombuffer(base64.b64decode(t["x"]["bdata"]), "f4") for t in traces])
    # The page scales the points into a fixed box.
    assert np.corrcoef(np.sort(x), np.sort(coordinates[:, 0]))[0, 1] == pytest.approx(1)


def test_verdict_markers_gene_sets_and_survival(case, capsys):
    script = case.script("explore")
    capsys.readouterr()
    case.command("group", "--class", case.name, "--json", "--out", case.out / "markers.csv")
    command = json.loads(capsys.readouterr().out)
    verdict, markers, survival = (script[name] for name in ("verdict", "markers", "survival"))
    assert (command["headline"], command["p_value"]) == (verdict.headline, verdict.p_value)
    assert wording.unbroken(verdict.headline) in case.panel("selection-verdict.children")
    assert escape(verdict.headline) in case.report

    numbers = ["rank", "effect", "fdr"]
    for table in (case.download("markers"), pd.read_csv(case.out / "markers.csv")):
        assert_allclose(table[numbers], markers[numbers], rtol=1e-6)
    for _, gene in markers.head(5).iterrows():
        assert wording.statistic(gene, "effect") in case.report
    saved, pathways = case.download("gene-sets"), script["pathways"]
    assert_allclose(saved["fdr"], pathways.table["fdr"], rtol=1e-6)
    assert saved["collection"].tolist() == pathways.table["collection"].tolist()
    assert pathways.headline in case.report
    assert command["pathways"] == pathways.line

    assert command["survival"]["p_value"] == pytest.approx(survival.p_value)
    steps = pd.concat([survival.group.steps, survival.other.steps])
    assert_allclose(case.download("survival")[steps.columns], steps, rtol=1e-6)
    assert f"log-rank p = {survival.p_value:.2g}" in case.report
    ratios, columns = survival.hazards.table, ["hazard_ratio", "low", "high", "p_value"]
    assert survival.hazards.covariates == ("age",)
    for table in (
        case.download("hazard-ratios"),
        pd.DataFrame(command["survival"]["hazard_ratios"]),
    ):
        assert_allclose(table[columns], ratios[columns], rtol=1e-6)
    assert f"hazard ratio {ratios['hazard_ratio'][1]:.2f}, 95%" in case.report

    analysis = script["analysis"]
    if analysis.prepared.missing.any():
        # The control: on filled values, other genes would lead.
        filled = find_markers(analysis.prepared.values, script["group"].members)
        assert filled.ranked.index[:20].tolist() != markers.index[:20].tolist()


def test_the_ranking_and_its_accuracy(case):
    script = case.script("genes")
    ranking, curve = script["ranking"], script["curve"]
    case.command("rank", "--out", case.out / "genes.csv")
    for table in (saved_table(case.services, case.asked), pd.read_csv(case.out / "genes.csv")):
        assert table["name"].tolist() == ranking["name"].tolist()
        assert_allclose(table["score"], ranking["score"], rtol=1e-6)
    assert all(f">{score:#.3g}<" in case.report for score in ranking["score"][:20])
    assert_allclose(case.download("genes-curve")["accuracy"], curve["accuracy"], rtol=1e-6)
    figure = gene_count_figure(curve, "balanced_accuracy", "auto")
    assert markup(graph("counts", 340, figure)) in case.report


def test_the_differences(case):
    script = case.script("genes", view=VIEW | {"tab": "genes", "genes-part": "differences"})
    found, genes = script["differences"], script["genes"]
    assert found.adjusted == ("os_days",)
    words = ["--class", found.options.level, "--adjust", "os_days"]
    words += ["--against", found.options.reference] if found.options.reference else []
    case.command("differences", *words, "--out", case.out / "differences.csv")
    page = case.download(
        "differences", {"differences-asked": case.asked, "differences-shown": "all"}
    )
    numbers = ["log2_fold_change", "p_value", "fdr"]
    for table in (page, pd.read_csv(case.out / "differences.csv")):
        assert_allclose(table[numbers], genes[numbers], rtol=1e-6)
    assert all(f">{t:+.1f}<".replace("-", "−") in case.report for t in genes["t"][:20])
    unadjusted = script["analysis"].differences(found.options, covariates=())
    assert not np.allclose(unadjusted.table["t"], found.table["t"], equal_nan=True)


def test_the_pathways_of_the_differences(case):
    script = case.script("genes", view=VIEW | {"tab": "genes", "genes-part": "differences"})
    found, asked = script["pathways"], script["differences"].options
    words = ["--class", asked.level, "--adjust", "os_days", "--out", case.out / "genes.csv"]
    words += ["--against", asked.reference] if asked.reference else []
    case.command("differences", *words, "--pathways", case.out / "pathways.csv")
    page = case.download("pathways", {"differences-asked": case.asked})
    for table in (page, pd.read_csv(case.out / "pathways.csv")):
        assert_allclose(table[["shift", "fdr"]], found.table[["shift", "fdr"]], rtol=1e-6)
        assert table["leading_genes"].tolist() == found.table["leading_genes"].tolist()
    assert found.headline in case.report.partition('id="differences"')[2]
    unadjusted = script["analysis"].pathways(asked.level, asked.reference)
    assert unadjusted.table["shift"].max() != found.table["shift"].max()


def test_the_comparison(case):
    comparison = case.script("compare")["comparison"]
    settings = ["--dims", "2", "3", "--kappa", "8", "--repeats", "3", "--jobs", "1"]
    case.command("compare", *settings, "--out", case.out / "compared")
    command = pd.read_csv(case.out / "compared" / "scores.csv").query("not pruned")
    page = case.download("compare-scores").query("genes == 'all'")
    expected, *others = (
        table.groupby(["method", "dims"])["balanced_accuracy"].mean()
        for table in (comparison.rows["all"], page, command)
    )
    for other in others:
        assert_allclose(other, expected, rtol=1e-6)
    assert markup(standings_table(comparison.recommendation)) in case.report


def test_the_subtypes(case, capsys):
    script = case.script("subtypes")
    partition = script["partition"]
    capsys.readouterr()
    case.command("subtypes", "--json", "--out", case.out / "subtypes.csv")
    assert json.loads(capsys.readouterr().out)["headline"] == partition.headline
    assert escape(partition.headline) in case.report
    for table in (case.download("subtypes"), pd.read_csv(case.out / "subtypes.csv")):
        assert (
            table["subtype"].fillna("").tolist()
            == partition.labels.astype(object).fillna("").tolist()
        )
        assert_allclose(table["confidence"], partition.confidence, atol=6e-4)
    if not partition.subtypes:
        assert script["analysis"].prepared.missing.any(), "The simulated study has three."
        return

    def numbers(figure):
        return case.download("subtypes-numbers", {"subtypes-figure": figure})

    shown = numbers("heatmap").merge(script["markers"], on=["subtype", "id"])
    assert len(shown) >= 3 * len(partition.subtypes)
    assert_allclose(shown["effect_x"], shown["effect_y"], rtol=1e-6)
    heatmap = case.panel("subtypes-exhibit.children", {"subtypes-figure": "heatmap"})
    drawn = re.findall(r'"bdata": "([^"]+)"', heatmap)
    assert drawn and all(values in case.report for values in drawn)
    agreement, survival = script["agreement"], script["survival"]
    assert_allclose(numbers("table").iloc[:, 1:], agreement.counts)
    assert markup(agreement_sentence(agreement)) in case.report
    assert_allclose(numbers("survival")["log_rank_p"], survival.p_value)
    assert escape(conclusion(survival, "subtypes")) in case.report
    ratios = case.download("subtypes-hazard-ratios")["hazard_ratio"]
    assert_allclose(ratios, survival.hazards.table["hazard_ratio"], rtol=1e-6)


def test_a_group_in_any_form_and_what_is_refused():
    study = small_study()
    names = study.obs_names[study.obs["class"] == "A"].tolist()
    analysis = core.Analysis(study, excluded=["S40"], groups={"mine": names})
    assert (analysis.label, analysis.record.subject) == ("class", "subject")
    expected = analysis.names.isin(names)
    forms = ["A", ("class", "A"), "mine", names, expected, study.obs["class"] == "A"]
    assert all((analysis.sample_group(form).members == expected).all() for form in forms)
    assert ["fdr" in analysis.marker_table(form) for form in forms] == [True] * 2 + [False] * 4
    for wrong in (
        {"label": "x"},
        {"subject": "x"},
        {"excluded": ["x"]},
        {"subset": ("class", "x")},
    ):
        with pytest.raises(core.InputError, match=r"\bx\b"):
            core.Analysis(study, **wrong)
    with pytest.raises(core.InputError, match="A, B and C"):
        analysis.verdict("Z")


def test_a_suggestion_keeps_its_verdict_in_a_script(case, request):
    if request.node.callspec.id == "plasma":
        pytest.skip("These 200 proteins hold no group that is worth suggesting.")
    analysis = case.services.analysis(case.asked["scope"])
    found = analysis.suggestions()[0]
    mask, origin = analysis.mask_text(found.members), suggestion_origin(analysis)
    script = case.script("explore", selection={"mask": mask, "origin": origin})
    assert script["group"].suggested
    assert script["verdict"].p_value == pytest.approx(found.verdict.p_value)


def test_the_predictions(case):
    found = case.script("predict")["predictions"]
    case.command("predict", "--out", case.out / "classes.csv")
    analysis = case.services.analysis(case.asked["scope"])
    plain = core.predict_labels(analysis.prepared.values, analysis.labels)
    for table in (case.download("predictions"), pd.read_csv(case.out / "classes.csv"), plain):
        assert table["label"].tolist() == found.table["label"].tolist()
        assert_allclose(table["confidence"], found.table["confidence"], rtol=1e-6)
    assert escape(f"{found.headline} {found.accuracy.sentence}") in case.report
