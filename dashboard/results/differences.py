"""Differences under a design in words, tables and figures, for the page and the report."""

import numpy as np
import pandas as pd

from core.analysis.analysis import Analysis
from core.analysis.difference_options import REST
from core.analysis.differences import Differences, named_differences
from core.common.wording import class_title, counted, listed
from core.samples.labels import Classes, encode_labels
from dashboard.figures import theme
from dashboard.figures.class_styles import class_styles
from dashboard.figures.differences import change_figure, trend_figure
from dashboard.figures.gene_values import gene_values_figure
from dashboard.figures.theme import Figure, Style
from dashboard.figures.volcano import COLOURED_WHEN_DRAWN
from dashboard.results.difference_settings import METHOD_TITLES, CutOffs
from dashboard.results.wording import STATISTICS, Statistic

PLOTS = {"volcano": "Volcano", "ma": "MA plot"}
DRAWN = (
    "A column in this design was drawn from these same values, so genes would differ even in "
    "noise, and there are no p-values."
)
_METHODS = {
    "limma": "a linear model with moderated variances (limma; Smyth 2004)",
    "trend": "a linear model with variances moderated along mean expression (limma-trend)",
    "voom": "a linear model with voom’s weights (Law et al. 2014), after dropping genes with few "
    "reads and TMM normalisation",
}
_REST = Style(theme.UNLABELLED_COLOUR, "circle")


def has_fold_cut_off(found: Differences) -> bool:
    """A change per year or per dose has no usual size, and z-scores have no fold change."""
    return found.change == "log2_fold_change" and bool(found.levels)


def passing(found: Differences, limits: CutOffs) -> np.ndarray:
    """The genes to count and colour. Without p-values, the best few that change enough."""
    passed = found.passing(limits.fdr, np.log2(limits.fold) if has_fold_cut_off(found) else 0)
    if found.drawn:
        return (found.table["rank"].where(passed).rank() <= COLOURED_WHEN_DRAWN).to_numpy()
    return passed


def headline(found: Differences, limits: CutOffs) -> str:
    tested = int(found.table["rank"].count())
    if found.drawn:
        return f"{counted(tested, 'gene')} are ranked by how clearly they differ. {DRAWN}"
    passed, options = passing(found, limits), found.options
    count, cut = int(passed.sum()), f"at an FDR of {limits.fdr:.0%}"
    if limits.fold > 1 and has_fold_cut_off(found):
        cut += f" and a change of {limits.fold:g}-fold or more"
    one, many = ("differs", "differ") if found.levels else ("changes", "change")
    if options.interaction:
        one, many = (
            f"{verb} in a way that depends on {options.interaction}" for verb in (one, many)
        )
    if not count:
        return f"None of {tested:,} genes {one} {cut}. Small differences may still be missed."
    start = f"{count:,} of {tested:,} genes {one if count == 1 else many} {cut}"
    if not found.signed:
        return f"{start}."
    up = int((found.table["t"].to_numpy()[passed] > 0).sum())
    higher, lower = directions(found)
    return f"{start}: {up:,} {_lowered(higher)}, and {count - up:,} {_lowered(lower)}."


def directions(found: Differences) -> tuple[str, str]:
    """What a positive and a negative change mean."""
    options = found.options
    if other := options.interaction:
        levels = found.modifier_levels
        where = f"in {class_title(other, levels[1])}" if levels else f"with more {other}"
        return f"More positive {where}", f"More negative {where}"
    if not found.levels:
        return f"Rising with {options.column}", f"Falling with {options.column}"
    name = class_title(options.column, found.levels[1])
    return f"Higher in {name}", f"Lower in {name}"


def design_sentence(found: Differences) -> str:
    """Such as "88 against 109 samples, adjusted for age, by limma."."""
    sizes = [f"{size:,}" for size in reversed(found.sizes)]
    sizes_text = " against ".join(sizes) if len(sizes) == 2 else f"{sum(found.sizes):,}"
    pooled = sum(found.sizes) < len(found.samples)
    parts = [f"{sizes_text} {'paired ' * found.paired}{'pooled ' * pooled}samples"]
    parts += [f"adjusted for {listed(found.adjusted, 12)}" if found.adjusted else "not adjusted"]
    return f"{', '.join(parts)}, by {METHOD_TITLES[found.method]}."


