"""The tabs, in order. Each module has `layout(analysis, view)` and `register(app, services)`."""

TITLES = {
    "explore": "Explore",
    "subtypes": "Subtypes",
    "compare": "Compare",
    "genes": "Genes",
    "predict": "Predict",
    "data": "Data",
}
