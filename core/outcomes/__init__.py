"""Follow-up times and events: finding them in a sample sheet, reading them, and their curves."""
