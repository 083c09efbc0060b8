"""Hazard ratios of a group, of classes or of a number, plain and adjusted for covariates."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from core.common.arguments import per_sample
from core.common.errors import InputError
from core.common.wording import counted, listed, p_text
from core.outcomes.covariates import MOST_LEVELS, clinical_kind, is_number, read_covariate
from core.outcomes.cox import NoRatio, at_risk_ever, informative
from core.outcomes.models import PER_DECADE, PER_SD, CoxModel, Term, cox_model, design
from core.outcomes.subjects import Followed, followed_classes, followed_numbers
from core.samples.labels import Labels, encode_labels, label_text
from core.stats.inference import ALPHA

FEWEST_EVENTS = 5
# Events for each hazard ratio: a model is not fitted with fewer, and is called rough with fewer.
LEAST_EVENTS_EACH, AMPLE_EVENTS_EACH = 3, 10
GROUP, OTHER = "group", "other"
CONSTANT = "it is the same for all these subjects"
IS_COMPARED = "it is what is being compared"
SAME_AS_COMPARED = "it draws the same line between subjects, and the two cannot be told apart"


@dataclass(frozen=True)
class Hazards:
    """Cox regression without and with covariates, both on the same subjects.

    Attributes
    ----------
    plain, adjusted : CoxModel
        `adjusted` is None if no covariate could be used.
    covariates : tuple of str
        The columns that `adjusted` allows for.
    left_out, kinds : dict
        Why a covariate could not be used, and which of them are "age", "stage" or "grade".
    n, events : int
        The numbers of subjects and of events.
    notes : tuple of str
        What was left out or is in doubt, in plain words.
    """

    plain: CoxModel
    adjusted: CoxModel | None
    covariates: tuple[str, ...]
    left_out: dict[str, str]
    kinds: dict[str, str]
    n: int
    events: int
    notes: tuple[str, ...]

    @property
    def final(self) -> CoxModel:
        """The model that conclusions follow: the adjusted one, if there is one."""
        return self.adjusted or self.plain

    @property
    def table(self) -> pd.DataFrame:
        """The ratios of both models, named in the column `model`."""
        models = {"plain": self.plain, "adjusted": self.adjusted}
        tables = {name: model.ratios for name, model in models.items() if model}
        return pd.concat(tables, names=["model"]).reset_index("model").reset_index(drop=True)


def hazard_ratios(
    outcome: pd.DataFrame,
    compared: Any,
    covariates: pd.DataFrame | None = None,
    *,
    subjects: Labels = None,
    reference: Any = None,
) -> Hazards:
    """Fit Cox regressions with Efron's ties, without and with covariates.

    Parameters
    ----------
    outcome : pandas.DataFrame
        A time and an event for each sample, as `read_survival` gives them.
    compared : array-like
        For each row of `outcome`: a mask of a group, set against the rest; a class; or a number,
        counted per standard deviation. Numbers with two values, and categoricals, are classes.
    covariates : pandas.DataFrame, optional
        Columns as the sheet has them, in the order of `outcome`. Those that cannot be used are
        left out with a reason, the later ones first if events are few.
    subjects : array-like, optional
        The subject of each sample. Each subject counts once.
    reference : optional
        The class that the others are set against; by default the largest, or the lower number.

    Returns
    -------
    Hazards

    Raises
    ------
    InputError
        If there are too few events, or nothing to compare.
    """
    values = pd.Series(per_sample(compared)).infer_objects()
    is_class = isinstance(getattr(compared, "dtype", None), pd.CategoricalDtype)
    if pd.api.types.infer_dtype(values) == "boolean":
        codes = values.map({True: 0, False: 1}).fillna(-1).to_numpy(int)
        classes = encode_labels(pd.Categorical.from_codes(codes, [GROUP, OTHER]), len(outcome))
        followed, reference = followed_classes(outcome, classes, subjects), OTHER
    elif pd.api.types.is_numeric_dtype(values) and values.nunique() > 2 and not is_class:
        followed = followed_numbers(outcome, values.to_numpy(float), subjects)
    else:
        followed = followed_classes(outcome, encode_labels(values, len(outcome)), subjects)
        if reference is None and pd.api.types.is_numeric_dtype(values) and not is_class:
            reference = values.min()
    name = getattr(compared, "name", None)
    return hazards_of(
        followed, name, covariates, None if reference is None else label_text(reference)
    )


def hazards_of(
    followed: Followed, name: Any, covariates: pd.DataFrame | None, reference: str | None = None
) -> Hazards:
    """As `hazard_ratios`, once the subjects are known."""
    values = followed.compared
    if reference is not None and (is_number(values) or reference not in values.cat.categories):
        raise InputError(f"There is no class “{reference}” with follow-up to compare with.")
    others = _covariate_terms(followed, covariates)
    if name is None:
        name = "value" if is_number(values) else GROUP
        name += " compared" * any(term.name == name for term in others)
    terms = [Term(str(name), values, reference)]
    if lack := _few_events(terms, followed.happened):
        raise NoRatio(f"There is no hazard ratio, because {lack}.")
    left_out = {}
    for term in others:
        if reason := _objection(terms, term, followed):
            left_out[term.name] = reason
        else:
            terms.append(term)
    rows, terms = _complete(terms)
    time, happened = followed.time[rows], followed.happened[rows]
    plain = cox_model(time, happened, terms[:1])
    adjusted = cox_model(time, happened, terms) if terms[1:] else None
    names = tuple(term.name for term in terms[1:])
    given = () if covariates is None else covariates.items()
    kinds = {str(key): kind for key, column in given if (kind := clinical_kind(column))}
    found = Hazards(plain, adjusted, names, left_out, kinds, len(time), int(happened.sum()), ())
    return replace(found, notes=(*_notes(found, int((~rows).sum())), *followed.notes))


def _covariate_terms(followed: Followed, covariates: pd.DataFrame | None) -> list[Term]:
    if covariates is None:
        return []
    if not isinstance(covariates, pd.DataFrame) or len(covariates) != len(followed.subjects):
        raise InputError("The covariates must be a DataFrame with a row for each sample.")
    return [
        Term(
            str(name),
            followed.values(read_covariate(column)),
            per=PER_DECADE if clinical_kind(column) == "age" else PER_SD,
        )
        for name, column in covariates.items()
    ]


def _complete(terms: list[Term]) -> tuple[np.ndarray, list[Term]]:
    """The subjects who have every term, and the terms for them alone."""
    rows = np.all([term.values.notna() for term in terms], axis=0)
    return rows, [term._replace(values=term.values[rows]) for term in terms]


def _few_events(terms: list[Term], happened: np.ndarray) -> str:
    ratios = sum(1 if is_number(term.values) else term.values.nunique() - 1 for term in terms)
    needed, events = max(FEWEST_EVENTS, LEAST_EVENTS_EACH * ratios), int(happened.sum())
    have = "there is only 1" if events == 1 else f"there are only {events}"
    lack = f"it would take at least {needed} events, and {have if events else 'there are none'}"
    return lack if events < needed else ""


def _objection(terms: list[Term], new: Term, followed: Followed) -> str:
    """Why the covariate `new` cannot join `terms`, if there is a reason."""
    if new.name in (term.name for term in terms):
        return IS_COMPARED if new.name == terms[0].name else "it is given twice"
    if 2 * (known := new.values.count()) < len(new.values):
        return f"it is known for only {known:,} of the {len(new.values):,} subjects"
    if not is_number(new.values) and new.values.nunique() > MOST_LEVELS:
        return f"it has more than {MOST_LEVELS} classes"
    rows, joined = _complete([*terms, new])
    before, after, happened = terms[0].values, joined[0].values, followed.happened[rows]
    if 2 * rows.sum() < len(rows):
        return "fewer than half of the subjects have it as well as the other covariates"
    if after.nunique() < (2 if is_number(before) else before.nunique()):
        return "it is missing for a whole group"
    if any(term.values.nunique() < 2 for term in joined[1:]):
        same = joined[-1].values.nunique() < 2
        return CONSTANT if same else "too many subjects lack it"
    if lack := _few_events(joined, happened):
        return lack
    time = followed.time[rows]
    if not _independent([joined[0], joined[-1]], time, happened):
        return SAME_AS_COMPARED
    return "" if _independent(joined, time, happened) else "it adds nothing to the other columns"


def _independent(terms: list[Term], time: np.ndarray, happened: np.ndarray) -> bool:
    X = design(terms, happened)[0]
    X = X[at_risk_ever(time, happened)][:, informative(time, happened, X)]
    X = (X - X.mean(axis=0)) / X.std(axis=0)
    return not X.size or bool(np.linalg.matrix_rank(X, rtol=1e-4) == X.shape[1])


def _notes(found: Hazards, incomplete: int) -> list[str]:
    notes = [f"“{name}” is not allowed for, because {why}." for name, why in found.left_out.items()]
    ratios = found.final.ratios
    if incomplete:
        notes.append(
            f"Subjects who lack a covariate ({incomplete:,}) are left out of both the plain and "
            f"the adjusted hazard ratio, so that these describe the same {found.n:,}."
        )
    for name, rows in ratios[ratios["low"].isna()].groupby("term", sort=False):
        own = name == ratios["term"].iat[0]
        notes.append(_unbounded(rows, "" if own else f" in “{name}”"))
    if found.events < AMPLE_EVENTS_EACH * len(ratios):
        notes.append(
            f"With {counted(found.events, 'event')} for {counted(len(ratios), 'hazard ratio')}, "
            f"the estimates are rough; about {AMPLE_EVENTS_EACH} events for each are advised."
        )
    checks = found.final.proportional["p_value"].iloc[:-1]
    for place in np.flatnonzero(checks < ALPHA):
        what = f"“{checks.index[place]}”" if place else "what is compared"
        notes.append(
            f"The effect of {what} changes over time (check of proportional hazards, "
            f"{p_text(checks.iat[place])}), so its hazard ratio is an average over the follow-up."
        )
    return notes


def _unbounded(rows: pd.DataFrame, where: str) -> str:
    """Why these rows of one term have no finite ratio."""
    if not (reference := rows["reference"].iat[0]):
        return f"The values{where} put the events in perfect order, so no ratio can be estimated."
    eventless = rows.loc[rows["events"] == 0, "level"].tolist()
    if reference == OTHER:
        sides = "the group" if eventless else "the other side while the group was followed"
        return f"There were no events in {sides}, so the size of the ratio cannot be estimated."
    names = listed(f"“{level}”" for level in rows["level"])
    why = "no events" if len(eventless) == len(rows) else "too few events while others are followed"
    return f"No hazard ratio can be estimated for {names}{where}, with {why}."
