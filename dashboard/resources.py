"""Where the style sheets and scripts are, in a checkout and once installed."""

from importlib.util import find_spec
from pathlib import Path

_PACKAGED_ASSETS = Path(__file__).with_name("assets")
ASSETS = _PACKAGED_ASSETS if _PACKAGED_ASSETS.is_dir() else Path(__file__).parents[1] / "assets"
# Found without importing Plotly, which the first moments of a start can do without.
PLOTLY_JS = Path(getattr(find_spec("plotly"), "origin", "")).parent / "package_data/plotly.min.js"
