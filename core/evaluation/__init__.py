"""Which embedding suits a study: held-out accuracy, validity, κ curves and a recommendation."""

from core.evaluation.curves import accuracy_by_dimension
from core.evaluation.headline import Headline, headline_score
from core.evaluation.kappa import default_kappas, kappa_sweep
from core.evaluation.measures import MEASURES, measure_of

__all__ = [
    "MEASURES",
    "Headline",
    "accuracy_by_dimension",
    "default_kappas",
    "headline_score",
    "kappa_sweep",
    "measure_of",
]
