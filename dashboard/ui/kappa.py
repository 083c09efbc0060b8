"""The κ control that the tabs share."""

from core.analysis.analysis import Analysis
from core.common.errors import InputError
from core.embeddings import METHODS

LARGEST_KAPPA = 50
KAPPA = (
    "How many of the most similar samples count as a sample's neighbours. A small κ shows fine "
    "detail, and a large one the overall shape. Trust what stays over a range of κ."
)


def largest_kappa(analysis: Analysis, asked: int, method: str = "isomap") -> int:
    """An address may ask for more than `LARGEST_KAPPA`, but not for more than the samples allow."""
    try:
        n_samples = len(analysis.samples)
    except InputError:
        n_samples = analysis.record.study.n_obs
    return max(2, min(max(asked, LARGEST_KAPPA), METHODS[method].largest_kappa(n_samples)))
