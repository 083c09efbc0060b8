"""The Predict tab: a switch between its parts."""

from dashboard.tabs.predict import other_study, this_study
from dashboard.ui.parts import Part, Parts

_PARTS = Parts(
    "predict",
    {
        "this": Part("This study", "Which class is each unlabelled sample?", this_study),
        "other": Part("Another study", "Does a finding hold in other samples?", other_study),
    },
)
layout, register = _PARTS.layout, _PARTS.register
