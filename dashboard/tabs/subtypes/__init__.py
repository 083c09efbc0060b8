"""The Subtypes tab: the whole cohort divided, with a verdict for each part."""
