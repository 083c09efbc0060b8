"""One small reader per family of formats."""
