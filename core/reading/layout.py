"""Where the names, values and labels of a table are, and how users correct that."""

from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cached_property

from core.common.errors import InputError
from core.common.read_options import GENES_IN_ROWS, NO_COLUMN, ReadOptions
from core.common.wording import listed
from core.reading.matrix import unique_names


@dataclass
class Layout:
    """Columns are given by position. One that is in no list is left out."""

    format: str
    names: list[str]
    first_line: int
    identifier: int | None
    values: list[int]
    annotations: list[int] = field(default_factory=list)
    orientation: str = GENES_IN_ROWS
    # Rows of text, in line with `names`, that describe the value columns. The first cell names one.
    label_rows: list[list[str]] = field(default_factory=list)
    # A row is dropped if one of these columns holds a plus sign or True.
    flags: list[int] = field(default_factory=list)
    renamed: dict[int, str] = field(default_factory=dict)
    zero_is_missing: bool = False
    short_rows: bool = False
    declared_rows: int | None = None
    notes: list[str] = field(default_factory=list)
    # The quantities that the table has for each sample, and the one in `values`.
    layers: list[str] = field(default_factory=list)
    layer: str | None = None

    @cached_property
    def titles(self) -> list[str]:
        return column_titles(self.names)

    def choose_quantity(self, quantities: dict[str, dict[int, str]], wanted: str | None) -> None:
        """Take the samples from the quantity wanted, else the first. Each names its columns."""
        self.layers = [*quantities]
        self.layer = wanted if wanted in quantities else self.layers[0]
        self.renamed = quantities[self.layer]
        self.values = [*self.renamed]
        self.notes.append(f"Samples are the columns like {self.names[self.values[0]]}.")

    def set_aside(self, columns: Collection[int], options: ReadOptions) -> None:
        """Read these numeric columns as annotation, and say so."""
        self.values = [i for i in self.values if i not in columns]
        self.annotations = sorted([*self.annotations, *columns])
        titles = [self.titles[i] for i in sorted(columns)]
        if titles := [title for title in titles if title not in options.value_columns]:
            self.notes.append(f"Numeric, but read as annotation: {listed(titles)}.")

    def correct(self, options: ReadOptions) -> None:
        """Apply the user's choices of column."""
        values = self._positions(options.value_columns)
        annotations = self._positions(options.annotation_columns)
        if options.identifier is not None:
            former, chosen = self.identifier, options.identifier
            self.identifier = None if chosen == NO_COLUMN else self._positions((chosen,)).pop()
            if former is not None:
                self.annotations.append(former)
        named = {self.identifier}
        self.values = sorted(({*self.values} | values) - annotations - named)
        self.annotations = sorted(({*self.annotations} | annotations) - {*self.values} - named)

    def _positions(self, titles: tuple[str, ...]) -> set[int]:
        positions = {title: i for i, title in enumerate(self.titles)} if titles else {}
        if unknown := [title for title in titles if title not in positions]:
            raise InputError(
                f"There is no column {listed(unknown)}. The columns are {listed(self.titles, 10)}."
            )
        return {positions[title] for title in titles}


def column_titles(names: list[str]) -> list[str]:
    """A distinct name for every column, by which options and messages refer to it."""
    return unique_names(name or f"column {i}" for i, name in enumerate(names, 1))
