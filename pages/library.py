"""Curate the collections."""

from exemplar.ui.library.screen import show
from exemplar.ui.server import current_lab

show(current_lab())
