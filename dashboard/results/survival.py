"""Survival as curves, a forest plot and tables, for the tabs, the report and the exports."""

from typing import Any, NamedTuple

import pandas as pd
from dash import html

from core.analysis.analysis import Analysis
from core.analysis.columns import label_choices
from core.common.errors import InputError
from core.outcomes.hazards import GROUP, OTHER
from core.outcomes.reading import Outcome
from core.outcomes.survival import ClassSurvival, Survival
from dashboard.figures import theme
from dashboard.figures.class_styles import class_styles
from dashboard.figures.forest import forest_plot
from dashboard.figures.survival import (
    MOST_BANDS,
    SIDE_COLOURS,
    class_survival_curves,
    survival_curves,
)
from dashboard.figures.theme import Figure, Style
from dashboard.results.survival_wording import SIDES, curves_sentence, proportional_note
from dashboard.ui.widgets import graph, notes

Found = Survival | ClassSurvival
_HIGH_AND_LOW = Style(theme.PALETTE[4], "circle"), Style(theme.PALETTE[0], "circle")


class Coloured(NamedTuple):
    """Survival by the gene or column that colours the plot."""

    name: str
    found: ClassSurvival
    styles: dict[str, Style]


def by_colour(
    analysis: Analysis, column: str | None, gene: int | None, reading: Outcome
) -> Coloured:
    """`gene` is a position in the study, and comes first, as in the plot."""
    if (row := analysis.gene_row(gene)) is not None:
        name, found = analysis.genes["name"].iat[row], analysis.gene_survival(row, reading)
    elif column:
        name, found = column, analysis.column_survival(column, reading)
    else:
        raise InputError("Choose a gene, a score or a column to see whether survival follows it.")
    if found.split is not None:
        return Coloured(name, found, dict(zip(found.curves, _HIGH_AND_LOW, strict=True)))
    styles = class_styles(analysis, name) if label_choices(analysis.all_columns[[name]]) else {}
    # Stages that were joined, as IIIA and IIIB are, have no colour of their own.
    own = styles.keys() >= found.curves.keys()
    return Coloured(name, found, styles if own else theme.styles(found.curves))


def group_evidence(
    found: Survival, names: tuple[str, str], id: str, colours: tuple[str, str] = SIDE_COLOURS
) -> list[Any]:
    return _evidence(found, survival_curves(found, names, colours), names, id)


def class_evidence(found: ClassSurvival, styles: dict[str, Style], id: str) -> list[Any]:
    return _evidence(found, class_survival_curves(found, styles), SIDES, id)


def ratio_table(found: Found, names: tuple[str, str] = SIDES) -> pd.DataFrame:
    """`Hazards.table`, with both sides of a group under their `names`."""
    if found.hazards is None:
        raise InputError("There are too few events for a hazard ratio.")
    table = found.hazards.table
    if isinstance(found, Survival):
        own, sides = (
            table["term"] == table["term"].iat[0],
            dict(zip((GROUP, OTHER), names, strict=True)),
        )
        for column in ("level", "reference"):
            table[column] = table[column].mask(own, table[column].map(sides))
    return table


def steps_table(found: Found, names: tuple[str, str] = SIDES, title: str = "side") -> pd.DataFrame:
    """The curves, with the name of each in the column `title`."""
    if isinstance(found, Survival):
        keys, curves = list(names), [found.group, found.other]
    else:
        keys, curves = list(found.curves), list(found.curves.values())
    steps = pd.concat([curve.steps for curve in curves], keys=keys, names=[title])
    return steps.reset_index(title).assign(log_rank_p=found.p_value)


def _evidence(found: Found, curves: Figure, names: tuple[str, str], id: str) -> list[Any]:
    figures = {f"{id}-curves": curves}
    if found.hazards:
        figures[f"{id}-forest"] = forest_plot(ratio_table(found, names))
    plots = [graph(name, each["layout"].pop("height"), each) for name, each in figures.items()]
    banded = isinstance(found, Survival) or len(found.curves) <= MOST_BANDS
    key = "Shading is the 95% confidence interval. " * banded + "A tick marks a censored subject."
    about = f"{curves_sentence(found, names)} {key}"
    remarks = [about, *proportional_note(found.hazards), *found.notes]
    return [html.Div(plots, className="survival-figures"), notes(remarks)]
