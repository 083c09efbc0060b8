"""The settings of preparation, and how they read in words."""

import math
from dataclasses import dataclass
from numbers import Real

from core.common.errors import InputError

UNITS = {
    "auto": "Work it out",
    "linear": "Linear",
    "log2": "Log, base 2",
    "ln": "Natural log",
    "log10": "Log, base 10",
    "z": "Z-scores or no scale",
}
NORMALISATIONS = {
    "none": "None",
    "ratios": "Depth, by median ratios",
    "total": "Depth, by totals",
    "stable": "Equal levels of the steady genes",
    "median": "Equal medians",
    "quantile": "Equal distributions",
}
DEPTH_NORMALISATIONS = ("ratios", "total")
FILLS = {"median": "The gene’s median", "low": "A low value", "zero": "Zero"}


@dataclass(frozen=True)
class Recipe:
    """Steps run in the order of these fields. The defaults only drop blanks and fill gaps.

    Attributes
    ----------
    unit : {"auto", "linear", "log2", "ln", "log10", "z"}
        What the file's values are. It decides how fold changes are worked out.
    zero_is_missing : bool
        Whether zeros stand for missing values.
    normalise : {"none", "ratios", "total", "stable", "median", "quantile"}
        How samples are made comparable.
    depth : float
        The total that "ratios" and "total" scale to.
    floor : float or None
        Lower values are raised to this.
    log, offset
        Whether values become log2(x + `offset`).
    fill : {"median", "low", "zero"}
        What replaces a missing value.
    batch : str or None
        The sample-sheet column whose means are made equal.
    protected : str or None
        The column of classes that the correction must not erase; guessed if None.
    variable_genes : int or None
        How many of the most variable genes pictures and verdicts use; None for all.
    standardise : bool
        Whether those genes are scaled to unit variance.
    denoise : bool
        Whether pictures use those genes' leading principal components, at every study size.
    """

    unit: str = "auto"
    zero_is_missing: bool = False
    normalise: str = "none"
    depth: float = 1e6
    floor: float | None = None
    log: bool = False
    offset: float = 0.0
    fill: str = "median"
    batch: str | None = None
    protected: str | None = None
    variable_genes: int | None = None
    standardise: bool = False
    denoise: bool = False

    def __post_init__(self) -> None:
        for name, known in (("unit", UNITS), ("normalise", NORMALISATIONS), ("fill", FILLS)):
            if (value := getattr(self, name)) not in tuple(known):
                raise InputError(f"{name} must be one of {', '.join(known)}, not {value!r}.")
        if not _is_number(self.depth) or not 1 <= self.depth <= 1e15:
            raise InputError("The common depth must be a number from 1 to 1e15, such as 1000000.")
        if not _is_number(self.offset) or self.offset < 0:
            raise InputError("The amount added before the log must be a number, 0 or more.")
        if self.floor is not None and not _is_number(self.floor):
            raise InputError("The floor must be a number, or left empty for none.")
        genes = self.variable_genes
        if genes is not None and (not _is_number(genes) or genes < 2 or genes % 1):
            raise InputError(
                "The number of variable genes must be a whole number, 2 or more, "
                "or left empty for all."
            )

    def describe(self) -> tuple[str, ...]:
        """One sentence per step that does something."""
        steps = [
            self.zero_is_missing and "Zeros count as missing.",
            self._normalisation(),
            self.floor is not None and f"Values below {self.floor:g} are raised to it.",
            self.log and f"Values become log2(x{f' + {self.offset:g}' if self.offset else ''}).",
            self.unit == "log10" and not self.log and "Logs are converted to base 2.",
        ]
        if not any(steps):
            steps.append("Values are used as in the file.")
        steps += [
            f"Any missing value is replaced by {FILLS[self.fill].lower()}"
            + (", at or below the gene’s lowest." if self.fill == "low" else "."),
            self.batch is not None
            and f"Differences between the batches in “{self.batch}” are removed.",
            self.variable_genes is not None
            and f"Samples are compared on at most {self.variable_genes:,.0f} variable genes.",
            self.standardise and "To compare samples, each gene is scaled to unit variance.",
            self.denoise and "Pictures leave out counting noise.",
        ]
        return tuple(step for step in steps if isinstance(step, str))

    def _normalisation(self) -> str | None:
        scaled = f"Samples are scaled to a common depth of {self.depth:,.0f}"
        return {
            "ratios": f"{scaled}, by their median ratio to the average sample.",
            "total": f"{scaled}, by their totals.",
            "stable": "Samples are brought to the same level, judged by the genes that vary least.",
            "median": "Samples are brought to the same median.",
            "quantile": "Samples are quantile-normalised to the same distribution of values.",
        }.get(self.normalise)


def _is_number(value: object) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool) and math.isfinite(value)


AS_IN_FILE = Recipe()
