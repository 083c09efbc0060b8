"""A study together with everything the user has decided about it."""

import secrets
from dataclasses import dataclass, field
from typing import Any

from anndata import AnnData

from core.common.hashing import matrix_hash
from core.preparation import Recipe, default_recipe
from core.samples.columns import guess_subject

DECISIONS = ("recipe", "subject", "roles", "excluded", "groups", "panels", "gene_sets", "survival")


@dataclass(frozen=True)
class Source:
    """How a group was found, so that it gets the same verdict from any view of the study.

    `samples` were in the picture (None for all), and the genes follow from them. The group is
    compared with the rest of them, or of the class whose samples are `compared`. `within` names
    that subset or class, and `tries` is the number of groups that a search tested.
    """

    samples: list[str] | None = None
    compared: list[str] | None = None
    within: str | None = None
    metric: str = "euclidean"
    tries: int = 0

    @property
    def pool(self) -> list[str] | None:
        """The group and the samples that it is compared with; None for all."""
        return self.compared or self.samples


@dataclass(frozen=True)
class Group:
    """Named samples. A `drawn` group was picked by looking at the data, so is no evidence.

    A `suggested` one was found by the search for subclusters, which its verdict must allow for.
    """

    name: str
    samples: list[str]
    drawn: bool = True
    outlined: bool = True
    suggested: bool = False
    source: Source | None = None

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> "Group":
        source = saved.get("source")
        fields: dict[str, Any] = saved | {"source": source and Source(**source)}
        return cls(**fields)


@dataclass(frozen=True)
class Panel:
    """Genes to embed with (positions in the study), and the samples whose labels chose them."""

    title: str
    genes: list[int]
    chosen_on: list[str]


@dataclass(frozen=True)
class Record:
    """`study` holds the values as uploaded; the other fields say what to do with them."""

    study: AnnData
    name: str
    matrix_hash: str
    recipe: Recipe
    subject: str | None = None
    roles: dict[str, str] = field(default_factory=dict)
    excluded: list[str] = field(default_factory=list)
    groups: list[Group] = field(default_factory=list)
    panels: dict[str, Panel] = field(default_factory=dict)
    gene_sets: dict[str, list[str]] = field(default_factory=dict)
    # What the user chose, as arguments of `core.read_survival`.
    survival: dict[str, Any] = field(default_factory=dict)
    id: str = field(default_factory=lambda: secrets.token_hex(6))
    revision: int = 0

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


def survival_columns(choice: dict[str, Any]) -> list[str]:
    """The columns that a `Record.survival` names."""
    time = choice.get("time")
    named = [*(time if isinstance(time, list) else [time]), choice.get("event")]
    return [name for name in named if name is not None]


def decisions_from(saved: dict[str, Any]) -> dict[str, Any]:
    """The decisions in `saved`, from their JSON form. One stored before it existed is left out."""
    return {key: saved[key] for key in DECISIONS if key in saved} | {
        "recipe": Recipe(**saved["recipe"]),
        "groups": [Group.from_json(group) for group in saved["groups"]],
        "panels": {key: Panel(**panel) for key, panel in saved["panels"].items()},
    }
