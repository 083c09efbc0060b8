"""What the user has decided about the subtypes of one set of samples."""

from dataclasses import dataclass, field
from typing import Literal


@dataclass(frozen=True)
class SubtypeEdit:
    """One change by hand. It names samples, not subtypes, so that it outlasts the search.

    Attributes
    ----------
    kind, samples, name
        "rename" gives `name` to the subtype made of `samples`, "merge" joins the subtypes made of
        them, and "move" puts them elsewhere.
    into
        The samples of the subtype to move them to. Without it they form a new one called `name`,
        or without that are left unassigned.
    title
        The change in words, as it was made.
    """

    kind: Literal["rename", "merge", "move"]
    title: str
    samples: list[str]
    into: list[str] | None = None
    name: str | None = None


@dataclass(frozen=True)
class SubtypeChoices:
    """How the search is run, where its tree is cut, and the changes made to the result.

    Attributes
    ----------
    set_aside
        Causes, such as a batch column, that are taken out before searching.
    cuts
        The number of splits to use. Each `set_aside` has a tree of its own, and so an entry.
    edits
        In the order in which they were made.
    """

    set_aside: list[str] = field(default_factory=list)
    cuts: dict[str, int] = field(default_factory=dict)
    edits: list[SubtypeEdit] = field(default_factory=list)

    @property
    def tree_key(self) -> str:
        """The entry of `cuts` that applies."""
        return "\t".join(sorted(self.set_aside))


def choices_key(subset: list[str] | None) -> str:
    """The entry of `Decisions.subtypes` for a subset, or for the whole study."""
    return "\t".join(subset or ())
