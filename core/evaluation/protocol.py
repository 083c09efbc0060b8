"""Who trains and who is tested: the splits that every method of a comparison shares."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from core.classifiers.tuning import Fold, tuning_folds
from core.common.arguments import sample_mask, whole_number
from core.common.errors import InputError
from core.common.wording import listed
from core.geometry import EXACT_SAMPLES, Geometry
from core.preparation.batches import informative_rows
from core.samples.folds import merge_units, scorable_split, stratified_subsample, subject_codes
from core.samples.labels import MOST_CLASSES, UNLABELLED, Classes, Labels, encode_labels

TRAIN_SHARE = 1 / 3
MAX_SAMPLES = 2000
# A subsample keeps at least this many of each class, so that rare ones can still be tested.
MIN_KEPT_PER_CLASS = 12
UNEVEN = 4
# Corrected batches of up to this size stay whole, if each class keeps this many units.
SMALL_BATCH, ENOUGH_UNITS = 6, 9


@dataclass(frozen=True)
class Split:
    """Positions of the two parts; `folds` divide the training part for tuning."""

    train: np.ndarray
    test: np.ndarray
    folds: list[Fold]


@dataclass(frozen=True)
class Protocol:
    """`samples` are positions in the study. Without usable labels there are no splits."""

    geometry: Geometry
    samples: np.ndarray
    classes: Classes
    units: np.ndarray
    chose_genes: np.ndarray
    splits: tuple[Split, ...]
    notes: tuple[str, ...]
    why_unlabelled: str = ""

    def training_labels(self, split: Split) -> Classes:
        """All that a step which reads labels may know of them in this split."""
        codes = np.full(self.geometry.n, UNLABELLED)
        codes[split.train] = self.classes.codes[split.train]
        return Classes(codes, self.classes.names)

    def for_classifier(self, split: Split) -> Split:
        """The split without the training samples that a batch correction leaves empty."""
        codes = self.classes.codes
        train = informative_rows(self.geometry.batches, codes, split.train, split.test)
        if train.size == split.train.size:
            return split
        folds = tuning_folds(codes[train], self.units[train], np.random.default_rng(0))
        return Split(train, split.test, folds)

    def require_labels(self) -> "Protocol":
        if not self.splits:
            raise InputError(self.why_unlabelled)
        return self


def make_protocol(
    geometry: Geometry,
    labels: Labels = None,
    *,
    repeats: int = 10,
    subjects: Any = None,
    seed: int = 0,
    chose_genes: np.ndarray | None = None,
    max_samples: int = MAX_SAMPLES,
) -> Protocol:
    """Stratified splits that keep subjects and replicates together.

    `chose_genes` marks samples whose labels chose the matrix's genes. They, and whatever must stay
    with them, always train. Split r depends on `seed` and r alone, not on the number of repeats.
    """
    repeats = whole_number(repeats, "The number of repeats")
    seed = whole_number(seed, "The seed", least=0)
    classes = encode_labels(labels, geometry.n)
    subject_ids = subject_codes(subjects, geometry.n)
    spent = np.zeros(geometry.n, dtype=bool)
    if chose_genes is not None:
        spent = sample_mask(chose_genes, geometry.n, "chose_genes")
    if spent.any():
        spent = _spread_to_units(spent, geometry.independent_units(subjects, classes.codes))
    most = min(max_samples, EXACT_SAMPLES)
    samples = stratified_subsample(classes.codes, most, MIN_KEPT_PER_CLASS, seed)
    approximate = (
        f"Scores are approximate: they use a random {most:,} of the {geometry.n:,} samples."
    )
    notes = (approximate,) if samples.size < geometry.n else ()
    if samples.size < geometry.n or not geometry.exact:
        geometry, classes = geometry.subset(samples), classes.take(samples)
    nobody = encode_labels(None, geometry.n)
    bare = Protocol(geometry, samples, nobody, subject_ids[samples], spent[samples], (), notes)
    try:
        return _with_splits(bare, classes, subjects is not None, repeats, seed)
    except InputError as error:
        return replace(bare, why_unlabelled=str(error))


def _with_splits(
    bare: Protocol, classes: Classes, named: bool, repeats: int, seed: int
) -> Protocol:
    """`named` says whether `bare.units` are subjects that the user gave."""
    _require_classes(classes)
    notes = list(bare.notes)
    units = bare.geometry.independent_units(bare.units if named else None, classes.codes)
    notes += _grouping_notes(bare.units, units)
    units = _with_small_batches(units, bare.geometry.batches, classes, notes)
    spent = _spread_to_units(bare.chose_genes, units)
    if spent[classes.labelled].all():
        raise InputError(
            "These labels seem to have chosen the genes, so no sample is left to test them on. "
            "To measure accuracy, embed again from the Genes tab, which holds samples out."
        )
    classes = _testable(classes, units, spent, notes)
    splits = tuple(_split(classes.codes, units, spent, [seed, r]) for r in range(repeats))
    notes += _remarks(classes, spent)
    return Protocol(bare.geometry, bare.samples, classes, units, spent, splits, tuple(notes))


def _spread_to_units(mask: np.ndarray, units: np.ndarray) -> np.ndarray:
    return np.isin(units, units[mask])


def _require_classes(classes: Classes) -> None:
    count = len(classes.names)
    if count == 0:
        raise InputError("No sample has a label. Choose a label column to measure accuracy.")
    if count == 1:
        raise InputError(
            f"Every labelled sample is “{classes.names[0]}”, so there is nothing to tell apart. "
            "Choose a label column with two or more classes."
        )
    if count > MOST_CLASSES:
        raise InputError(
            f"The labels have {count:,} different values, and at most {MOST_CLASSES} classes can "
            "be scored. Choose a column of classes, not of names or measurements."
        )


def _grouping_notes(subjects: np.ndarray, units: np.ndarray) -> list[str]:
    by_subject, count = np.unique(subjects).size, np.unique(units).size
    if count == units.size:
        return []
    causes = ["by subject"] * (by_subject < units.size)
    causes += ["where they look like replicates"] * (count < by_subject)
    return [
        f"The {units.size:,} samples count as {count:,} independent ones, grouped "
        f"{' and '.join(causes)}. A group is never used for both training and testing."
    ]


def _with_small_batches(
    units: np.ndarray, batches: np.ndarray | None, classes: Classes, notes: list[str]
) -> np.ndarray:
    """Fits learn within corrected batches, and a small one that is divided has little to teach."""
    if batches is None:
        return units
    _, batch, sizes = np.unique(batches, return_inverse=True, return_counts=True)
    small = (sizes[batch] <= SMALL_BATCH) & (batches != UNLABELLED)
    merged = merge_units(np.where(small, batch, np.nan), units)
    before, after = _units_per_class(classes, units), _units_per_class(classes, merged)
    if merged.max() == units.max() or (after < np.minimum(before, ENOUGH_UNITS)).any():
        return units
    notes.append(f"Corrected batches of up to {SMALL_BATCH} samples are trained or tested whole.")
    return merged


def _units_per_class(classes: Classes, units: np.ndarray, among: Any = True) -> np.ndarray:
    members = (among & (classes.codes == code) for code in range(len(classes.names)))
    return np.array([np.unique(units[mask]).size for mask in members])


def _testable(classes: Classes, units: np.ndarray, spent: np.ndarray, notes: list[str]) -> Classes:
    """Unlabel each class that cannot give one unit to train on and another to test."""
    usable = _units_per_class(classes, units, ~spent) > 1
    if usable.all():
        return classes
    lost = [f"“{name}”" for name, ok in zip(classes.names, usable, strict=True) if not ok]
    besides = " besides those that chose the genes" if spent.any() else ""
    reason = (
        f"A class needs two independent samples or subjects{besides}, one to train on and one to "
        f"test (replicates count as one), and {listed(lost)} cannot"
    )
    if usable.sum() < 2:
        raise InputError(f"{reason} give that. Label more samples to measure accuracy.")
    notes.append(f"{reason} give that. Those samples are drawn but not scored.")
    return classes.among(usable[classes.codes])


def _split(codes: np.ndarray, units: np.ndarray, spent: np.ndarray, seed: list[int]) -> Split:
    rng = np.random.default_rng(seed)
    labelled = codes != UNLABELLED
    always = np.flatnonzero(spent & labelled)
    wanted = max(TRAIN_SHARE * labelled.sum() - always.size, 0) / (labelled.sum() - always.size)
    train, test = scorable_split(np.where(spent, UNLABELLED, codes), units, wanted, rng)
    train = np.union1d(train, always)
    return Split(train, test, tuning_folds(codes[train], units[train], rng))


def _remarks(classes: Classes, spent: np.ndarray) -> list[str]:
    notes = []
    if unlabelled := int((~classes.labelled).sum()):
        notes.append(f"Unlabelled samples ({unlabelled:,}) shape the pictures but get no score.")
    if chosen := int((spent & classes.labelled).sum()):
        notes.append(f"The {chosen:,} samples whose labels chose the genes are never tested on.")
    sizes = classes.sizes
    if sizes.max() >= UNEVEN * sizes.min():
        notes.append(
            f"The classes are uneven ({sizes.max():,} against {sizes.min():,}): always guessing "
            f"the largest is right {sizes.max() / sizes.sum():.0%} of the time, so the main "
            "score counts every class equally."
        )
    if sizes.min() < 5:
        name = classes.names[int(sizes.argmin())]
        notes.append(f"“{name}” has only {sizes.min()} samples, so its score is uncertain.")
    return notes
