"""The report's last section: the methods paragraph, the versions and the data's hash."""

import platform
from importlib.metadata import version

from dash import html

from core.common.wording import listed
from dashboard.export.report.draft import Draft, Section

_LIBRARIES = {
    "numpy": "NumPy",
    "scipy": "SciPy",
    "scikit-learn": "scikit-learn",
    "pandas": "pandas",
}


def section(draft: Draft) -> Section:
    libraries = [f"{title} {version(name)}" for name, title in _LIBRARIES.items()]
    software = (
        f"The analysis was made with Eigenscope {version('eigenscope')} on Python "
        f"{platform.python_version()}, with {listed(libraries)}."
    )
    yield html.P(" ".join([software, *draft.methods]), className="report-methods")
    digest = html.Code(draft.analysis.record.matrix_hash)
    yield html.P(["SHA-256 of the matrix as it was read: ", digest], className="muted")
