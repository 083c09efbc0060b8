"""The dashboard and the command line, both built on `core`."""

import os
import warnings

# Idle BLAS threads otherwise spin for a while, on the cores that the browser needs to paint.
os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "10")
# Real studies repeat gene names, and we keep them as they are.
warnings.filterwarnings("ignore", "Variable names are not unique")
