"""The drawer's pages. Each module has `TITLE`, `layout(analysis)` and `register(app, services)`."""
