"""A mark on a matrix, by which a recipe asks `Geometry` to leave out counting noise.

The values stay as they are, so the matrix stays sparse and its columns stay genes. A selection
of its rows or columns keeps the mark.
"""

from typing import Any

import numpy as np
from scipy import sparse


class _NoisySparse(sparse.csr_matrix):
    pass


class _NoisyDense(np.ndarray):
    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        """What is computed from it is a plain array or number."""
        return array[()] if return_scalar else array


def marked_for_denoising(X: Any) -> Any:
    """The same values, in the same memory."""
    return _NoisySparse(X) if sparse.issparse(X) else X.view(_NoisyDense)


def needs_denoising(X: Any) -> bool:
    return isinstance(X, _NoisySparse | _NoisyDense)
