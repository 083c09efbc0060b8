"""Figures as pure functions of results. Each is a plain dict that Plotly draws."""
