"""The κ control that the tabs share."""

from core.analysis.analysis import Analysis
from core.common.errors import InputError

LARGEST_KAPPA = 50
KAPPA = (
    "How many nearest samples each sample is joined to, for Isomap, LLE and Laplacian Eigenmaps. "
    "Small values follow fine structure; large ones come closer to PCA."
)


def largest_kappa(analysis: Analysis, asked: int) -> int:
    """An address may ask for more than `LARGEST_KAPPA`, but not for more than the samples allow."""
    try:
        others = len(analysis.samples) - 1
    except InputError:
        others = analysis.record.study.n_obs - 1
    return max(2, min(max(asked, LARGEST_KAPPA), others))
