"""A frozen classifier fitted to the genes of another study, and its answer for each sample."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from core.annotation.platforms import are_array_probes
from core.common.errors import InputError
from core.common.wording import counted, listed
from core.prediction.transfer.contents import Contents
from core.prediction.transfer.identity import programmes_of
from core.prediction.transfer.matching import Columns, match_genes
from core.prediction.transfer.ranks import rank_blocks
from core.prediction.transfer.rule import Readings, Rule, markers_needed


@dataclass(frozen=True)
class Applied:
    """`rule` reads the classifier's genes at the positions `shared`, in `rows` and `columns`."""

    contents: Contents
    X: Any
    rows: np.ndarray
    names: pd.Index
    shared: np.ndarray
    columns: Columns
    rule: Rule

    @classmethod
    def to(cls, contents: Contents, study: Any, rows: np.ndarray | None = None) -> "Applied":
        X, names, var = _parts(study)
        shared, columns = match_genes(contents.kept_genes, var)
        found = int(np.searchsorted(shared, contents.summary.n_candidates))
        if found < markers_needed(contents.summary.n_candidates) or len(shared) < 2:
            raise InputError(_too_few(contents, found, var))
        programmes = programmes_of(contents.kept_genes[at].symbol for at in shared)
        rule = Rule.fit(contents.summary, contents.shape, shared, programmes)
        rows = np.arange(len(names)) if rows is None else rows
        return cls(contents, X, rows, names[rows], shared, columns, rule)

    def blocks(self, rows: np.ndarray | None = None) -> Iterator[np.ndarray]:
        return rank_blocks(self.X, self.columns, self.rows if rows is None else self.rows[rows])

    def readings(self) -> Readings:
        return Readings.joined(map(self.rule.read, self.blocks()))

    def deviations(self, genes: np.ndarray, rows: np.ndarray | None = None) -> np.ndarray:
        """Of the genes at these positions in `shared`."""
        parts = (self.rule.deviations(steps)[:, genes] for steps in self.blocks(rows))
        return np.vstack([part.astype(np.float32) for part in parts])

    def table(self, readings: Readings) -> pd.DataFrame:
        calibration, names = self.contents.calibration, [g.name for g in self.contents.groups]
        if self._unnamed_probes:
            readings = calibration.on_same_array(readings)
        chances = calibration.probabilities(readings, self.rule)
        readable, familiar = self.rule.readable(readings), calibration.familiar(readings)
        columns = {
            "label": np.array(names, dtype=object)[readings.votes.argmax(axis=1)],
            "confidence": chances.max(axis=1).round(4),
            "familiar": familiar & readable,
            "genes": readings.measured,
        }
        table = pd.DataFrame(columns, self.names)
        table.attrs = self._counts() | {"notes": tuple(self._notes(readings))}
        return table

    @cached_property
    def _unnamed_probes(self) -> bool:
        """No programmes then tell a new tissue from a new platform, but the array is the same."""
        names = (self.contents.kept_genes[at].name for at in self.shared)
        return not self.rule.identity.variances.size and are_array_probes(pd.Index(names))

    def _counts(self) -> dict[str, int]:
        own = markers_of(self.contents)
        found = int(np.isin(own, self.shared).sum())
        used = len(self.rule.markers)
        return {"genes_found": found, "genes_missing": len(own) - found, "genes_used": used}

    def _notes(self, readings: Readings) -> Iterator[str]:
        found, missing, used = self._counts().values()
        if missing:
            yield (
                f"{missing:,} of the classifier’s {found + missing:,} markers "
                f"{'is' if missing == 1 else 'are'} not in this study, so it was refitted on "
                f"{counted(used, 'marker')} that both studies have."
            )
        if self.contents.accuracy is None:
            yield "A class had too few samples to test the classifier, so its answers are rough."
        elif not self.contents.calibration.has_levels:
            yield (
                "The first study’s values were ratios or centred gene by gene, so the classes hold "
                "only for values that are relative to a like reference, and not for plain levels."
            )
        readable = self.rule.readable(readings)
        if blank := int((~readable).sum()):
            yield f"The class is a mere guess for {counted(blank, 'sample')} with too few values."
        if self._unnamed_probes and self.contents.calibration.of_another_kind(readings).any():
            yield (
                "Without gene symbols, another tissue cannot be told from another way of "
                "normalising, so both count as unfamiliar. To tell them apart, add the array’s "
                "gene table to the first study and freeze the classifier again."
            )
        if off := int((self.contents.calibration.off_scale(readings) & readable).sum()):
            yield (
                f"In {counted(off, 'sample')}, the genes that were high in the first study are not "
                "high, so the class is in doubt. This happens in another tissue, with wrong gene "
                "names, and with ratios or values centred gene by gene, whose class is only "
                "relative to their reference. Use values that are not centred if you have them."
            )


def markers_of(contents: Contents) -> np.ndarray:
    """The positions of the genes that vote when none is missing, best first."""
    return Rule.markers_in(contents.summary, contents.shape)


def _parts(study: Any) -> tuple[Any, pd.Index, pd.DataFrame]:
    if isinstance(study, pd.DataFrame):
        try:
            parts = study.to_numpy(float), study.index, pd.DataFrame(index=study.columns)
        except (TypeError, ValueError):
            raise InputError("The table must hold numbers alone, with genes in columns.") from None
    elif hasattr(study, "var") and hasattr(study, "obs_names"):
        parts = study.X, study.obs_names, study.var
    else:
        raise InputError(
            "Genes are matched by name, so give an AnnData such as `core.read_study` returns, "
            "or a DataFrame with genes in columns."
        )
    if parts[0] is None or 0 in parts[0].shape:
        raise InputError("The study has no samples or no genes to classify.")
    return parts


def _too_few(contents: Contents, found: int, var: pd.DataFrame) -> str:
    n_candidates = contents.summary.n_candidates
    needed = max(markers_needed(n_candidates), 2)
    some = f"only {found:,}" if found else "none"
    own = listed(contents.kept_genes[at].name for at in markers_of(contents)[:3])
    return (
        f"This study has {some} of the {counted(n_candidates, 'gene')} that the classifier "
        f"can use, and it needs {needed}. The classifier’s genes have names "
        f"such as {own}, and this study’s such as {listed(var.index[:3])}. If either are probes, "
        "add a gene table with their symbols."
    )
