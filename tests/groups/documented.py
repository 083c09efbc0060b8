"""Markers by the call that the manual shows."""

import numpy as np
from anndata import AnnData

import core
from core.groups.markers import find_markers


def markers_of(X, members, **options):
    prepared = core.prepare(X if isinstance(X, AnnData) else AnnData(X))
    members = np.asarray(members)[prepared.samples]
    found = find_markers(
        prepared.uncorrected, members, scale=prepared.scale, drawn=False, **options
    )
    return found.table.set_axis(prepared.genes)
