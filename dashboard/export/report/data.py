"""The report's first section: what was read, how it was prepared, and which samples are sound."""

from typing import Any

import numpy as np
from dash import html

from core.analysis import batch_effects
from core.analysis.analysis import Analysis
from core.analysis.gene_names import naming_sentences, study_names
from core.annotation.tables import SOURCES
from core.common.wording import counted, listed
from dashboard.export.report.draft import Draft, Section
from dashboard.figures.batches import drivers_heatmap
from dashboard.ui.widgets import graph, message, notes, table

MOST_LISTED, MOST_GENES = 50, 300


def section(draft: Draft) -> Section:
    analysis = draft.analysis
    record, reading = analysis.record, analysis.record.study.uns.get("reading", {})
    preparation = analysis.applied_recipe.describe()
    panel = _panel_sentences(analysis)
    draft.methods += [*_samples_used(analysis), *preparation, *panel[:1]]
    if species := study_names(analysis).species:
        draft.methods.append(f"Gene names were looked up in {SOURCES[species]}.")
    if panel:
        draft.findings.append(" ".join(panel))
    facts = {
        "File": "file" in reading and f"{reading['file']}, read as {reading['format']}",
        "Gene names": " ".join(naming_sentences(analysis)),
        "Classes": analysis.label and f"{analysis.label}: {_class_sizes(analysis)}",
        "Columns added or edited": listed(reading.get("own_columns", ()), MOST_LISTED),
        "Subjects": record.subject,
        "Excluded": listed(record.excluded, MOST_LISTED),
        "Subset": analysis.subset and f"Only {analysis.subset_name}",
        "Preparation": " ".join(preparation),
        "Gene panel": " ".join(panel),
        "Its genes": panel and listed(analysis.genes["name"][analysis.embedded_genes], MOST_GENES),
    }
    yield html.Dl([part for k, v in facts.items() if v for part in (html.Dt(k), html.Dd(v))])
    yield notes([*reading.get("notes", ()), *analysis.prepared.notes])
    yield from _quality(draft)
    drivers, shares = batch_effects.drivers(analysis)
    if len(drivers):
        yield html.H3("What the main trends follow")
        yield html.P(batch_effects.drivers_sentence(analysis, drivers))
        yield graph(
            "drivers", 90 + 28 * drivers["column"].nunique(), drivers_heatmap(drivers, shares)
        )


def _samples_used(analysis: Analysis) -> list[str]:
    record = analysis.record
    samples, genes = record.study.shape
    sentences = [f"The matrix has {counted(samples, 'sample')} and {counted(genes, 'gene')}."]
    if record.excluded:
        sentences.append(f"We excluded {listed(record.excluded, 10)}.")
    if analysis.subset:
        sentences.append(f"Only {analysis.subset_name} is analysed.")
    if analysis.label_is_drawn:
        sentences.append(f"The classes of “{analysis.label}” were picked by looking at the data.")
    if (kept := analysis.prepared.values.shape) != (samples, genes):
        sentences.append(
            f"That leaves {counted(kept[0], 'sample')} and {counted(kept[1], 'gene')}."
        )
    return sentences


def _panel_sentences(analysis: Analysis) -> list[str]:
    if analysis.panel is None:
        return []
    sentences = [
        f"Plots and the comparison of embeddings use a gene panel instead: {analysis.panel.title}."
    ]
    if (choosers := analysis.chosen_on) is not None:
        sentences.append(f"The labels of {counted(int(choosers.sum()), 'sample')} chose it.")
    return [*sentences, "Verdicts and markers do not use the panel."]


def _class_sizes(analysis: Analysis) -> str:
    classes = analysis.classes
    sizes = [f"{name} ({size:,})" for name, size in zip(classes.names, classes.sizes, strict=True)]
    if unlabelled := np.count_nonzero(~classes.labelled):
        sizes.append(f"unlabelled ({unlabelled:,})")
    return listed(sizes, MOST_LISTED)


def _quality(draft: Draft) -> list[Any]:
    quality, names = draft.analysis.quality, draft.analysis.names
    failed = np.flatnonzero(quality.failed)
    rows = [(names[i], quality.reasons[i]) for i in failed]
    rows += [(names[b], f"Nearly identical to {names[a]}.") for a, b in quality.duplicates]
    sentence = f"All {len(names):,} samples pass the quality checks."
    if failed.size:
        sentence = f"{failed.size:,} of the {len(names):,} samples fail the quality checks."
    if len(quality.duplicates):
        sentence += f" Probably copies of another: {counted(len(quality.duplicates), 'sample')}."
    draft.findings.append(sentence)
    if not rows:
        return [message(sentence), notes(quality.notes)]
    more = [f"The first {MOST_LISTED} are listed."] * (len(rows) > MOST_LISTED)
    flagged = table(["Sample", "Finding"], rows[:MOST_LISTED])
    return [message(f"{sentence} They are still in use.", "warning"), flagged, notes(more)]