def methods_sentence(found: Differences) -> str:
    adjusted = f", adjusting for {listed(found.adjusted, 20)}" * bool(found.adjusted)
    paired = ", within subjects" * found.paired
    fdr = "" if found.drawn else " False discovery rates are Benjamini and Hochberg’s."
    return f"Differences ({found.title}) come from {_METHODS[found.method]}{adjusted}{paired}.{fdr}"


def statistics(found: Differences) -> dict[str, Statistic]:
    """The numbers to show, by their column."""
    size = "log2 FC" if found.change == "log2_fold_change" else "Difference"
    if not found.signed:
        change = Statistic(size, ".2f", "The largest adjusted difference between two classes.")
    else:
        unit = f", per unit of {found.options.column}" * (not found.levels)
        meaning = f"Above 0 is {_lowered(directions(found)[0])}{unit}, after the adjustments."
        doubling = " 1 is twice as high, and −1 half." * (size == "log2 FC")
        change = Statistic(size, "+.2f" if found.levels else "+.3g", meaning + doubling)
    every = {
        found.change: change,
        "fdr": STATISTICS["fdr"],
        "p_value": Statistic("p", ".2g", "The p-value, before allowing for the number of genes."),
        "t": STATISTICS["t"],
        "f": Statistic("F", ".1f", "How clearly the classes differ: limma’s moderated F."),
        "mean": Statistic("Mean", ".1f", "The mean of the values that were tested."),
    }
    return {name: about for name, about in every.items() if name in found.table}


def number_text(value: float, about: Statistic) -> str:
    return "" if np.isnan(value) else format(value, about.format).replace("-", "−")


def saved_table(analysis: Analysis, found: Differences) -> pd.DataFrame:
    """Every gene, best first, as it is downloaded or written by the command."""
    table = named_differences(analysis, found).rename(columns={"id": "gene"})
    whole = table.columns.intersection(["rank", "n_group", "n_other"])
    table = table.astype(dict.fromkeys(whole, "Int64"))
    table.attrs["subject"] = found.title
    return table


def overview(analysis: Analysis, found: Differences, limits: CutOffs, plot: str) -> Figure:
    """The volcano or MA plot. A point's `customdata` is the gene's position in the study."""
    table = found.table
    strength = table["t"].abs() if found.signed else table["f"]
    height = "Size of the moderated t" if found.signed else "Moderated F"
    if not found.drawn:
        strength, height = -np.log10(table["p_value"].clip(lower=1e-300)), "−log10 p"
    change = "log2 fold change" if found.change == "log2_fold_change" else "Difference"
    if not found.signed:
        change = f"Largest {_lowered(change)}"
    elif not found.levels:
        change += f" per unit of {found.options.column}"
    points = pd.DataFrame(
        {
            "change": table[found.change],
            "strength": strength,
            "mean": table["mean"],
            "rank": table["rank"],
            "name": analysis.genes["name"],
            "gene": analysis.prepared.genes,
            "strong": passing(found, limits),
        }
    )
    level = "Mean log2 counts per million" if found.method == "voom" else "Mean value"
    titles = {"change": change, "strength": height, "mean": level}
    fold = np.log2(limits.fold) if has_fold_cut_off(found) else 0
    sides = directions(found) if found.signed else ("Differs", "")
    return change_figure(points.dropna(), titles, sides, fold, by_mean=plot == "ma")


def values_figure(analysis: Analysis, found: Differences, gene: int) -> Figure:
    """One gene in the samples that were compared, as measured and not adjusted."""
    values, names = analysis.gene_values(gene)[found.samples], analysis.names[found.samples]
    scale = {"log2": "log2", "ln": "natural log", "z": "z-score"}.get(analysis.prepared.scale)
    title, column = f"Value ({scale})" if scale else "Value", str(found.options.column)
    if not found.levels:
        return trend_figure(found.values, values, names, column, title)
    own = class_styles(analysis, column)
    styles = {name: own.get(name, _REST) if name != REST else _REST for name in found.levels}
    classes = Classes(found.values.astype(int), found.levels)
    if found.modifier_levels:
        other = analysis.column(str(found.options.interaction)).iloc[found.samples]
        parts = encode_labels(other, len(other))
        styles = {f"{part}, {name}": styles[name] for part in parts.names for name in found.levels}
        classes = Classes(parts.codes * len(found.levels) + classes.codes, tuple(styles))
    return gene_values_figure(values, classes, styles, names, title)


def _lowered(phrase: str) -> str:
    return phrase[:1].lower() + phrase[1:]
