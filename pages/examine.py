"""Questioned items in, findings out."""

from exemplar.ui.examine.examining import show
from exemplar.ui.server import current_lab

show(current_lab())
