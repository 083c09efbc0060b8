"""The report's share of the Compare and Genes tabs."""

from dataclasses import asdict
from typing import Any

import pandas as pd
from dash import html

from core.analysis import assessment, gene_ranking
from core.analysis.gene_counts import curve_job
from core.analysis.settings import RankingOptions
from core.classifiers.svm import MOST_HINGE_CLASSES
from core.common.errors import InputError
from core.common.wording import counted
from core.comparison.tasks import Plan
from core.evaluation.measures import measure_of
from core.ranking import RANKINGS, smallest_panels
from dashboard.export.report.draft import Draft, Section, drawn_warning
from dashboard.figures.comparison import by_kappa
from dashboard.figures.gene_counts import gene_count_figure
from dashboard.results import gene_counts
from dashboard.results.comparison import (
    ACCURACIES,
    accuracy_figure,
    one_setting,
    scorecard_columns,
)
from dashboard.results.comparison_advice import advice, conclusion, expectation, standings_table
from dashboard.results.comparison_tables import scorecard_table
from dashboard.results.genes import heatmap_height, heatmap_sentence, top_heatmap
from dashboard.results.settings import comparison_plan, curve_options, ranking_options
from dashboard.ui.widgets import graph, message, notes, table

_ONE_SETTING = (
    "This setting may not suit every method. ▲ marks the best and ▼ the worst, and ± is the "
    "standard deviation between repeats."
)


def comparison(draft: Draft) -> Section:
    analysis, view = draft.analysis, draft.view
    plan, repeats = comparison_plan(view, analysis)
    result = yield from assessment.assessment_job(analysis, plan, repeats).run(end=0.9)
    found = result.recommendation
    if not analysis.label_is_drawn:
        lead = html.Span("On the gene panel: " if analysis.panel else "", className="muted")
        draft.findings.append([lead, f"{conclusion(found)} {expectation(found)}"])
    yield html.Div(advice(result, analysis.label_is_drawn), className="stack")
    yield from (html.H3("Each method at its best setting"), standings_table(found))
    shown = view.get("compare-genes", "all", result.rows)
    dims = plan.nearest_dims(view.get("compare-at", assessment.USUAL_DIMS))
    columns = scorecard_columns(result.rows["all"])
    yield html.H3(f"Every measure at one setting: {one_setting(plan, dims, shown)}")
    yield from (scorecard_table(result.rows[shown], dims, columns), notes([_ONE_SETTING]))
    if result.lines:
        kind = view.get("compare-accuracy-kind", "balanced_accuracy", ACCURACIES)
        figure = accuracy_figure(result, kind, plan.prune)
        yield from (
            html.H3(f"Do more axes help? (κ = {plan.kappa})"),
            graph("accuracy", 330, figure),
        )
    curves = yield from assessment.kappa_job(analysis, plan.methods, dims, repeats).run(start=0.9)
    measure = measure_of("balanced_accuracy" if result.lines else "trustworthiness")
    yield html.H3("Does κ matter?")
    yield graph("kappa", 320, by_kappa(curves, measure, plan.kappa))
    draft.methods += [*_comparison_methods(draft, plan, repeats, bool(result.lines)), *result.notes]


def genes(draft: Draft) -> Section:
    analysis, choice = gene_ranking.on_all_genes(draft.analysis), ranking_options(draft.view)
    method = RANKINGS[choice.method]
    every = analysis.ranking(**asdict(choice))
    reads_labels = gene_ranking.reads_labels(analysis, choice)
    top = f"The top {counted(min(choice.top, len(every)), 'gene')} by {method.title}"
    yield html.H3(f"{top}, using {_labels_used(choice, reads_labels)}")
    yield html.P(method.description, className="lead")
    yield _top_table(every.head(choice.top))
    yield notes(every.attrs["notes"])
    height = heatmap_height(choice)
    yield graph("heatmap", height, top_heatmap(analysis, choice))
    yield notes([heatmap_sentence(analysis, choice)])
    draft.methods.append(_ranking_method(choice, len(every), reads_labels))
    if len(analysis.classes.names) > 1:
        yield html.H3("How few genes are enough?")
        chosen = curve_options(draft.view)
        try:
            curve = yield from curve_job(analysis, choice, chosen.protocol, chosen.pasted).run()
        except InputError as error:
            yield message(str(error))
        else:
            yield from _curve(draft, curve, choice)


