"""A classifier that is frozen in one study and applied to others."""
