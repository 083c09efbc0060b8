"""The modules behind `Analysis`'s methods, each imported when one of its functions is first used.

Type checkers and editors see the modules themselves, and so each method's signature and docstring.
"""

from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from core.analysis import (  # noqa: F401
        assessment,
        covariates,
        derived,
        differences,
        freezing,
        gene_counts,
        gene_lists,
        gene_names,
        gene_ranking,
        gradients,
        markers,
        panels,
        pathways,
        predictions,
        replication,
        sample_groups,
        score_sources,
        scores,
        subtype_checks,
        subtype_markers,
        subtypes,
        suggestions,
        survival,
        verdicts,
    )
else:

    def __getattr__(name: str) -> "_Module":
        if name.startswith("_"):
            raise AttributeError(name)
        return _Module(f"core.analysis.{name}")


@dataclass(frozen=True)
class _Module:
    _name: str

    def __getattr__(self, function: str) -> "_Function":
        return _Function(self._name, function)


@dataclass(frozen=True)
class _Function:
    """Can be called, or stand in a class, where it reads as the function itself would."""

    module: str
    name: str

    def __get__(self, instance: object, owner: type | None = None) -> Any:
        return self._loaded().__get__(instance, owner)

    def __call__(self, *arguments: Any) -> Any:
        return self._loaded()(*arguments)

    def _loaded(self) -> Any:
        return getattr(import_module(self.module), self.name)