def _curve(draft: Draft, curve: pd.DataFrame, choice: RankingOptions) -> list[Any]:
    metric = curve_options(draft.view).metric
    enough = gene_counts.curve_verdict(curve, smallest_panels(curve, metric), metric, choice.method)
    how = gene_counts.how_measured(curve, choice)
    if enough and not draft.analysis.label_is_drawn:
        labels = _labels_used(choice, gene_ranking.reads_labels(draft.analysis, choice))
        lead = f"Genes, ranked afresh in each split with {labels}: "
        lead = "Genes: " if gene_counts.scores_a_list(curve) else lead
        draft.findings.append([html.Span(lead, className="muted"), *enough])
    draft.methods.append(f"Accuracy by number of genes: {how[0].lower()}{how[1:]}")
    figure = gene_count_figure(curve, metric, choice.method)
    said = [how, *curve.attrs["notes"], *drawn_warning(draft.analysis)]
    return [html.P(enough), graph("counts", 340, figure), notes(said)]


def _top_table(best: pd.DataFrame) -> Any:
    columns = {"Rank": best["rank"], "Gene": best["name"]}
    if best["description"].any():
        columns["Description"] = best["description"].str.slice(0, 90)
    if "marked_class" in best:
        columns |= {"Class it marks": best["marked_class"], "Direction": best["direction"]}
    if "log2_fold_change" in best:
        columns["log2 fold change"] = (
            best["log2_fold_change"].map("{:.2f}".format).replace("nan", "")
        )
    columns["Score"] = best["score"].map("{:#.3g}".format)
    means = [name for name in best if name.startswith("mean_")][:6]
    columns |= {f"Mean in {name[5:]}": best[name].map("{:.2f}".format) for name in means}
    return table(columns, zip(*(column.tolist() for column in columns.values()), strict=True))


def _comparison_methods(draft: Draft, plan: Plan, repeats: int, labelled: bool) -> list[str]:
    dims = f"{plan.dims[0]} to {plan.dims[-1]} dimensions"
    if not labelled:
        return [f"Embeddings in {dims} are compared by how well they keep neighbours."]
    subject = draft.analysis.record.subject
    together = f"Samples that share a “{subject}” stay" if subject else "Replicates stay"
    many = len(draft.analysis.classes.names) > MOST_HINGE_CLASSES
    loss = f"SVMs for more than {MOST_HINGE_CLASSES} classes use the squared hinge loss."
    return [
        f"Embeddings in {dims} are compared by how well a linear SVM and C4.5 rules predict "
        f"“{draft.analysis.label}”, over {repeats} stratified splits that train on a third of the "
        "labelled samples and test on the rest.",
        *[loss] * many,
        f"{together} on one side of each split.",
        "Each method's κ and number of axes are chosen on test samples other than those scored.",
        f"The top {plan.prune:.0%} of genes are picked by t-statistic on the training samples.",
    ]


def _ranking_method(choice: RankingOptions, n_genes: int, reads_labels: bool) -> str:
    method, signs = RANKINGS[choice.method], {"lam": "λ", "gamma": "γ"}
    settings = ", ".join(f"{signs.get(s, s)} = {getattr(choice, s):g}" for s in method.settings)
    return (
        f"All {n_genes:,} genes are ranked by the {method.title} score"
        f"{f' ({settings})' if settings else ''}, using {_labels_used(choice, reads_labels)}."
    )


def _labels_used(choice: RankingOptions, reads_labels: bool) -> str:
    if not reads_labels:
        return "no labels"
    return f"{choice.per_class} random labels per class" if choice.per_class else "all labels"
