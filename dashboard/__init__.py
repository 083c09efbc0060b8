"""The dashboard and the command line, both built on `core`."""

import warnings

# Real studies repeat gene names, and we keep them as they are.
warnings.filterwarnings("ignore", "Variable names are not unique")
