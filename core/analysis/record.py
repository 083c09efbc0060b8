"""A study together with everything the user has decided about it."""

import secrets
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from inspect import get_annotations
from typing import Annotated, Any, NamedTuple

from anndata import AnnData

from core.analysis.refitting import Refit, survival_columns
from core.analysis.subtype_choices import SubtypeChoices
from core.common.hashing import matrix_hash
from core.preparation import Recipe, default_recipe
from core.samples.columns import guess_subject


@dataclass(frozen=True)
class Provenance:
    """How a group was found, so that it gets the same verdict from any view of the study.

    Attributes
    ----------
    samples
        The samples that were in the picture, or None for all. The genes follow from them.
    compared
        The class that the group is compared within, or None for the rest of `samples`.
    within
        The name of that subset or class.
    metric
        The distance that was used.
    tries
        The number of groups that a search tested, or 0 for a group picked by hand.
    set_aside
        The causes taken out of the search for subtypes whose verdict the group has; None if it is
        to be judged by itself.
    """

    samples: list[str] | None = None
    compared: list[str] | None = None
    within: str | None = None
    metric: str = "euclidean"
    tries: int = 0
    set_aside: list[str] | None = None

    @property
    def pool(self) -> list[str] | None:
        """The group and the samples that it is compared with; None for all."""
        return self.compared or self.samples


@dataclass(frozen=True)
class Group:
    """Named samples.

    Attributes
    ----------
    name, samples
        What the user calls the group, and its samples' names.
    drawn
        Whether it was picked by looking at the data, so that it earns no p-values.
    outlined
        Whether plots draw its outline.
    suggested, source
        Whether a search found it, and among which samples. Its verdict allows for both.
    labels
        The sheet's columns that shaped the pictures it was drawn on.
    """

    name: str
    samples: list[str]
    drawn: bool = True
    outlined: bool = True
    suggested: bool = False
    source: Provenance | None = None
    labels: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Derivation:
    """Where a sheet column that was computed from the matrix came from.

    Such a column is no evidence about these data: its classes get no p-values, and it explains no
    group and no axis.

    Attributes
    ----------
    kind
        Such as "subtypes" or "score".
    description
        How it was made, in a sentence.
    classes
        How each class was found, so that its verdict allows for the search.
    colours
        Each class's place in the palette, if it had one before it was kept.
    labels
        The sheet's columns that it was fitted to, as an axis of LDA is.
    signature
        For a score of listed genes, the arguments of `Analysis.signature_score`.
    """

    kind: str
    description: str = ""
    classes: dict[str, Provenance] = field(default_factory=dict)
    colours: dict[str, int] = field(default_factory=dict)
    labels: list[str] = field(default_factory=list)
    signature: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Panel:
    """Genes to embed with.

    Attributes
    ----------
    title
        What the genes are, as it reads in a sentence.
    genes
        Positions in the study.
    chosen_on
        The samples whose labels chose the genes.
    pasted
        Whether the user gave the list, so that it is not known which labels chose it.
    asked
        The identifiers of the genes that were asked for, if the labels may have replaced some.
    label
        The column of the labels that chose the genes.
    """

    title: str
    genes: list[int]
    chosen_on: list[str]
    pasted: bool = False
    asked: list[str] = field(default_factory=list)
    label: str | None = None


