"""The drawer's pages. Each has `TITLE`, `layout(analysis, view)` and `register(app, services)`."""
