"""Where the style sheets and scripts are, in a checkout and once installed."""

from importlib.resources import files
from pathlib import Path

_PACKAGED_ASSETS = Path(__file__).with_name("assets")
ASSETS = _PACKAGED_ASSETS if _PACKAGED_ASSETS.is_dir() else Path(__file__).parents[1] / "assets"
PLOTLY_JS = Path(str(files("plotly") / "package_data" / "plotly.min.js"))
