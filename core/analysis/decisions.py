"""From a study and the arguments of `Analysis` to a record and a scope, checked on the way."""

import secrets
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypedDict

import pandas as pd
from anndata import AnnData

from core.analysis.columns import FEW_VALUES, default_label, label_choices, sample_columns
from core.analysis.record import Derivation, Group, Panel, Record
from core.analysis.subtype_choices import SubtypeChoices
from core.common.arguments import several
from core.common.errors import InputError
from core.common.wording import listed
from core.preparation import Recipe
from core.samples.labels import MOST_LABELS, encode_labels, label_text


@dataclass(frozen=True)
class Scope:
    """What all tabs share. `subset` is a column and one of its values; `panel` names a `Panel`."""

    study: str = ""
    label: str | None = None
    subset: list[str] | None = None
    panel: str | None = None
    metric: str = "euclidean"
    revision: int = 0


class Arguments(TypedDict, total=False):
    """The keyword arguments of `Analysis`."""

    label: str | None
    subject: str | None
    recipe: Recipe
    excluded: Iterable[str]
    subset: Sequence[Any] | None
    metric: str
    panel: Panel | None
    groups: dict[str, Iterable[str]] | list[Group]
    roles: dict[str, str]
    derived: dict[str, Derivation]
    collections: dict[str, Any]
    survival: dict[str, Any]
    covariates: list[str] | None
    subtypes: dict[str, SubtypeChoices]


def decide(study: AnnData | Record, scope: Scope | None, **given: Any) -> tuple[Record, Scope]:
    """A scope may outlive the columns that it names, but what is `given` must exist."""
    record = study if isinstance(study, Record) else _new_record(study)
    if not given:
        return record, scope or Scope(record.id, default_label(record))
    viewed: dict[str, Any] = {n: given.pop(n) for n in ("label", "subset", "metric") if n in given}
    if "panel" in given:
        panel = given.pop("panel")
        given["panels"], viewed["panel"] = {"panel": panel} if panel else {}, "panel"
    if "excluded" in given:
        given["excluded"] = known_samples(given["excluded"], record.study.obs_names)
    if isinstance(groups := given.get("groups"), dict):
        names = record.study.obs_names
        given["groups"] = [Group(name, known_samples(its, names)) for name, its in groups.items()]
    # Results are cached under the id, so other decisions need another.
    record = replace(record, **given, id=secrets.token_hex(6)) if given else record
    scope = scope or Scope(record.id, default_label(record))
    columns = sample_columns(record)
    for name in (given.get("subject"), *given.get("roles", ()), *given.get("derived", ())):
        require_column(columns, name)
    for name in given.get("covariates") or ():
        require_column(record.study.obs, name)
    if label := viewed.get("label"):
        _require_classes(columns, label)
    if subset := viewed.get("subset"):
        viewed["subset"] = known_class(columns, *subset)
    return record, replace(scope, **viewed)


def require_column(columns: pd.DataFrame, name: str | None) -> None:
    if name and name not in columns:
        known = (
            f"The columns are {listed(columns, 20)}." if columns.shape[1] else "It has no sheet."
        )
        raise InputError(f"The study has no column “{name}”. {known}")


def known_class(columns: pd.DataFrame, column: str, value: Any) -> list[str]:
    """The column and its class, as the page spells it."""
    require_column(columns, column)
    names, value = encode_labels(columns[column], len(columns)).names, label_text(value)
    if value not in names:
        raise InputError(f"“{column}” has no class “{value}”. It has {listed(names, 20)}.")
    return [column, value]


def known_samples(samples: Iterable[str], names: pd.Index) -> list[str]:
    samples = list(several(samples))
    if unknown := [name for name in samples if name not in names]:
        raise InputError(f"The study has no sample called {listed(unknown)}.")
    return samples


def _new_record(study: AnnData) -> Record:
    if not isinstance(study, AnnData):
        raise InputError("An analysis needs an AnnData, such as `core.read_study` returns.")
    return Record.of(study.copy() if study.is_view else study, "Study")


def _require_classes(columns: pd.DataFrame, label: str) -> None:
    require_column(columns, label)
    if (count := columns[label].nunique()) > FEW_VALUES and not label_choices(columns[[label]]):
        raise InputError(
            f"“{label}” has {count:,} different values. Choose a label column of at most "
            f"{MOST_LABELS:,} classes, not of names or measurements."
        )
