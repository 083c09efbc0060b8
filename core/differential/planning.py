"""From the terms of a question to a model of full rank, or to the reason why there is none."""

from dataclasses import dataclass

import numpy as np

from core.common.errors import InputError
from core.common.limits import require_memory
from core.common.wording import counted, listed
from core.differential.covariates import Term
from core.differential.linear_model import Model, averaging, independent_columns
from core.differential.units import Units, first_of, joint_codes, plan_units

MOST_COLUMNS = 200
# With less than this share of the information left, adjusting has cost most of the power.
LITTLE_LEFT = 0.2


class Doubt(str):
    """A note that puts a result in doubt."""


@dataclass(frozen=True)
class Question:
    """Whether values follow `tested` or, given a `modifier`, whether that depends on it.

    The `covariates` were asked for. The `implied` ones are adjusted for where that is possible.
    """

    tested: Term
    modifier: Term | None = None
    covariates: tuple[Term, ...] = ()
    implied: tuple[Term, ...] = ()

    @property
    def terms(self) -> list[Term]:
        return [self.tested] if self.modifier is None else [self.tested, self.modifier]

    @property
    def name(self) -> str:
        return " with ".join(f"“{term.name}”" for term in self.terms)

    def columns(self) -> tuple[np.ndarray, np.ndarray]:
        """The main effects that an interaction needs, and the columns to test."""
        own = self.tested.columns()
        if self.modifier is None:
            return own[:, :0], own
        other = self.modifier.columns()
        return np.c_[own, other], (own[:, :, None] * other[:, None]).reshape(len(own), -1)


@dataclass(frozen=True)
class Plan:
    """`samples` are positions among the question's, and `units` their rows of the `model`."""

    samples: np.ndarray
    units: np.ndarray
    model: Model
    adjusted: tuple[Term, ...]
    paired: bool
    notes: tuple[str, ...]

    def of_units(self, values: np.ndarray) -> np.ndarray:
        """The entry of each unit's first sample."""
        return values[self.samples][first_of(self.units)]


def plan_model(question: Question, subjects: np.ndarray, cells: bool = False) -> Plan:
    """Every term is known for every sample. `subjects` are codes from 0."""
    _require_size(question, len(subjects))
    main, tested = question.columns()
    units = plan_units(question.terms, np.c_[main, tested], subjects, cells)
    samples = np.flatnonzero(units.codes >= 0)
    codes = units.codes[samples]
    _require_replicates(question, units, repeated=int(subjects.max()) + 1 < len(subjects))
    means = averaging(units.codes)
    blocks = joint_codes(subjects[samples][first_of(codes)] * units.paired)
    main, tested = means @ main, means @ tested
    if not independent_columns(np.c_[main, tested], blocks)[-tested.shape[1] :].all():
        raise InputError(f"The samples that are left do not differ enough in {question.name}.")
    plain = _model([], main, tested, blocks, units)
    adjusted, model, notes = _adjust(question, plain, main, tested, units)
    if model.residual_df < 1:
        raise InputError(
            f"{counted(len(blocks), 'independent sample')} are too few for this design: none is "
            "left over to judge the noise by. Adjust for fewer columns, or use more samples."
        )
    left = _information(model) / _information(plain)
    if left < LITTLE_LEFT:
        cost = f"Adjusting leaves {left:.0%} of the information, so differences may be missed."
        notes.append(Doubt(f"{question.name} nearly follows {_names(adjusted)}. {cost}"))
    return Plan(samples, codes, model, tuple(adjusted), units.paired, (*units.notes, *notes))


def _adjust(
    question: Question, plain: Model, main: np.ndarray, tested: np.ndarray, units: Units
) -> tuple[list[Term], Model, list[str]]:
    """Add the covariates one by one, so that the one at fault can be named."""
    adjusted: list[Term] = []
    model, notes = plain, list[str]()
    for number, term in enumerate((*question.covariates, *question.implied)):
        asked = number < len(question.covariates)
        wider = _model([*adjusted, term], main, tested, plain.blocks, units)
        if wider.n_tested < plain.n_tested:
            alone = _model([term], main, tested, plain.blocks, units).n_tested < plain.n_tested
            culprits = _names([term] if alone else [*adjusted, term])
            reason = (
                f"{question.name} and {culprits} are confounded: in these samples one follows "
                "from the other, so their effects cannot be told apart."
            )
            if asked:
                raise InputError(f"{reason} Leave “{term.name}” out, or compare other samples.")
            notes.append(Doubt(f"{reason} Any of these differences may be due to “{term.name}”."))
        elif wider.residual_df == model.residual_df:
            notes += [_needless(term, adjusted, units)] * asked
        elif asked or wider.residual_df > 0:
            adjusted, model = [*adjusted, term], wider
        else:
            notes.append(Doubt(f"There are too few samples to adjust for “{term.name}”."))
    return adjusted, model, notes


