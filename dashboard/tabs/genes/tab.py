"""The Genes tab: a switch between its two parts."""

from dashboard.tabs.genes import ranking
from dashboard.tabs.genes.differences import part as differences
from dashboard.ui.parts import Part, Parts

_DIFFERING = "Which genes and pathways differ, once other things are allowed for?"
_PARTS = Parts(
    "genes",
    {
        "ranking": Part("Ranking", "Which few genes tell the classes apart?", ranking),
        "differences": Part("Differences", _DIFFERING, differences),
    },
)
layout, register = _PARTS.layout, _PARTS.register
