"""Serving the app: where it may listen, who is visiting, and what they may fetch."""

from exemplar.ui.server.admission import admit, current_lab, offer_sign_out
from exemplar.ui.server.launch import app_options, serve

__all__ = ["admit", "app_options", "current_lab", "offer_sign_out", "serve"]
