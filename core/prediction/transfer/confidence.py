"""From a rule's votes to probabilities, and whether a sample resembles the first study's."""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from core.prediction.transfer.rule import Readings, Rule

# How far a unit of shift blurs the votes: gene by gene, and along the line between two classes.
BLUR_BY_GENE, BLUR_BY_DISTANCE = 3.0, 0.04
# Another platform moves variable genes up to this many times as far as steady ones.
SHIFT_ALLOWANCE = 1.5
# The shift between two laboratories that use one kind of array.
SAME_ARRAY_SHIFT = 0.1
# A misfit may pass the first study's 98th percentile by this much, or its 70th if between classes.
SLACK = np.array([0.1, 0.02])
# Log-odds of a stranger for each unit of `Readings`, by logistic regression on the tumour set.
FADED, FOREIGN, SHIFT = 4.2, 1.5, -0.8
# The odds from which a sample is a stranger, unless the first study's own samples often reach them.
LEAST_STRANGE = 2.1
# With under this share of the usual margin, a sample lies between classes, as a new class does.
BETWEEN = 0.4
# The chance that is granted to the rule of holding for a sample that is like no class.
TRUST_IN_STRANGERS = 0.2
# Trust starts to fall this far short of the limit of strangeness.
WARY = 0.5
# The share of the first study's likeness below which genes do not keep their usual levels.
LEAST_LIKENESS = 0.15
# Below this likeness, the first study's own genes had no usual levels: they were ratios.
HAS_LEVELS = 0.4
_TEMPERATURES = np.geomspace(0.5, 1e5, 120)


@dataclass(frozen=True)
class Calibration:
    """How the first study's samples read when they were held out.

    Attributes
    ----------
    temperature
        What votes are divided by to become log-odds.
    likeness, shift, foreign
        The typical sample's, as in `Readings`.
    strangeness, misfit
        The most that is taken for a known class.
    misfit_between, margin
        A stricter limit, for a sample whose margin is below this.
    """

    temperature: float
    likeness: float
    shift: float
    foreign: float
    strangeness: float
    misfit: float
    misfit_between: float
    margin: float

    @classmethod
    def fit(cls, held_out: Readings, codes: np.ndarray) -> "Calibration":
        shift = float(np.median(held_out.shift))
        limits = np.quantile(_misfit(held_out, shift), [0.98, 0.7]) + SLACK
        margin = BETWEEN * np.median(held_out.margin)
        foreign = float(np.median(np.nan_to_num(held_out.foreign)))
        strange = max(LEAST_STRANGE, np.quantile(_strangeness(held_out, shift, foreign), 0.9))
        typical = np.median(held_out.likeness), shift, foreign
        values = np.clip([*typical, strange, *limits, margin], -99, 99)
        values = np.append(_temperature(held_out.votes, codes), values)
        return cls(*(round(float(value), 4) for value in values))

    def probabilities(self, readings: Readings, rule: Rule) -> np.ndarray:
        """With equal priors. The further a sample's platform is off, the less its votes count."""
        votes, shift = readings.votes, np.maximum(readings.shift - self.shift, 0)[:, None]
        blur = shift * (BLUR_BY_GENE + BLUR_BY_DISTANCE * rule.distances[votes.argmax(axis=1)])
        behind = votes - votes.max(axis=1, keepdims=True)
        trust = np.interp(self._excess(readings), [-WARY, 0], [1, TRUST_IN_STRANGERS])
        trust[~self.familiar(readings)] = TRUST_IN_STRANGERS
        trust = (trust * rule.readable(readings))[:, None]
        chances = softmax(behind / (self.temperature + blur), axis=1)
        return trust * chances + (1 - trust) / votes.shape[1]

    @property
    def has_levels(self) -> bool:
        return self.likeness >= HAS_LEVELS

    def off_scale(self, readings: Readings) -> np.ndarray:
        """Samples whose genes do not keep the levels that they had in the first study."""
        return self.has_levels & (readings.likeness < LEAST_LIKENESS * self.likeness)

    def familiar(self, readings: Readings) -> np.ndarray:
        limits = np.where(readings.margin < self.margin, self.misfit_between, self.misfit)
        fits = (_misfit(readings, self.shift) <= limits) & (self._excess(readings) <= 0)
        return fits & ~self.off_scale(readings)

    def on_same_array(self, readings: Readings) -> Readings:
        """Without the allowance for a shift that only a new platform would explain."""
        unexplained = np.maximum(readings.shift - self.shift - SAME_ARRAY_SHIFT, 0)
        return readings._replace(misfit=readings.misfit + SHIFT_ALLOWANCE * unexplained)

    def of_another_kind(self, readings: Readings) -> np.ndarray:
        """Unfamiliar samples, but not those off the scale: ratios are, whatever their tissue."""
        return ~self.familiar(readings) & ~self.off_scale(readings)

    def _excess(self, readings: Readings) -> np.ndarray:
        return _strangeness(readings, self.shift, self.foreign) - self.strangeness


def _strangeness(readings: Readings, usual_shift: float, usual_foreign: float) -> np.ndarray:
    shift = np.maximum(readings.shift - usual_shift, 0)
    foreign = np.nan_to_num(readings.foreign - usual_foreign)
    return FADED * readings.faded + FOREIGN * foreign + SHIFT * shift


def _misfit(readings: Readings, usual_shift: float) -> np.ndarray:
    shift = np.maximum(readings.shift - usual_shift, 0)
    return readings.misfit - SHIFT_ALLOWANCE * shift


def _temperature(votes: np.ndarray, codes: np.ndarray) -> float:
    """Platt's softened targets keep a few faultless samples from promising certainty."""
    n_classes = votes.shape[1]
    sizes = np.bincount(codes, minlength=n_classes)
    doubt = 1 / (len(codes) + 2)
    targets = np.where(codes[:, None] == np.arange(n_classes), 1 - doubt, doubt / (n_classes - 1))
    weighted, behind = targets / sizes[codes, None], votes - votes.max(axis=1, keepdims=True)

    def loss(temperature: float) -> float:
        odds = behind / temperature
        return -(weighted * (odds - np.log(np.exp(odds).sum(axis=1, keepdims=True)))).sum()

    return min(_TEMPERATURES, key=loss)
