"""Predictions within the open study."""

from typing import Any

from dash import Dash, html

from core.analysis.analysis import Analysis
from dashboard.address import View
from dashboard.services import Services


def layout(analysis: Analysis, view: View) -> list[Any]:
    return [html.Div(id="predict-cards")]


def register(app: Dash, services: Services) -> None:
    pass
