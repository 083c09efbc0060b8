"""C4.5's rules: a tree's paths, generalised, thinned by description length and put in order."""

from collections.abc import Iterator, Sequence
from functools import cache, reduce
from itertools import accumulate, combinations, groupby
from math import lgamma, log, log2
from operator import and_, attrgetter, or_
from typing import NamedTuple

import numpy as np

from core.classifiers.tree import TrainingSet, Tree, pessimistic_errors

# Quinlan halves the cost of the rules, since many rule sets say the same thing.
THEORY_WEIGHT = 0.5
MOST_RULES_TRIED_IN_FULL = 7


class Condition(NamedTuple):
    axis: int
    above: bool
    threshold: float
    covers: int


class Rule(NamedTuple):
    conditions: tuple[Condition, ...]
    outcome: int
    covers: int


class RuleSet(NamedTuple):
    """The first rule that fits a sample decides its class; `default` takes the rest."""

    rules: tuple[Rule, ...]
    default: int

    def deciding_rule(self, X: np.ndarray) -> np.ndarray:
        """Per sample the position of its rule, or the number of rules for the default."""
        chosen = np.full(len(X), len(self.rules))
        for position in reversed(range(len(self.rules))):
            tests = (
                X[:, axis] > threshold if above else X[:, axis] <= threshold
                for axis, above, threshold, _ in self.rules[position].conditions
            )
            chosen[reduce(and_, tests)] = position
        return chosen

    def predict(self, X: np.ndarray) -> np.ndarray:
        outcomes = np.array([*(rule.outcome for rule in self.rules), self.default])
        return outcomes[self.deciding_rule(X)]


def generalised_rules(tree: Tree, data: TrainingSet, confidence: float) -> tuple[Rule, ...]:
    """One rule per leaf, each without the conditions that do not help, and no rule twice."""
    rules = (generalise(path, outcome, data, confidence) for path, outcome in _paths(tree, ()))
    return tuple(dict.fromkeys(rule for rule in rules if rule.conditions))


def generalise(
    path: Sequence[Condition], outcome: int, data: TrainingSet, confidence: float
) -> Rule:
    """Drop conditions one by one, for as long as the pessimistic error rate does not rise."""
    others = ~data.members[outcome]

    def error_rate(covers: int) -> float:
        size = covers.bit_count()
        return pessimistic_errors(size, (covers & others).bit_count(), confidence) / size

    # Further down a path, a test of the same axis and side is always the tighter one.
    kept = tuple({(condition.axis, condition.above): condition for condition in path}.values())
    rate = error_rate(_covered(kept, data))
    while len(kept) > 1:
        covers = [condition.covers for condition in kept]
        before = accumulate(covers[:-1], and_, initial=data.everyone)
        after = list(accumulate(covers[:0:-1], and_, initial=data.everyone))[::-1]
        rates = list(map(error_rate, map(and_, before, after)))
        if (lowest := min(rates)) > rate:
            break
        kept = min(kept[:i] + kept[i + 1 :] for i, each in enumerate(rates) if each == lowest)
        rate = lowest
    return Rule(tuple(sorted(kept)), outcome, _covered(kept, data))


def build_rule_set(rules: Sequence[Rule], data: TrainingSet, dims: int) -> RuleSet:
    """Thin each class's rules, order the classes, and drop any rule that does harm."""
    by_class = groupby(sorted(rules, key=attrgetter("outcome")), attrgetter("outcome"))
    groups = [thin(list(own), data, dims) for _, own in by_class]
    ordered = _ordered([group for group in groups if group], data)
    while True:
        default = _default_class(ordered, data)
        if (harmful := _first_harmful(ordered, default, data)) is None:
            return RuleSet(ordered, default)
        ordered = ordered[:harmful] + ordered[harmful + 1 :]


def thin(rules: Sequence[Rule], data: TrainingSet, dims: int) -> tuple[Rule, ...]:
    """The subset of one class's rules with the shortest description: exhaustive or greedy."""

    def length(subset: Sequence[Rule]) -> float:
        return description_length(subset, data.members[rules[0].outcome], data.n, dims)

    if len(rules) <= MOST_RULES_TRIED_IN_FULL:
        sizes = range(len(rules) + 1)
        return min((subset for size in sizes for subset in combinations(rules, size)), key=length)
    best = tuple(rules)
    while True:
        toggled = (tuple(r for r in rules if (r in best) != (r is one)) for one in rules)
        step = min(toggled, key=length)
        if length(step) >= length(best):
            return best
        best = step


def description_length(rules: Sequence[Rule], members: int, n: int, dims: int) -> float:
    """Bits to state one class's rules, plus bits to name the samples they get wrong."""
    # A condition names an axis, a side and a threshold; order within a rule or set is free.
    condition_bits = log2(dims) + 1 + log2(n) / 2
    theory, covers = -_log_factorial(len(rules)), 0
    for rule in rules:
        theory += len(rule.conditions) * condition_bits - _log_factorial(len(rule.conditions))
        covers |= rule.covers
    size = covers.bit_count()
    false_alarms, missed = (covers & ~members).bit_count(), (members & ~covers).bit_count()
    return THEORY_WEIGHT * theory + _log_choose(size, false_alarms) + _log_choose(n - size, missed)


def _paths(tree: Tree, path: tuple[Condition, ...]) -> Iterator[tuple[tuple[Condition, ...], int]]:
    if isinstance(tree, int):
        yield path, tree
        return
    yield from _paths(tree.low, (*path, Condition(tree.axis, False, tree.threshold, tree.below)))
    yield from _paths(tree.high, (*path, Condition(tree.axis, True, tree.threshold, ~tree.below)))


def _covered(conditions: Sequence[Condition], data: TrainingSet) -> int:
    covers = data.everyone
    for condition in conditions:
        covers &= condition.covers
    return covers


def _any_of(rules: Sequence[Rule]) -> int:
    return reduce(or_, (rule.covers for rule in rules), 0)


def _ordered(groups: list[tuple[Rule, ...]], data: TrainingSet) -> tuple[Rule, ...]:
    """Next comes the class whose rules claim the fewest remaining samples of other classes."""
    ordered: tuple[Rule, ...] = ()
    wrong = [_any_of(group) & ~data.members[group[0].outcome] for group in groups]
    groups, remaining = list(groups), data.everyone
    while groups:
        claims = [(each & remaining).bit_count() for each in wrong]
        first = claims.index(min(claims))
        ordered += groups[first]
        remaining &= ~_any_of(groups[first])
        del groups[first], wrong[first]
    return ordered


def _default_class(rules: Sequence[Rule], data: TrainingSet) -> int:
    """The class with most uncovered samples; among equals, the largest."""
    standing = list(zip(data.counts(~_any_of(rules)), data.counts(data.everyone), strict=True))
    return standing.index(max(standing))


def _first_harmful(rules: Sequence[Rule], default: int, data: TrainingSet) -> int | None:
    """The first rule whose samples would be classed better by the rules after it."""
    # Per position, the samples that the rules from there on would get right.
    right = [data.members[default]]
    for rule in reversed(rules):
        right.append(rule.covers & data.members[rule.outcome] | ~rule.covers & right[-1])
    right.reverse()
    remaining = data.everyone
    for position, rule in enumerate(rules):
        decided = remaining & rule.covers
        if (decided & right[position + 1]).bit_count() > (decided & right[position]).bit_count():
            return position
        remaining &= ~rule.covers
    return None


@cache
def _log_factorial(n: int) -> float:
    return lgamma(n + 1) / log(2)


def _log_choose(n: int, k: int) -> float:
    return (lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1)) / log(2)
