"""Decisions made on one study, fitted to the same study with other samples, genes or values."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import pandas as pd
from anndata import AnnData

from core.analysis.subtype_choices import SubtypeChoices, SubtypeEdit
from core.preparation import Recipe, default_recipe
from core.reading.matrix import unique_names
from core.samples.columns import guess_subject

if TYPE_CHECKING:
    from core.analysis.record import Derivation, Group, Panel, Provenance, Record

# Fields of a recipe that mean the same whatever scale the values are on.
_FOR_ANY_VALUES = ("batch", "protected", "variable_genes", "standardise", "denoise")


@dataclass
class Refit:
    """What is known of a change to a study, with a method for each kind of decision.

    Attributes
    ----------
    new
        The study as it is now.
    gene_keys
        The earlier `gene_keys`, by position. Only those that decisions refer to are needed.
    sample_names
        The earlier ones. Any other name in the study may be one of them, renamed.
    same_values
        Whether a sample's gene has the value that it had.
    earlier
        The study as it was, if it is at hand. What was only its default gives way to the new one.
    lost
        Set by a method that finds no place for something that the user decided.
    """

    new: "Record"
    gene_keys: Mapping[int, str]
    sample_names: Collection[str]
    same_values: bool
    earlier: AnnData | None = None
    lost: bool = False

    def samples(self, names: list[str]) -> list[str]:
        """Those that the study still has."""
        kept = self._present(names)
        self.lost |= kept != names
        return kept

    def subject(self, column: str | None) -> str | None:
        """The user's own choice, be it of no subject, or else a new guess."""
        guessed = self.earlier is not None and column == guess_subject(self.earlier.obs)
        if not guessed and self._has([column]):
            return column
        return guess_subject(self.new.study.obs)

    def by_column(self, entries: dict[str, Any]) -> dict[str, Any]:
        """The entries of the columns that the sheet still has."""
        return {column: entry for column, entry in entries.items() if self._has([column])}

    def columns(self, names: list[str] | None) -> list[str] | None:
        """Those that the sheet still has."""
        return names and [name for name in names if self._has([name])]

    def derived(self, columns: dict[str, "Derivation"]) -> dict[str, "Derivation"]:
        """Those that the sheet still has."""
        return {
            name: replace(made, classes={c: self._source(s) for c, s in made.classes.items()})
            for name, made in self.by_column(columns).items()
        }

    def survival(self, choice: dict[str, Any]) -> dict[str, Any]:
        """All or nothing: a chosen time must not be paired with a guessed event."""
        return choice if self._has(survival_columns(choice)) else {}

    def groups(self, groups: list["Group"]) -> list["Group"]:
        """Those with a member left."""
        return [group for group in map(self._group, groups) if group.samples]

    def panels(self, panels: dict[str, "Panel"]) -> dict[str, "Panel"]:
        """With their genes in their new positions."""
        return {key: moved for key, panel in panels.items() if (moved := self._panel(panel))}

    def subtypes(self, choices: dict[str, SubtypeChoices]) -> dict[str, SubtypeChoices]:
        """With the edits that have a sample left."""
        return {
            key: replace(its, edits=[e for e in map(self._subtype_edit, its.edits) if e.samples])
            for key, its in choices.items()
        }

    def gene_sets(self, sets: Mapping[str, list[str]]) -> Mapping[str, list[str]]:
        """Joined by any that came with the study's files."""
        return {**self.new.gene_sets, **sets} if self.new.gene_sets else sets

    def recipe(self, recipe: Recipe) -> Recipe:
        """Steps such as a log were chosen for the old values, so others get their own default."""
        chosen = now = vars(recipe)
        if self.earlier is not None:
            default = vars(default_recipe(self.earlier))
            chosen = {name: value for name, value in now.items() if value != default[name]}
        kept = {name: value for name, value in chosen.items() if name in _FOR_ANY_VALUES}
        if kept != chosen and self.same_values:
            kept |= {name: value for name, value in now.items() if name not in _FOR_ANY_VALUES}
        self.lost |= not chosen.keys() <= kept.keys()
        kept |= {name: None for name in ("batch", "protected") if not self._has([kept.get(name)])}
        whole = kept.keys() == now.keys()
        return replace(recipe if whole else default_recipe(self.new.study), **kept)

    def _group(self, group: "Group") -> "Group":
        source = group.source and self._source(group.source)
        return replace(group, samples=self.samples(group.samples), source=source)

    def _source(self, source: "Provenance") -> "Provenance":
        samples = source.samples and self._present(source.samples)
        compared = source.compared and self._present(source.compared)
        return replace(source, samples=samples, compared=compared)

    def _subtype_edit(self, edit: SubtypeEdit) -> SubtypeEdit:
        into = edit.into and self._present(edit.into)
        return replace(edit, samples=self.samples(edit.samples), into=into)

    def _panel(self, panel: "Panel") -> "Panel | None":
        places = self._genes.get_indexer([self.gene_keys.get(at) for at in panel.genes])
        genes = places[places >= 0].tolist()
        # A renamed sample that chose the genes would be scored as if it had been held out.
        names = {*self.new.study.obs_names}
        traceable = {*panel.chosen_on} <= names or names <= {*self.sample_names}
        if traceable and len(genes) == len(panel.genes):
            return replace(panel, genes=genes)
        self.lost = True
        if traceable and len(genes) >= 2:
            return replace(panel, title=f"{len(genes):,} of {panel.title}", genes=genes)
        return None

    def _has(self, columns: Iterable[str | None]) -> bool:
        has = {*columns} <= {None, *self.new.study.obs}
        self.lost |= not has
        return has

    def _present(self, names: list[str]) -> list[str]:
        return [name for name in names if name in self.new.study.obs_names]

    @cached_property
    def _genes(self) -> pd.Index:
        return gene_keys(self.new.study)


def gene_keys(study: AnnData) -> pd.Index:
    """A name for each gene, by which it is found in another reading of the study."""
    return pd.Index(unique_names(study.var_names))


def survival_columns(choice: dict[str, Any]) -> list[str]:
    """The columns that a `Record.survival` names."""
    time = choice.get("time")
    named = [*(time if isinstance(time, list) else [time]), choice.get("event")]
    return [name for name in named if name is not None]
