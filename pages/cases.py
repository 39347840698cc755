"""Find a case, and work on it."""

from exemplar.ui.cases.screen import show
from exemplar.ui.server import current_lab

show(current_lab())
