"""From the values in the file to values fit for analysis, by one visible recipe."""

from core.preparation.defaults import Diagnosis, default_recipe, diagnose
from core.preparation.pipeline import Prepared, prepare
from core.preparation.recipe import AS_IN_FILE, Recipe

__all__ = ["AS_IN_FILE", "Diagnosis", "Prepared", "Recipe", "default_recipe", "diagnose", "prepare"]