def _model(
    terms: list[Term], main: np.ndarray, tested: np.ndarray, blocks: np.ndarray, units: Units
) -> Model:
    """Without pairs, the covariate with most classes serves as the blocks."""
    means = averaging(units.codes)
    whole = [term for term in terms if term.levels and _same_within(term, units)]
    if whole and not units.paired:
        widest = max(whole, key=lambda term: len(term.levels))
        blocks = joint_codes(np.rint(means @ widest.values).astype(int))
        terms = [term for term in terms if term is not widest]
    elif units.paired:
        in_blocks = Units(np.where(units.codes < 0, -1, blocks[units.codes]))
        terms = [term for term in terms if not _same_within(term, in_blocks)]
    if sum(len(term.levels) for term in terms) > MOST_COLUMNS:
        raise InputError(
            f"Together, {_names(terms)} have over {MOST_COLUMNS} classes. Adjust for fewer columns."
        )
    columns = np.column_stack([*(_unit_means(term, units) for term in terms), main, tested])
    kept = independent_columns(columns, blocks)
    return Model(blocks, columns[:, kept], int(kept[-tested.shape[1] :].sum()))


def _unit_means(term: Term, units: Units) -> np.ndarray:
    """Rounded, or equal values that are averaged over unequal numbers would seem to differ."""
    columns = term.columns()
    return np.round(
        averaging(units.codes) @ ((columns - columns[0]) / (np.ptp(term.values) or 1)), 13
    )


def _same_within(term: Term, units: Units) -> bool:
    used = units.codes >= 0
    values, codes = term.values[used], units.codes[used]
    return bool((values == values[first_of(codes)][codes]).all())


def _needless(term: Term, adjusted: list[Term], units: Units) -> str:
    if np.ptp(term.values[units.codes >= 0]) == 0:
        return f"“{term.name}” is the same in all these samples, so it needs no adjusting for."
    causes = [*["the pairing"] * units.paired, *(f"“{other.name}”" for other in adjusted)]
    if not causes:
        return f"“{term.name}” is balanced within each subject, so it is already allowed for."
    return f"“{term.name}” adds nothing to {listed(causes)}, so it is already allowed for."


def _information(model: Model) -> float:
    """How precisely the tested columns are estimated, as a geometric mean."""
    return float(np.exp(np.log(np.diag(model.factors[1])[-model.n_tested :] ** 2).mean()))


def _require_size(question: Question, n_samples: int) -> None:
    for term in question.terms:
        if np.ptp(term.values) == 0:
            raise InputError(f"“{term.name}” is the same in all these samples. Choose another.")
    size = int(np.prod([len(term.levels) or 2 for term in question.terms]))
    if size > MOST_COLUMNS:
        raise InputError(
            f"{question.name} has {size:,} classes, and at most {MOST_COLUMNS} can be compared at "
            "once. Choose one class of it."
        )
    require_memory(32 * n_samples * size, "This design")


def _require_replicates(question: Question, units: Units, repeated: bool) -> None:
    used = units.codes >= 0
    first = np.flatnonzero(used)[first_of(units.codes[used])]
    what, tested, modifier = "subject" if repeated else "sample", question.tested, question.modifier
    sizes = [int(np.sum(tested.values[first] == code)) for code in range(len(tested.levels))]
    # Among many classes a lone sample is judged by the others' spread.
    if sizes and (min(sizes) < (2 if len(sizes) == 2 else 1) or max(sizes) < 2):
        level, count = tested.levels[np.argmin(sizes)], min(sizes)
        reason = " Samples or cells of one subject count once." * repeated
        raise InputError(
            f"“{level}” has {counted(count, what)} here, and a comparison needs at least two on "
            f"each side.{reason} Choose other classes, or use more samples."
        )
    if modifier is not None and tested.levels and modifier.levels:
        table = np.zeros((len(tested.levels), len(modifier.levels)))
        table[tested.codes[first], modifier.codes[first]] = 1
        for own, other in np.argwhere(table == 0)[:1]:
            raise InputError(
                f"No {what} is both “{tested.levels[own]}” and “{modifier.levels[other]}”, so the "
                f"interaction with “{modifier.name}” cannot be tested. Choose another column."
            )


def _names(terms: list[Term]) -> str:
    return listed(f"“{term.name}”" for term in terms)
