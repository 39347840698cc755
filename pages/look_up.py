"""Typed values in, matching sources out."""

from exemplar.ui.lookup import show
from exemplar.ui.server import current_lab

show(current_lab())
