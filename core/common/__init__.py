"""Errors, limits, arguments, wording and caching, which every stage uses."""