@dataclass(frozen=True, kw_only=True)
class Decisions:
    """What the user has decided about a study.

    A field declared here is stored, exported, imported and undone with no other code, and a study
    stored before it existed gets its default. Its annotation names the method that fits it to a
    changed study, if it needs one, and then its traits: the entries of a "separate" mapping are
    undone one by one, and a "large" one is parsed only when it is needed.

    Attributes
    ----------
    recipe
        How the values are prepared, batch correction included.
    subject
        The column that says which samples come from one individual.
    roles
        The columns marked "technical" or "biological".
    derived
        The sheet's columns that were computed from the matrix.
    excluded
        Names of the samples that are left out.
    groups, panels, gene_sets
        Saved groups of samples, gene panels by id, and each gene set's genes.
    survival
        The arguments of `core.read_survival` that the user chose.
    covariates
        The columns that hazard ratios are adjusted for; None for age, stage and grade.
    subtypes
        The cut of the subtype tree and the edits to it, for the whole study and for each subset.
    """

    recipe: Annotated[Recipe, Refit.recipe] = field(default_factory=Recipe)
    subject: Annotated[str | None, Refit.subject] = None
    roles: Annotated[dict[str, str], Refit.by_column, "separate"] = field(default_factory=dict)
    derived: Annotated[dict[str, Derivation], Refit.derived, "separate"] = field(
        default_factory=dict
    )
    excluded: Annotated[list[str], Refit.samples] = field(default_factory=list)
    groups: Annotated[list[Group], Refit.groups] = field(default_factory=list)
    panels: Annotated[dict[str, Panel], Refit.panels, "separate"] = field(default_factory=dict)
    gene_sets: Annotated[Mapping[str, list[str]], Refit.gene_sets, "separate", "large"] = field(
        default_factory=dict
    )
    survival: Annotated[dict[str, Any], Refit.survival] = field(default_factory=dict)
    covariates: Annotated[list[str] | None, Refit.columns] = None
    subtypes: Annotated[dict[str, SubtypeChoices], Refit.subtypes, "separate"] = field(
        default_factory=dict
    )

    def refitted(self, refit: Refit) -> tuple["Record", set[str]]:
        """Carry these decisions over to a changed study.

        Parameters
        ----------
        refit
            The study as it is now, and what is known of how it was.

        Returns
        -------
        record
            That study with all of the decisions that still hold.
        lost
            The names of the decisions of which some part found no place.
        """
        fitted, lost = {key: getattr(self, key) for key in DECISIONS}, set()
        for key, declared in DECISIONS.items():
            for fit in filter(callable, declared.traits):
                fitted[key] = fit(own := replace(refit), fitted[key])
                if own.lost:
                    lost.add(key)
        return replace(refit.new, **fitted), lost


class _Declared(NamedTuple):
    type: Any
    traits: tuple[Any, ...]


DECISIONS = {
    key: _Declared(hint, getattr(hint, "__metadata__", ()))
    for key, hint in get_annotations(Decisions).items()
}


@dataclass(frozen=True)
class Record(Decisions):
    """A study with its `Decisions`.

    Attributes
    ----------
    study
        The values as uploaded, with the sample sheet and the gene table.
    name, id, matrix_hash
        What the user calls it, what addresses call it, and the SHA-256 of its values.
    revision
        Raised by each stored edit.
    revisions
        The revision at which each decision, the "sheet" and the "genes" were last stored.
    collections
        Gene sets that are not the study's own, by title: a GMT file, or gene names by set.
    classifiers
        The frozen classifiers of the workspace that the study is stored in, if it is in one.
    """

    study: AnnData
    name: str
    matrix_hash: str
    id: str = field(default_factory=lambda: secrets.token_hex(6))
    revision: int = 0
    revisions: dict[str, int] = field(default_factory=dict)
    collections: Mapping[str, Any] = field(default_factory=dict, compare=False)
    classifiers: Any = field(default=None, compare=False)

    @property
    def verdict_roles(self) -> dict[str, str]:
        """A column that the user chose for survival is an outcome, whatever it is called."""
        return self.roles | dict.fromkeys(survival_columns(self.survival), "outcome")

    @classmethod
    def of(cls, study: AnnData, name: str) -> "Record":
        """A newly read study with the default decisions."""
        return cls(
            study=study,
            name=name,
            matrix_hash=matrix_hash(study.X),
            recipe=default_recipe(study),
            subject=guess_subject(study.obs),
        )
