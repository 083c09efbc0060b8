"""What every screen is built from: shared state, edits and widgets."""
