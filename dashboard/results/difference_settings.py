"""From the address bar to a question about differences, and the choices that each menu has."""

from dataclasses import dataclass
from typing import Any

from core.analysis.analysis import Analysis
from core.analysis.difference_advice import usable_terms
from core.analysis.difference_options import DifferenceOptions, likely_reference
from core.analysis.difference_values import are_counts
from core.analysis.differences import FDR_LIMIT
from core.differential.covariates import Term, class_term
from core.samples.columns import column_kind
from core.samples.labels import MOST_LABELS
from dashboard.address import View

# Choices that are no class or column. The readers strip names, so none begins with a space.
NOTHING, TREND, AS_IN_STUDY = "", " trend", " study"
METHOD_TITLES = {"limma": "limma", "trend": "limma-trend", "voom": "limma-voom"}
FDR_CHOICES = {limit: f"{limit:.0%}" for limit in (0.01, 0.05, 0.1, 0.25)}
FOLD_CHOICES = {1: "Any", 1.2: "1.2×", 1.5: "1.5×", 2: "2×", 4: "4×"}
DESIGN_MENUS = (
    "column", "level", "reference", "covariates", "subjects", "within", "stratum", "interaction",
    "method",
)  # fmt: skip
# Among more, a class called 0 is a cluster and no control.
FEW_CLASSES = 5
MOST_STRATA, MOST_MODIFIER_CLASSES = 100, 12


@dataclass(frozen=True)
class Menu:
    """Titles by value, and the chosen value. With fewer than two choices there is none to make."""

    choices: dict[Any, str]
    value: Any


@dataclass(frozen=True)
class CutOffs:
    fdr: float = FDR_LIMIT
    fold: float = 1


def difference_options(view: View, analysis: Analysis) -> DifferenceOptions:
    """What the page shows under these settings. Whatever does not fit the study is passed over."""
    chosen = {name: menu.value for name, menu in design_menus(view, analysis).items()}
    return DifferenceOptions(
        column=chosen["column"] or None,
        level=None if chosen["level"] in (NOTHING, TREND) else chosen["level"],
        reference=chosen["reference"] or None,
        covariates=tuple(chosen["covariates"]),
        subjects=None if chosen["subjects"] == AS_IN_STUDY else chosen["subjects"],
        within=(chosen["within"], chosen["stratum"]) if chosen["within"] else None,
        interaction=chosen["interaction"] or None,
        numeric=chosen["level"] == TREND,
        method=chosen["method"],
    )


def cut_offs(view: View) -> CutOffs:
    return CutOffs(
        view.get("differences-fdr", CutOffs.fdr, FDR_CHOICES),
        view.get("differences-fold", CutOffs.fold, FOLD_CHOICES),
    )


def design_menus(view: View, analysis: Analysis) -> dict[str, Menu]:
    """By their names in `DESIGN_MENUS`. Each depends on those before it."""
    terms, menus = dict(usable_terms(analysis)), {}

    def choose(name: str, choices: dict[Any, str], default: Any = None) -> Any:
        default = default if default in choices else next(iter(choices), NOTHING)
        menus[name] = Menu(choices, view.get(f"differences-{name}", default, choices))
        return menus[name].value

    subject = analysis.record.subject
    column = choose("column", _named(name for name in terms if name != subject), analysis.label)
    classes, trend = _classes(analysis, column, terms.pop(column, None))
    level, reference = _usual_sides(classes)
    whole = {TREND: "Trend along its numbers"} if trend else {}
    whole |= {NOTHING: "All classes at once"} if len(classes) > 2 else {}
    level = choose("level", _named(classes) | whole, TREND if trend == "first" else level)
    others = _named(name for name in classes if name != level) if level in classes else {}
    choose("reference", ({NOTHING: "All the rest"} if len(others) > 1 else {}) | others, reference)
    asked = view.get("differences-covariates", None)
    asked = [str(name) for name in (asked if isinstance(asked, list) else [asked] * bool(asked))]
    adjustable = _named(name for name in terms if name != subject)
    menus["covariates"] = Menu(adjustable, [name for name in asked if name in adjustable])
    choose("subjects", _subject_choices(analysis, terms, subject))
    strata = _named(name for name, term in terms.items() if 0 < len(term.levels) <= MOST_STRATA)
    within = choose("within", {NOTHING: "All samples"} | strata)
    choose("stratum", _named(class_term(analysis.column(within)).levels if within else ()))
    modifiers = [name for name in adjustable if len(terms[name].levels) <= MOST_MODIFIER_CLASSES]
    choose("interaction", {NOTHING: "Nothing"} | _named(n for n in modifiers if n != within))
    methods = {
        n: title for n, title in METHOD_TITLES.items() if n != "voom" or are_counts(analysis)
    }
    choose("method", {"auto": "As suits the values"} | methods)
    return menus


def _named(names: Any) -> dict[Any, str]:
    return {name: name for name in names}


def _classes(analysis: Analysis, column: str, term: Term | None) -> tuple[tuple[str, ...], str]:
    """The column's classes, and whether a trend is the "first" choice, "possible", or neither."""
    if term is None:
        return (), ""
    values = analysis.column(column)
    grouped = bool(term.levels) or column_kind(values) == "categorical"
    classes = class_term(values).levels if grouped else ()
    if values.dtype.kind not in "iuf" and not term.levels:
        return (), "first"
    if values.dtype.kind not in "iuf" or 0 < len(classes) <= 2:
        return classes[:MOST_LABELS], ""
    return tuple(sorted(classes, key=float)), "possible" if term.levels else "first"


def _usual_sides(classes: tuple[str, ...]) -> tuple[str, str]:
    """The last class against the control if there is one; else the first against the rest."""
    if len(classes) > FEW_CLASSES or (reference := likely_reference(classes)) is None:
        return (classes[-1 if len(classes) == 2 else 0] if classes else NOTHING), NOTHING
    return [name for name in classes if name != reference][-1], reference


def _subject_choices(
    analysis: Analysis, terms: dict[str, Term], subject: str | None
) -> dict[Any, str]:
    def repeats(name: str) -> bool:
        column = analysis.column(name)
        return 3 <= column.nunique() < column.count()

    columns = (
        n for n in analysis.known_sheet if n not in terms or terms[n].levels or _whole(terms[n])
    )
    others = _named(name for name in columns if name != subject and repeats(name))
    if not subject:
        return {AS_IN_STUDY: "Nothing"} | others
    return {AS_IN_STUDY: subject} | others | {NOTHING: "Nothing (samples are independent)"}


def _whole(term: Term) -> bool:
    return bool((term.values[term.known] % 1 == 0).all())
